"""Excel and OpenDocument workbooks."""

import logging
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from askew.core.choices import letter
from askew.core.errors import InputError, describe
from askew.data.columns import Columns, listed
from askew.data.header import TITLE_LINES, check_header, find_header, named_rows, no_header
from askew.data.number_formats import shown
from askew.data.sheet_scan import scan_sheet

log = logging.getLogger("askew")
MAX_WORKBOOK_BYTES = 256 << 20  # unpacked; a sheet is held in memory
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Sheet:
    path: Path
    name: str
    grid: list[list[str]] = field(repr=False)
    header_at: int

    def rows(self) -> Iterator[tuple[str, dict[str, str]]]:
        under = enumerate(self.grid[self.header_at + 1 :], self.header_at + 2)
        return named_rows(self.grid[self.header_at], ((f"{self.path}, row {number}", row) for number, row in under))

    def stray_cells(self) -> list[str]:
        """Those that stand under no column's name, such as a note beside the table."""
        unnamed = [at for at, name in enumerate(self.grid[self.header_at]) if not name.strip()]
        under = enumerate(self.grid[self.header_at + 1 :], self.header_at + 2)
        return [f"{letter(at)}{number}" for number, row in under for at in unnamed if row[at].strip()]


def is_workbook(path: Path, magic: bytes) -> bool:
    parts = {"xl/workbook.xml", "content.xml"}
    return magic.startswith(_OLD_EXCEL) or (magic.startswith(b"PK") and not parts.isdisjoint(_parts(path)))


def _parts(path: Path) -> dict[str, int]:
    """The unpacked size of each file in the archive, if it is one."""
    try:
        with zipfile.ZipFile(path) as archive:
            return {member.filename: member.file_size for member in archive.infolist()}
    except (zipfile.BadZipFile, NotImplementedError):
        return {}


def open_sheet(path: Path, columns: Columns, wanted: str | None) -> Sheet:
    """The sheet of that name, or else the first visible one with questions."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    parts = _parts(path)
    pictures = [name for name in parts if name.startswith(("xl/media/", "Pictures/")) and parts[name]]
    if (sum(parts[name] for name in parts.keys() - pictures) or path.stat().st_size) > MAX_WORKBOOK_BYTES:
        raise InputError(f"{path}: larger than a workbook's limit of {MAX_WORKBOOK_BYTES >> 20} MiB; save it as CSV")
    try:
        with path.open("rb") as file:  # by its content, whatever its name ends in
            book = CalamineWorkbook.from_filelike(file)
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [s.name for s in sheets if (s.name == wanted if wanted else s.visible == SheetVisibleEnum.Visible)]
        if not names:
            raise InputError(f"{path}: give --sheet with one of {listed(sheet.name for sheet in sheets)}")
        grids = {name: _grid(path, book, name, "xl/workbook.xml" in parts) for name in names}
    except CalamineError as error:
        raise InputError(f"{path}: cannot be read as a workbook ({describe(error)})") from error
    sheet = _best_sheet(path, grids, columns)
    if others := [name for name in names if name != sheet.name and grids[name]]:
        log.warning(
            "%s: the sheet %s is read. Left out, unless --sheet names one: %s.", path, sheet.name, listed(others)
        )
    if stray := sheet.stray_cells():
        log.warning("%s: cells left out, as their column has no name: %s.", path, listed(stray, 10))
    if pictures:
        log.warning(
            "%s: pictures in the workbook are left out: %d. A column can name their files.", path, len(pictures)
        )
    return sheet


def _best_sheet(path: Path, grids: dict[str, list[list[str]]], columns: Columns) -> Sheet:
    found = [
        Sheet(path, name, grid, at)
        for name, grid in grids.items()
        if (at := find_header(grid[:TITLE_LINES], columns)) is not None
    ]
    if not found:
        raise no_header(path, [row for grid in grids.values() for row in grid[:TITLE_LINES]], columns)
    # A sheet of notes may have the word "question" in a cell, but no second role beside it.
    sheet = max(found, key=lambda sheet: len(columns.roles_of(sheet.grid[sheet.header_at])) > 1)
    check_header(sheet.grid[sheet.header_at], f"{path}, row {sheet.header_at + 1}", columns)
    return sheet


def _grid(path: Path, book: Any, name: str, is_xlsx: bool) -> list[list[str]]:
    """Each cell as the sheet shows it, from A1."""
    formats = scan_sheet(path, name) if is_xlsx else {}
    sheet = book.get_sheet_by_name(name)
    rows = sheet.to_python(skip_empty_area=False) if sheet.start else []
    if not is_xlsx and any(isinstance(value, float) and not value.is_integer() for row in rows for value in row):
        log.warning("%s: number formats are read only from .xlsx, so 25%% is read as 0.25.", path)
    grid = [[shown(value, formats.get((r, c))) for c, value in enumerate(row)] for r, row in enumerate(rows)]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in grid[top + 1 : bottom + 1]:  # a cell that is merged downwards belongs to each of its rows
            if left < len(row) and any(row):
                row[left] = grid[top][left]
    return grid
