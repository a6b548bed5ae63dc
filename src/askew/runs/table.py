"""A run as one flat table, with a row for each wording that was asked."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from askew.core.records import Record, StoredDialog, Variant
from askew.core.text import Utterance
from askew.runs.folder import Run
from askew.runs.rejections import read_rejections

AS_ASKED = "as asked"  # the family of the unedited question


def rows(run: Run) -> list[dict[str, Any]]:
    """Each value is a string, a number, a bool or None, so `pandas.DataFrame` and `csv` take the rows as they are.

    Every round has a row for its question as asked, and then one for each rewording whose reply is stored.
    """
    dialogs, rejections, found = run.dialogs(options=False), read_rejections(run), []
    for record in run.records(scores=False):
        dialog = dialogs[record.image_id]
        turn = dialog.turns[record.round_id - 1]
        question = Utterance("question", None, turn.question)
        about = {
            "image_id": record.image_id,
            "round_id": record.round_id,
            "id": turn.id,
            "category": turn.category,
            "question": turn.question,
            "references": " | ".join(turn.answers),
            "outcome": record.outcome,
        }
        chosen = dialog.rewording(record).text if record.validity and run.about.command == "attack" else None
        for original, variant in [(question, as_asked(record, dialog)), *_rewordings(record, dialog, question)]:
            found.append(
                {
                    **about,
                    "family": variant.family,
                    "rule": variant.rule or None,
                    "part": original.field,
                    "text": variant.text,
                    "answer": None if record.error else variant.answer,
                    "verdict": "error" if record.outcome == "error" else _verdict(variant),
                    "reason": record.error or variant.reason,
                    "right": variant.right is True,
                    "flip": record.outcome == "success" and record.right_before is True and variant.right is False,
                    "valid": record.validity.valid if record.validity and variant.text == chosen else None,
                    "rejected": (original.text, variant.text) in rejections,
                }
            )
    return found


def as_asked(record: Record, dialog: StoredDialog) -> Variant:
    """The unedited question and its reply, in the shape of a rewording."""
    return Variant(
        family=AS_ASKED,
        rule="",
        text=dialog.turns[record.round_id - 1].question,
        answer=record.answer_before or "",
        right=record.right_before,
        reason=record.reason_before,
        doubt=record.doubt_before,
        ending=record.ending_before,
    )


def final_edit(record: Record, dialog: StoredDialog) -> Variant:
    """The edit that an attack ended with. The first release, and the paper's history attack, store no other reply."""
    edit = dialog.rewording(record)
    reply = {"answer": record.answer_after or "", "right": record.right_after, "reason": record.reason_after}
    return Variant.model_validate({"family": edit.family, "rule": edit.rule, "text": edit.text, **reply})


def _rewordings(record: Record, dialog: StoredDialog, question: Utterance) -> Iterator[tuple[Utterance, Variant]]:
    if record.variants:
        for variant, edits in zip_longest(record.variants, record.tried):
            yield dialog.rewording(record, edits).original if edits else question, variant
    elif record.edits:
        yield dialog.rewording(record).original, final_edit(record, dialog)


def _verdict(variant: Variant) -> str:
    if variant.right is None:
        return variant.doubt or "cannot tell"
    return "right" if variant.right else "wrong"
