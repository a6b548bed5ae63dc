"""A row's answers and labels, from its own columns or from a file of answers."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any

from askew.core.dialog import ImageId
from askew.core.errors import InputError
from askew.data.cells import as_text, as_texts, identifier, structured
from askew.data.columns import Row, listed
from askew.data.crowd import CROWD, accepted
from askew.data.sources import Source

FROM_ANSWERS_FILE = ("id", "answer", "crowd", "category")
_BENCHMARK_IDS = {"questionid", "qid", "index"}


def answers_of(row: Row, *, own: bool = False) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The acceptable answers, the true one first, and the crowd's if the row has them.

    With `own`, a list of ten texts is not taken for a crowd's.
    """
    what, published = f"{row.where}: an answer", not _BENCHMARK_IDS.isdisjoint(row.cells.get("id", ()))
    crowd = _texts(_split(structured(row.get("crowd", []))), what)
    answers: list[str] = []
    for name, cell in sorted(row.filled("answer").items()):
        # In a user's own `answer` column, a list in JSON may be the very reply that is wanted.
        if isinstance(cell, str) and (name != "answer" or published or cell.startswith(("['", "[{'"))):
            spelt = structured(cell)
            cell = spelt if isinstance(spelt, list) and all(map(_is_text_or_vote, spelt)) else cell
        texts = _texts(_split(cell) if name == "answers" else cell, what)
        votes = isinstance(cell, list) and len(cell) > 2 and isinstance(cell[0], dict)
        if not crowd and (votes or (published and not own and isinstance(cell, list) and len(cell) == CROWD)):
            crowd = texts
        else:
            answers += texts
    return tuple(dict.fromkeys(answers)) or accepted(crowd), tuple(map(sys.intern, crowd))


def _split(cell: Any) -> Any:
    return cell.split("|") if isinstance(cell, str) else cell


def _is_text_or_vote(item: Any) -> bool:
    return isinstance(item, str) or (isinstance(item, dict) and "answer" in item)


def _texts(cell: Any, what: str) -> list[str]:
    """VQA and VizWiz keep each answer in an object, beside its worker's confidence."""
    if isinstance(cell, dict):
        cell = cell.get("answer", cell)
    if isinstance(cell, list):
        cell = [item.get("answer", item) if isinstance(item, dict) else item for item in cell]
    return [text.strip() for text in as_texts(cell, what) if text.strip()]


def category_of(row: Row) -> str | None:
    cell = row.get("category", [])
    parts = [part for part in (cell if isinstance(cell, list) else [cell]) if isinstance(part, str | int | float)]
    return ", ".join(as_text(part, f"{row.where}: the category").strip() for part in parts) or None


def id_of(row: Row) -> ImageId | None:
    cell = row.get("id")
    return identifier(cell, f"{row.where}: the id") if isinstance(cell, str | int | float) else None


def with_answers(rows: Iterable[tuple[int, Row]], answers: Source) -> Iterator[tuple[int, Row]]:
    """Join by id, never by position. Answers to other questions are passed over."""
    by_id: dict[str, dict[str, dict[str, Any]]] = {}
    for _, row in answers.rows():
        if (name := _id(row, answers)) in by_id:
            raise InputError(f"{row.where}: the id {name:.80} is in the file twice")
        accepted_, crowd = answers_of(row, own="answer" in answers.columns.chosen)
        column = next(iter(row.cells.get("answer", ())), "answer")  # its name may say that it holds an index
        by_id[name] = {"answer": {column: list(accepted_)}, "crowd": {"crowd": list(crowd)}}
        by_id[name]["category"] = row.cells.get("category", {})
    joined = 0
    for number, row in rows:
        if found := by_id.get(_id(row, None)):
            joined += 1
            row.cells |= {role: cells for role, cells in found.items() if role != "category" or not row.get(role)}
        yield number, row
    if not joined:
        raise InputError(f"{answers.files[0].path}: holds no answer to any of these questions; its ids are others")


def _id(row: Row, source: Source | None) -> str:
    if (cell := row.get("id", row.get("dialog") if "messages" in row.cells else None)) is None:
        names = f" The columns are {listed(source.columns.names.values())};" if source else ""
        raise InputError(f"{row.where}: has no id to join questions and answers by.{names} give --column id=NAME")
    return str(identifier(cell, f"{row.where}: the id"))
