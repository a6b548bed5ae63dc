"""A study folder: study.json, which lists its runs and tables, and a run folder for each run."""

from pathlib import Path

from pydantic import BaseModel

from askew.core.errors import InputError
from askew.storage.formats import read_stored
from askew.study.file import FORMAT, TableEntry


class Cell(BaseModel):
    model: str
    attack: str | None  # None for the clean run
    label: str
    folder: str  # cells with the same settings share one


class Index(BaseModel):
    format: int = FORMAT
    title: str
    cells: list[Cell]
    tables: dict[str, TableEntry]


def is_study(path: Path) -> bool:
    return (path / "study.json").is_file()


def read_index(path: Path) -> Index:
    file = path / "study.json"
    index = read_stored(file, Index, FORMAT)
    # A study may come from somebody else, so nothing in it may lead out of its folder.
    if strays := [cell.folder for cell in index.cells if Path(cell.folder).anchor or ".." in Path(cell.folder).parts]:
        raise InputError(f"{file}: the run {strays[0]} lies outside the study")
    return index
