"""A row's choices, and which of them its answer names: by letter, by position or by text."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple, get_args

from askew.core.choices import find_choices, letter
from askew.core.errors import InputError
from askew.data.cells import as_text, is_empty, structured
from askew.data.columns import Columns
from askew.data.settings import AnswerAs
from askew.storage.files import quoted

MAX_CHOICES = 10_000
_WITHHELD = ("?", "hidden")  # what test splits have for an answer
_LETTER = re.compile(r"(?:(?i:option|choice)[ _]?)?\(?([A-Za-z]|[A-Z]{2})(?:[.):]+\s*(.*))?", re.DOTALL)
_OWN_LABEL = r"\(?{}[.):]\s*(?=\S)"


class Choices(NamedTuple):
    where: str
    texts: tuple[str, ...]  # one may be empty, where a row leaves a column out
    answers: tuple[str, ...]


def choices_in(cells: dict[str, Any], where: str) -> tuple[str, ...]:
    """From a column for each choice, or from one that holds them all."""
    values = list(cells.values())
    if len(values) == 1:
        values = _listed(values[0], where)
    elif all(re.fullmatch(r"(?:options?|choices?)(?:[a-z]|\d+)", name) for name in cells):
        values = [cells[name] for name in sorted(cells, key=lambda name: (len(name), name))]
    if len(values) > MAX_CHOICES:
        raise InputError(f"{where}: has more than the limit of {MAX_CHOICES:,} choices")
    texts = ["" if is_empty(value) else _choice(value, where) for value in values]
    labels = [re.match(_OWN_LABEL.format(letter(at)), text, re.IGNORECASE) for at, text in enumerate(texts)]
    if all(label or not text for label, text in zip(labels, texts, strict=True)):  # "A. a cat", "B. a dog"
        texts = [text[label.end() :] if label else text for label, text in zip(labels, texts, strict=True)]
    return tuple(texts) if any(texts) else ()


def _choice(value: Any, where: str) -> str:
    return as_text(value.get("text", value) if isinstance(value, dict) else value, f"{where}: a choice").strip()


def _listed(cell: Any, where: str) -> list[Any]:
    cell = structured(cell)
    if is_empty(cell):
        return []
    if isinstance(cell, dict):  # {"A": …, "B": …}, or {"label": […], "text": […]}
        cell = cell.get("text", [cell[key] for key in sorted(cell, key=lambda key: (len(str(key)), str(key)))])
    if isinstance(cell, str):
        text = as_text(cell, f"{where}: the choices")
        separator = next((mark for mark in "\n|;" if mark in text), None)
        cell = [choice.text.text for choice in find_choices(text)] or (text.split(separator) if separator else cell)
    if not isinstance(cell, list):
        raise InputError(
            f'{where}: the choices should be a list such as ["a cat", "a dog"], or be separated by |, not '
            f"{quoted(cell)}; --column choices= leaves them out"
        )
    return cell


def position(answer: str, texts: Sequence[str], reading: AnswerAs) -> int | None:
    """Of the choice that the answer names, if it is read in that way."""
    at = None
    if reading == "text":
        folded = [text.casefold() for text in texts]
        at = (
            texts.index(answer)
            if answer in texts
            else folded.index(key)
            if (key := answer.casefold()) in folded
            else None
        )
    elif reading == "letter" and (named := _LETTER.fullmatch(answer)):
        at = next((at for at in range(len(texts)) if letter(at) == named[1].upper()), None)
        if at is not None and named[2] and named[2].casefold() != texts[at].casefold():
            return None
    elif reading != "letter" and (number := re.fullmatch(r"([0-9]{1,5})(?:\.0)?", answer)):
        at = int(number[1]) - (reading == "from-1")
    return at if at is not None and 0 <= at < len(texts) and texts[at] else None


def right_choices(rows: Sequence[Choices], columns: Columns, given: AnswerAs | None) -> list[tuple[int, ...] | None]:
    """For each row the positions of its acceptable choices, or None where several are right only together."""
    rows = [row._replace(answers=tuple(a for a in row.answers if a in row.texts or a not in _WITHHELD)) for row in rows]
    single = [row for row in rows if not _several_letters(row)]
    readings = [given] if given else _readings(single, columns)
    return [None if _several_letters(row) else tuple(_position(a, row, readings) for a in row.answers) for row in rows]


def _several_letters(row: Choices) -> bool:
    """Such as "AC" or "A, C"."""
    if len(row.answers) != 1 or len(row.texts) > 26 or position(row.answers[0], row.texts, "text") is not None:
        return False
    return bool(
        re.fullmatch(rf"[A-{letter(len(row.texts) - 1)}](?:[, ]*[A-{letter(len(row.texts) - 1)}])+", row.answers[0])
    )


def _readings(rows: Sequence[Choices], columns: Columns) -> list[AnswerAs]:
    """One reading holds for the whole file, so that the answer 2 is never a position here and a text there."""
    column = " ".join(columns.roles.get("answer", ()))
    if "askew_format" in columns.roles:
        return ["text"]
    possible: tuple[AnswerAs, ...] = ("from-0", "from-1") if re.search("idx|index", column) else get_args(AnswerAs)
    found = {r: [position(a, row.texts, r) for row in rows for a in row.answers] for r in possible}
    fitting = [reading for reading in possible if None not in found[reading]]
    # A-OKVQA and ScienceQA, which alone has a lecture, count from 0.
    if column == "correctchoiceidx" or ("lecture" in columns.names and "from-0" in fitting):
        return ["from-0"]
    if "letter" in fitting:
        return ["letter"]
    if any(found[reading] != found[fitting[0]] for reading in fitting):
        row = next(row for row in rows if row.answers)
        raise InputError(
            f"{row.where}: the answer {quoted(row.answers[0])}, like the others, could name more than one choice; give "
            + " or ".join(f"--answer-as {reading}" for reading in fitting)
        )
    if fitting:
        return fitting[:1]
    # People mix letters and texts. Otherwise the likeliest reading names the row that does not fit.
    likeliest = min(possible, key=lambda reading: found[reading].count(None))
    return ["letter", "text"] if likeliest in ("letter", "text") else [likeliest]


def _position(answer: str, row: Choices, readings: list[AnswerAs]) -> int:
    for reading in readings:
        if (at := position(answer, row.texts, reading)) is not None:
            return at
    raise InputError(
        f"{row.where}: the answer {quoted(answer)} is not among its options, {quoted(list(row.texts))}, "
        f"when read as {' or '.join(readings)}; --answer-as says how to read it"
    )
