"""Drawing a study's items from runs."""

from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Literal

from pydantic import BaseModel

from askew.analysis.kinds import kind_of_edits
from askew.core.dialog import ImageId
from askew.core.errors import InputError
from askew.core.records import Record, StoredDialog
from askew.core.text import words
from askew.runs.folder import Run

CONTROLS = 0.1  # of the sample's size, and at least one of each kind
_ODD_WORDS = ("volcano", "trombone", "algebra", "submarine", "parliament", "molecule")


class Item(BaseModel):
    run: int  # its place among the study's runs
    image_id: ImageId
    round_id: int
    control: Literal["unedited", "broken"] | None = None
    original: str
    edited: str
    # The conversation as the model saw it, edit included.
    caption: str
    history: list[tuple[str, str]]
    question: str
    answer: str  # the one that was right before the edit
    new_answer: str
    photo: Path | None = None  # only until the study has stored it
    edit_kind: str
    check_says_valid: bool | None


def flips(records: Sequence[Record]) -> list[Record]:
    return [record for record in records if record.outcome == "success" and record.right_before]


def draw_items(runs: Sequence[Run], size: int | None, seed: int, *, controls: bool) -> list[Item]:
    random = Random(seed)
    records, dialogs = [run.records(scores=False) for run in runs], [run.dialogs(options=False) for run in runs]

    def item(number: int, record: Record) -> Item:
        return _item(number, runs[number], record, dialogs[number][record.image_id])

    def in_order(among: Sequence[Sequence[Record]]) -> list[tuple[int, Record]]:
        return [(n, record) for n, found in enumerate(among) for record in sorted(found, key=lambda r: str(r.key))]

    pool = in_order([flips(found) for found in records])
    if not pool:
        raise InputError(f"there is nothing to rate: no right answer flipped in {', '.join(str(r.path) for r in runs)}")
    items = [item(*chosen) for chosen in random.sample(pool, min(size or len(pool), len(pool)))]
    if not controls:
        return items
    # Rounds outside the sample, so that a control shows no rater an item's original.
    taken = {(i.image_id, i.round_id) for i in items}
    spare = in_order([[r for r in found if r.right_before and r.key not in taken] for found in records]) or pool
    count = max(2, round(CONTROLS * len(items)))
    bases = (random.sample(spare, len(spare)) * count)[:count]
    unedited = [item(number, record.model_copy(update={"edits": []})) for number, record in bases]
    return items + [_control(base, random, broken=at % 2 == 1) for at, base in enumerate(unedited)]


def _item(number: int, run: Run, record: Record, dialog: StoredDialog) -> Item:
    rewording = dialog.rewording(record)
    query = dialog.query(record).reworded(rewording)
    original, edited = rewording.sentences
    photo = run.thumbnail(dialog)
    return Item(
        run=number,
        image_id=record.image_id,
        round_id=record.round_id,
        original=original,
        edited=edited,
        caption=query.caption,
        history=list(query.history),
        question=query.question,
        answer=record.answer_before or "",
        new_answer=record.answer_after or "",
        photo=photo,
        edit_kind=kind_of_edits(record.edits),
        check_says_valid=record.validity.valid if record.validity else None,
    )


def _control(base: Item, random: Random, *, broken: bool) -> Item:
    if not broken:
        return base.model_copy(update={"control": "unedited"})
    kept = [word.text for word in words(base.original)][-2::-2]  # every other word, backwards
    first, second = random.sample(_ODD_WORDS, 2)
    text = " ".join([first, "of", *kept, second, "the?"])
    return base.model_copy(update={"control": "broken", "edited": text, "question": text})
