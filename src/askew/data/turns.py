"""Dialogs from a user's rows, a row a turn, whether they come from a table or from JSON."""

import json
import os
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from askew.core.dialog import Dialog, ImageId, Turn
from askew.core.errors import InputError
from askew.data.photos import PhotoFinder
from askew.storage.files import checked_text, replacing
from askew.storage.formats import require_format

FORMAT = 1  # of the rows that askew writes
_ALIASES = {
    "dialog": "dialogue dialogid dialogueid conversation conversationid",
    "image": "imagepath imagefile imagename photo picture file filename",
    "turn": "round roundid turnid",
}
_COLUMNS = {alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()}


def column(name: str) -> str:
    """One name for "Dialog ID", "dialog_id" and "dialog"."""
    plain = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).lower())
    return _COLUMNS.get(plain, plain)


def identifier(value: Any, where: str) -> ImageId:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if type(value) is int:
        return value
    text = unicodedata.normalize("NFKC", checked_text(str(value), where)).strip()
    return re.sub(r"^(\d+)\.0$", r"\1", text)  # as a data frame writes whole numbers beside empty cells


@dataclass
class _Draft:
    shared: dict[str, Any] = field(default_factory=dict)  # what the rows of one dialog must agree on
    turns: list[tuple[float, str, Turn]] = field(default_factory=list)  # each with its order and its place in the file


def dialogs_from_rows(rows: Iterable[tuple[str, Mapping[str, Any]]], photos: PhotoFinder) -> list[Dialog]:
    """Each row comes with its place in the file, for messages."""
    drafts: dict[ImageId, _Draft] = {}
    current: ImageId | None = None
    for number, (where, cells) in enumerate(rows, 1):
        row = {column(name): value for name, value in cells.items() if value not in (None, "", [])}
        require_format(row.get("askewformat", FORMAT), FORMAT, where)
        if "dialog" in row:
            current = identifier(row["dialog"], f"{where}: the dialog")
        elif "dialog" not in map(column, cells):
            current = number  # without that column, each question stands alone
        elif current is None:  # a later empty cell continues the dialog above, as a merged one does
            raise InputError(f"{where}: the dialog is empty")
        assert current is not None
        draft = drafts.setdefault(current, _Draft())
        for name in ("image", "caption", "system", "history", "imageid"):
            if name in row and draft.shared.setdefault(name, row[name]) != row[name]:
                raise InputError(f"{where}: dialog {current} already has another {name}; a dialog has only one")
        draft.turns.append((_order(row, number, where), where, _turn(row, where)))
    return [_dialog(name, draft, photos) for name, draft in drafts.items()]


def _order(row: Mapping[str, Any], number: int, where: str) -> float:
    try:
        return float(str(row.get("turn", number)).replace(",", "."))
    except ValueError:
        raise InputError(f"{where}: the turn should be a number, not {row['turn']!r:.40}") from None


def _texts(value: Any, what: str) -> list[str]:
    """JSON gives a count as a number, and yes or no as true or false."""
    items = value if isinstance(value, list) else [value]
    spelt = (("no", "yes")[v] if isinstance(v, bool) else str(v) if isinstance(v, int | float) else v for v in items)
    return [checked_text(text, what) for text in spelt]


def _turn(row: Mapping[str, Any], where: str) -> Turn:
    if "question" not in row:
        raise InputError(f"{where}: has no question")
    answers = []
    for name in sorted(name for name in row if re.fullmatch(r"answers?\d*", name)):
        value = row[name].split("|") if name == "answers" and isinstance(row[name], str) else row[name]
        answers += [text.strip() for text in _texts(value, f"{where}: an answer") if text.strip()]
    answer, *others = dict.fromkeys(answers) or [""]
    options, relevance = row.get("options", []), row.get("relevance")
    if not isinstance(options, list):
        raise InputError(f"{where}: the options should be a JSON list; `askew prepare` builds them")
    # Another acceptable answer is no rival to the true one.
    options = [option for option in _texts(options, f"{where}: an option") if option not in others]
    if options and answer and answer not in options:
        raise InputError(f"{where}: the answer {answer!r} is not among its options")
    if relevance is not None and not (
        isinstance(relevance, list)
        and len(relevance) == len(options)
        and all(isinstance(value, int | float) and 0 <= value < float("inf") for value in relevance)
    ):
        raise InputError(f"{where}: the relevance should be a number for each of the {len(options)} options")
    question = checked_text(row["question"], f"{where}: the question")
    return Turn(question, answer or None, tuple(options), tuple(relevance) if relevance else None, tuple(others))


def _dialog(name: ImageId, draft: _Draft, photos: PhotoFinder) -> Dialog:
    turns, first = sorted(draft.turns, key=lambda entry: entry[0]), draft.turns[0][1]
    for _, where, turn in turns[:-1]:
        if turn.answer is None:
            raise InputError(f"{where}: has no answer, which the next turn of dialog {name} needs as its history")
    text = {key: checked_text(draft.shared.get(key, ""), f"{first}: the {key}") for key in ("caption", "system")}
    history = draft.shared.get("history", [])
    if not isinstance(history, list) or not all(isinstance(pair, list) and len(pair) == 2 for pair in history):
        raise InputError(f"{first}: the history should be a list of [question, answer] pairs")
    earlier = [Turn(pair[0], pair[1]) for pair in (_texts(pair, f"{first}: the history") for pair in history)]
    return Dialog(
        name,
        text["caption"],
        (*earlier, *(turn for _, _, turn in turns)),
        photos.find(draft.shared["image"], first) if "image" in draft.shared else None,
        system=text["system"],
        first_round=len(earlier) + 1,
        alias=identifier(draft.shared["imageid"], f"{first}: the image_id") if "imageid" in draft.shared else None,
    )


def write_rows(path: Path, dialogs: Iterable[Dialog]) -> None:
    """As JSON Lines that read back as these dialogs, with each photo's path relative to the file."""
    with replacing(path) as file:
        for dialog in dialogs:
            image = os.path.relpath(dialog.image.resolve(), path.resolve().parent) if dialog.image else None
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in _rows(dialog, image))


def _rows(dialog: Dialog, image: str | None) -> list[dict[str, Any]]:
    earlier, asked = dialog.turns[: dialog.first_round - 1], dialog.turns[dialog.first_round - 1 :]
    shared = {
        "askew_format": FORMAT,
        "dialog": dialog.image_id,
        "image_id": dialog.alias,
        "image": image,
        "caption": dialog.caption,
        "system": dialog.system,
        "history": [[turn.question, turn.answer] for turn in earlier],
    }
    rows = [
        shared | {"question": t.question, "answers": t.answers, "options": tuple(t.options), "relevance": t.relevance}
        for t in asked
    ]
    return [{name: value for name, value in row.items() if value not in (None, "", [], ())} for row in rows]
