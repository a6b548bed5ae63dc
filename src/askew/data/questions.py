"""Turns from rows. How answers name their choices is settled only when all rows have been seen."""

import logging
import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from askew.core.choices import find_choices
from askew.core.dialog import Turn
from askew.core.errors import InputError
from askew.data.answers import answers_of, category_of, id_of
from askew.data.cells import as_text, as_texts, is_filler, structured
from askew.data.choices import Choices, choices_in, names_none, right_choices
from askew.data.columns import Columns, Row
from askew.data.row_photos import without_markers
from askew.data.settings import AnswerAs
from askew.data.sources import Source
from askew.storage.files import checked_text, quoted

log = logging.getLogger("askew")
FEW = 10  # so few candidates are more likely meant as choices


@dataclass(slots=True)
class Question:
    where: str
    turn: Turn  # with its answers as the file has them
    choices: tuple[str, ...]
    options: Any  # candidates to rank or choices, as the whole file will show
    relevance: Any
    answer_column: str
    left_out: str | None = None


def read_question(row: Row, columns: Columns, has_photo: bool) -> Question:
    where = row.where
    if row.get("question") is None:
        return Question(where, Turn("", id=id_of(row)), (), None, None, "", "it has no question")
    parts = [checked_text(row.get("question"), f"{where}: the question")]
    hint = "" if is_filler(row.get("hint")) else as_text(row.get("hint"), f"{where}: the hint").strip()
    if hint:
        parts = parts if hint in parts[0] else [hint, *parts]
    text = "\n".join(filter(None, map(without_markers, parts))) if has_photo else "\n".join(parts)
    answers, crowd = answers_of(row, own="answer" in columns.chosen)
    turn = Turn(
        text,
        next(iter(answers), None),
        other_answers=answers[1:],
        paraphrases=_paraphrases(row, hint if len(parts) > 1 else ""),
        category=category_of(row),
        id=id_of(row),
        crowd=crowd,
    )
    choices = choices_in(row.cells["choices"], where) if "choices" in row.cells else ()
    options, column = None if choices else row.get("options"), next(iter(row.filled("answer")), "")
    return Question(where, turn, choices, options, row.get("relevance"), column)


def _paraphrases(row: Row, hint: str) -> tuple[str, ...]:
    found = []
    for name, cell in row.filled("paraphrases").items():
        cell = structured(cell)
        cell = cell.split("|") if isinstance(cell, str) and not name[-1].isdigit() else cell
        found += [text.strip() for text in as_texts(cell, f"{row.where}: a paraphrase") if text.strip()]
    return tuple(f"{hint}\n{text}".lstrip() for text in dict.fromkeys(found))


def settle(questions: Sequence[Question], source: Source, answer_as: AnswerAs | None) -> None:
    """Give each turn its candidates or its choices."""
    listed = [question for question in questions if question.options is not None or question.relevance is not None]
    if listed and not answer_as and _are_candidates(listed, source):
        for question in listed:
            question.turn = _with_candidates(question)
    else:
        for question in listed:
            question.choices = question.choices or choices_in({"options": question.options}, question.where)
        if "options" in (roles := source.columns.roles):
            roles["choices"] = roles.get("choices", []) + roles.pop("options")
    _one_spelling(questions)
    asked = [question for question in questions if question.choices]
    rows = [Choices(q.where, q.choices, q.turn.answers, q.answer_column) for q in asked]
    if (
        source.columns.roles.get("choices", [""])[0] == "a"
        and "choices" not in source.columns.chosen
        and names_none(rows)
    ):
        log.warning("%s: the columns A, B, … are left out, as no answer names one.", source.files[0].path)
        del source.columns.roles["choices"]
        return
    for question, right in zip(asked, right_choices(rows, source.columns, answer_as), strict=True):
        if isinstance(right, str):
            question.left_out = question.left_out or right
        else:
            question.turn = _with_choices(question.turn, question.choices, right)


def _one_spelling(questions: Sequence[Question]) -> None:
    """Categories that were typed as "Food" and "food." are one, under its first spelling."""
    first: dict[str, str] = {}
    for question in questions:
        if category := question.turn.category:
            spelling = first.setdefault(unicodedata.normalize("NFKC", category).casefold().rstrip("."), category)
            question.turn = question.turn if spelling == category else replace(question.turn, category=spelling)


def _are_candidates(listed: Sequence[Question], source: Source) -> bool:
    """`options` are candidates to rank in askew's own JSON, where each answer is one of them."""
    if {"askew_format", "relevance"} & source.columns.roles.keys() or "options" in source.columns.chosen:
        return True
    if not all(isinstance(question.options, list) for question in listed):
        return False
    for question in listed:
        texts = [as_text(text, f"{question.where}: an option").strip() for text in question.options if _simple(text)]
        if len(texts) < len(question.options) or question.turn.answer not in (None, *texts):
            return False
    if max(len(question.options) for question in listed) > 26:
        return True
    own = source.is_plain_text and source.columns.are_own()
    if own and max(len(question.options) for question in listed) <= FEW:
        log.warning(
            "%s: its options are candidates to rank, which a model that writes its answer does not see. "
            "For multiple choice, give --column choices=options.",
            source.files[0].path,
        )
    return own


def _simple(value: Any) -> bool:
    return isinstance(value, str | int | float)


def _with_candidates(question: Question) -> Turn:
    turn, where = question.turn, question.where
    cell, relevance = structured(question.options or []), structured(question.relevance)
    if not isinstance(cell, list):
        raise InputError(f"{where}: the options should be a JSON list; `askew prepare` builds them")
    options = [text.strip() if text.strip() in turn.answers else text for text in as_texts(cell, f"{where}: an option")]
    if options and turn.answer and turn.answer not in options:
        raise InputError(f"{where}: the answer {quoted(turn.answer)} is not among its options")
    if isinstance(relevance, list) and len(relevance) < len(options):  # it may leave out the other answers too
        options = [option for option in options if option not in turn.other_answers]
    if relevance is not None and not (
        isinstance(relevance, list)
        and len(relevance) == len(options)
        and all(isinstance(value, int | float) and 0 <= value < math.inf for value in relevance)
    ):
        raise InputError(f"{where}: the relevance should be a number for each of the {len(options)} options")
    return replace(turn, options=tuple(options), relevance=tuple(relevance) if relevance else None)


def _with_choices(turn: Turn, choices: tuple[str, ...], right: tuple[int, ...]) -> Turn:
    filled = tuple(filter(None, choices))
    answers = [choices[at] for at in right]
    inside = find_choices(turn.question)
    if [choice.text.text.rstrip(".") for choice in inside] == [text.rstrip(".") for text in filled]:
        answers = [inside[filled.index(text)].label for text in answers]  # the question shows them already
    else:
        turn = replace(turn, multiple_choice=True, options=filled)
    answer, *others = [*dict.fromkeys(answers)] or [""]
    return replace(turn, answer=answer or None, other_answers=tuple(others), crowd=())
