"""CSV and TSV files as people save them."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from askew.core.errors import InputError
from askew.data.turns import column
from askew.storage.files import MAX_LINE_CHARACTERS, open_text

DELIMITERS = ",\t;|"
TITLE_LINES = 50  # how far down the header may be
_KNOWN = ("dialog", "image", "caption", "question", "answer", "answers")


@dataclass(frozen=True)
class TableFile:
    path: Path
    delimiter: str
    header: list[str]
    header_line: int

    def cells(self) -> Iterator[tuple[int, list[str]]]:
        """Each row under the header as it is in the file, with the line that it starts on."""
        csv.field_size_limit(MAX_LINE_CHARACTERS)
        with open_text(self.path) as text:
            source = islice(text, self.header_line, None)
            reader = csv.reader(source, delimiter=self.delimiter, skipinitialspace=True, strict=True)
            line = self.header_line + 1
            try:
                for cells in reader:
                    yield line, cells
                    line = self.header_line + reader.line_num + 1
            except csv.Error as error:
                raise InputError(
                    f"{self.path}, line {line}: a quotation mark is not closed, or not doubled inside a cell ({error})"
                ) from error

    def rows(self) -> Iterator[tuple[str, dict[str, str]]]:
        names = [column(name) for name in self.header]
        width = max(at for at, name in enumerate(self.header, 1) if name.strip())
        for line, raw in self.cells():
            where, cells = (
                f"{self.path}, line {line}",
                [cell.replace("\r\n", "\n").strip("\ufeff").strip() for cell in raw],
            )
            if not any(cells) or [column(cell) for cell in cells[:width]] == names[:width]:
                continue  # a blank row, or the header again
            if any(cells[width:]):
                raise InputError(
                    f"{where}: has more cells than the header's {width}; put quotation marks around text "
                    f"that holds a {self.delimiter!r}"
                )
            yield where, dict(zip(names[:width], [*cells, *[""] * width], strict=False))


def open_table(path: Path) -> TableFile:
    """The header is the line that names the most known columns, "question" among them."""
    with open_text(path) as text:
        head = [text.readline(100_000).lstrip("\ufeff") for _ in range(TITLE_LINES)]
    tables = [
        TableFile(
            path, delimiter, next(csv.reader([line.rstrip("\r\n")], delimiter=delimiter, skipinitialspace=True)), number
        )
        for number, line in enumerate(head, 1)
        for delimiter in DELIMITERS
        if line.strip() and "\0" not in line
    ]
    tables = [table for table in tables if "question" in map(column, table.header)]
    if not tables:
        raise InputError(
            f'{path}: no header with a "question" column in the first {TITLE_LINES} lines. '
            "A table has the columns dialog, image, caption, question and answer"
        )
    table = max(tables, key=lambda table: len(set(map(column, table.header)).intersection(_KNOWN)))
    names = [column(name) for name in table.header]
    if twice := [name for name in _KNOWN if names.count(name) > 1]:
        raise InputError(
            f'{path}, line {table.header_line}: two columns are "{twice[0]}"; '
            'further acceptable answers go in "answer 2", "answer 3" and so on'
        )
    return table
