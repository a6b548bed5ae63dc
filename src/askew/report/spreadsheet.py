"""CSV in which figures are numbers, and users' text is never a formula."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TextIO

from askew.core.text import printable
from askew.report.tables import NOT_AVAILABLE, Table

NUMBER = r"[-+]?\d[\d,]*(?:\.\d+)?"
# A p value may be "< 0.001", of which the bound is kept.
_FIGURE = re.compile(
    rf"(?P<below>< )?(?P<value>{NUMBER})(?P<percent>%)?(?: of (?P<of>{NUMBER}))?"
    rf"(?: \[(?P<low>{NUMBER}), (?P<high>{NUMBER})\])?"
)
_BOM = "\ufeff"  # by which Excel knows UTF-8


def write_table(file: TextIO, table: Table) -> None:
    columns: list[list[str]] = []
    for at, (name, *cells) in enumerate(zip(table.header, *table.rows, strict=True)):
        columns += [list(map(_text, (name, *cells)))] if at < table.labels else _numbers(name, cells)
    file.write(_BOM)
    csv.writer(file).writerows(zip(*columns, strict=True))


def _numbers(name: str, cells: Sequence[str]) -> Iterator[list[str]]:
    """An interval and the total of "3 of 7" get columns of their own."""
    found = [match.groupdict("") if (match := _FIGURE.fullmatch(cell)) else {} for cell in cells]
    name += ", %" * any(parts.get("percent") for parts in found)
    others = ("" if cell == NOT_AVAILABLE else _text(cell) for cell in cells)
    values = (parts.get("value", "").replace(",", "") or other for parts, other in zip(found, others, strict=True))
    yield [_text(name), *values]
    for part in ("of", "low", "high"):
        if any(parts.get(part) for parts in found):
            yield [_text(f"{name}: {part}"), *(parts.get(part, "").replace(",", "") for parts in found)]


def write_rows(file: TextIO, rows: Iterable[Mapping[str, Any]]) -> None:
    """Rows that all have the same keys."""
    file.write(_BOM)
    writer = csv.writer(file)
    for number, row in enumerate(rows):
        if not number:
            writer.writerow(row)
        writer.writerow(_text(value) if isinstance(value, str) else value for value in row.values())


def _text(text: str) -> str:
    """A spreadsheet would run what begins with one of these signs. Line breaks stay, as CSV can quote them."""
    text = "\n".join(map(printable, text.split("\n")))
    formula = text.lstrip().startswith(("=", "+", "-", "@")) and not re.fullmatch(NUMBER, text)
    return f"'{text}" if formula else text
