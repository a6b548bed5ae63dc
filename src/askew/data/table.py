"""CSV and TSV files as people save them."""

import csv
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from askew.core.errors import InputError
from askew.data.columns import Columns
from askew.data.header import MAX_COLUMNS, TITLE_LINES, check_header, find_header, named_rows, no_header
from askew.storage.files import MAX_LINE_CHARACTERS, raw_lines

DELIMITERS = ",\t;|"
MAX_HEADER_CHARACTERS = 100_000


@dataclass(frozen=True)
class TableFile:
    path: Path
    encoding: str | None
    delimiter: str
    header: list[str]
    header_line: int

    @property
    def width(self) -> int:
        return max(at for at, name in enumerate(self.header, 1) if name.strip())

    def cells(self) -> Iterator[tuple[str, list[str]]]:
        """Each row under the header as it is in the file, with the line that it starts on."""
        csv.field_size_limit(MAX_LINE_CHARACTERS)
        source, width = islice(raw_lines(self.path, self.encoding), self.header_line, None), self.width
        unread: deque[tuple[int, str]] = deque()
        taken: list[tuple[int, str]] = []

        def following() -> tuple[int, str] | None:
            return unread.popleft() if unread else next(source, None)

        def lines_of_row() -> Iterator[str]:
            yield taken[0][1]
            size = 0
            while size <= MAX_LINE_CHARACTERS and (more := following()):
                taken.append(more)
                size += len(more[1]) + 100  # so that very many short lines end too
                yield more[1]

        while first := following():
            where, line, taken[:] = f"{self.path}, line {first[0]}", first[1], [first]
            cells = line.rstrip("\r\n").split(self.delimiter, MAX_COLUMNS)
            if len(cells) > MAX_COLUMNS:
                raise InputError(f"{where}: has more than the limit of {MAX_COLUMNS:,} cells")
            if '"' in line:
                try:
                    cells = self._unquoted(lines_of_row(), taken)
                except csv.Error as error:
                    # Many programs write TSV with no quoting at all, so there a quotation mark may be plain text.
                    if self.delimiter != "\t" or len(cells) < width:
                        raise InputError(
                            f"{where}: a quotation mark is not closed, or not doubled inside a cell ({error})"
                        ) from error
                    unread.extendleft(reversed(taken[1:]))
            if any(cell.strip() for cell in cells[width:]):
                raise InputError(
                    f"{where}: has more cells than the header's {width}; put quotation marks around text "
                    f"that holds a {self.delimiter!r}"
                )
            yield where, cells

    def _unquoted(self, lines: Iterator[str], taken: list[tuple[int, str]]) -> list[str]:
        cells = next(csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True))
        filled = [line for _, line in taken if line.strip()]
        each_a_row = len(filled) > 1 and all(line.count(self.delimiter) >= self.width - 1 > 0 for line in filled)
        if each_a_row and (self.delimiter == "\t" or len(cells) < self.width):
            raise csv.Error(f"it would swallow the rows up to line {taken[-1][0]}")
        return cells

    def rows(self) -> Iterator[tuple[str, dict[str, str]]]:
        return named_rows(self.header, self.cells())


def open_table(path: Path, columns: Columns, encoding: str | None) -> TableFile:
    head = [line[:MAX_HEADER_CHARACTERS] for _, line in islice(raw_lines(path, encoding), TITLE_LINES)]
    if "\0" in head[0]:
        raise InputError(f"{path}: is no text, Parquet, Arrow or workbook file; unpack it if it is an archive")
    tables = [
        TableFile(path, encoding, delimiter, _names(line, delimiter), number)
        for number, line in enumerate(head, 1)
        for delimiter in DELIMITERS
    ]
    headers = [table.header for table in tables]
    if (at := find_header(headers, columns)) is None:
        raise no_header(path, headers, columns)
    check_header(headers[at], f"{path}, line {tables[at].header_line}", columns)
    return tables[at]


def _names(line: str, delimiter: str) -> list[str]:
    names = next(csv.reader([line.lstrip("\ufeff").rstrip("\r\n")], delimiter=delimiter, skipinitialspace=True))
    return [name[:200] for name in names]
