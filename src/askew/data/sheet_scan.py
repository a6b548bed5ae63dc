"""What calamine does not tell of an .xlsx sheet: each number's format, and its extent before memory is taken for it."""

import re
import zipfile
import zlib
from pathlib import Path
from xml.etree import ElementTree
from xml.parsers import expat

from askew.core.errors import InputError, describe

MAX_CELLS = 5_000_000  # from A1 to the last row and column with a value
MAX_PART_BYTES = 20 << 20  # of the lists of sheets and styles
# The number formats that a file refers to without spelling them out (ECMA-376, part 1, 18.8.30).
_BUILT_IN = {"1": "0", "2": "0.00", "3": "#,##0", "4": "#,##0.00", "9": "0%", "10": "0.00%", "12": "# ?/?"}
_BUILT_IN |= {"13": "# ??/??", "18": "h:mm AM/PM", "19": "h:mm:ss AM/PM", "37": "#,##0", "38": "#,##0"}
_BUILT_IN |= {"39": "#,##0.00", "40": "#,##0.00"}


def scan_sheet(path: Path, name: str) -> dict[tuple[int, int], str]:
    """The number format of each cell that has one, by row and column from 0."""
    try:
        with zipfile.ZipFile(path) as archive:
            cells = _Cells(path, _formats(archive))
            parser = expat.ParserCreate()
            parser.StartElementHandler = cells.start
            with archive.open(_sheet_part(archive, name)) as part:
                parser.ParseFile(part)
            return cells.formats
    except (LookupError, ValueError, SyntaxError, OSError, zlib.error, zipfile.BadZipFile, expat.ExpatError) as error:
        raise InputError(f"{path}: cannot be read as a workbook ({describe(error)})") from error


def _xml(archive: zipfile.ZipFile, name: str) -> ElementTree.Element:
    if archive.getinfo(name).file_size > MAX_PART_BYTES:
        raise ValueError(f"{name} is larger than the limit of {MAX_PART_BYTES >> 20} MiB")
    return ElementTree.fromstring(archive.read(name))


def _sheet_part(archive: zipfile.ZipFile, name: str) -> str:
    sheets = {sheet.get("name"): sheet for sheet in _xml(archive, "xl/workbook.xml").iterfind("{*}sheets/*")}
    targets = {link.get("Id"): link.get("Target", "") for link in _xml(archive, "xl/_rels/workbook.xml.rels")}
    target = targets[next((value for key, value in sheets[name].attrib.items() if key.endswith("}id")), "")]
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _formats(archive: zipfile.ZipFile) -> dict[str, str | None]:
    """By the number of a cell's style."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = _xml(archive, "xl/styles.xml")
    codes = _BUILT_IN | {one.get("numFmtId", ""): one.get("formatCode", "") for one in styles.iterfind("{*}numFmts/*")}
    return {str(at): codes.get(style.get("numFmtId", "")) for at, style in enumerate(styles.iterfind("{*}cellXfs/*"))}


class _Cells:
    def __init__(self, path: Path, styles: dict[str, str | None]) -> None:
        self._path, self._styles = path, styles
        self._row = self._column = self._rows = self._columns = 0
        self._cell: dict[str, str] = {}
        self.formats: dict[tuple[int, int], str] = {}

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 1)), 0
        elif tag == "c":
            self._cell, self._column = attributes, self._column + 1
        elif tag in ("v", "is"):  # the cell has a value
            if place := re.fullmatch(r"([A-Z]+)(\d+)", self._cell.get("r", "").upper()):
                self._row = int(place[2])
                self._column = sum((ord(c) - ord("@")) * 26**at for at, c in enumerate(place[1][::-1][:8]))
            self._rows, self._columns = max(self._rows, self._row), max(self._columns, self._column)
            if self._rows * self._columns > MAX_CELLS:
                raise InputError(
                    f"{self._path}: a sheet reaches to {self._cell.get('r', 'a far cell'):.20}, "
                    f"past the limit of {MAX_CELLS:,} cells; clear stray cells, give another --sheet, or save it as CSV"
                )
            if self._cell.get("t", "n") == "n" and (code := self._styles.get(self._cell.get("s", "0"))):
                self.formats[self._row - 1, self._column - 1] = code
