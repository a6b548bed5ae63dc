"""The header of a grid of cells, and the rows under it: what text tables and workbooks have in common."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from askew.core.errors import InputError
from askew.data.columns import Columns
from askew.data.roles import plain

TITLE_LINES = 50  # how far down the header may be
MAX_COLUMNS = 20_000


def find_header(candidates: Sequence[list[str]], columns: Columns) -> int | None:
    """The candidate that fills the most roles, the question among them. Of equals, the first."""

    def merit(at: int) -> tuple[int, bool]:
        return len(columns.roles_of(candidates[at])), "question" in map(plain, candidates[at])

    def is_header(at: int) -> bool:
        """A cell that says "text" or "prompt" is data, if a line as wide stands above it."""
        width, named = sum(map(bool, candidates[at])), merit(at)[1] or "question" in columns.chosen
        return named or all(sum(map(bool, names)) < max(width, 2) for names in candidates[:at])

    fitting = (at for at, names in enumerate(candidates) if columns.fits(names) and is_header(at))
    return max(fitting, key=merit, default=None)


def no_header(path: Path, candidates: Sequence[list[str]], columns: Columns) -> InputError:
    def likeness(names: list[str]) -> tuple[int, int]:
        return len(columns.roles_of(names)), min(sum(map(bool, names)), 3)

    likeliest = max((names for names in candidates if not columns.fits(names)), key=likeness, default=[])
    return InputError(f"{path}: its first {TITLE_LINES} lines have no header with a {columns.missing(likeliest)}")


def check_header(header: list[str], where: str, columns: Columns) -> None:
    counts = Counter(map(plain, header))
    if twice := [name for names in columns.roles_of(header).values() for name in names if counts[name] > 1]:
        hint = '; further acceptable answers go in "answer 2", "answer 3" and so on' * twice[0].startswith("answer")
        raise InputError(f'{where}: two columns are "{twice[0]}"{hint}')


def named_rows(header: list[str], rows: Iterable[tuple[str, list[str]]]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's cells by their column's name, without blank rows and repeats of the header."""
    named = [(at, name) for at, name in enumerate(header) if name.strip()]
    for where, raw in rows:
        cells = {name: _trimmed(raw[at]) if at < len(raw) else "" for at, name in named}
        again = all(len(cell) <= 2 * len(name) + 20 and plain(cell) == plain(name) for name, cell in cells.items())
        if any(cells.values()) and not again:
            yield where, cells


def _trimmed(cell: str) -> str:
    return cell.replace("\r\n", "\n").strip("\ufeff").strip()
