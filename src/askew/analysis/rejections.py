"""Rewordings that a review has found not to be the same question. They count in no figure."""

from collections.abc import Container
from typing import Any

from askew.core.records import Outcome, Record, StoredDialog
from askew.core.text import Rewording, Utterance
from askew.runs.rejections import Pair

_NO_FLIP = dict.fromkeys(("flipped_at", "harmful", "validity", "known", "similarity", "changed_share"))


def without_rejected(
    record: Record, dialog: StoredDialog, rejections: Container[Pair], is_audit: bool
) -> tuple[Record, int]:
    """The record as it would be had they not been asked, and how many they are."""
    question = dialog.turns[record.round_id - 1].question
    if record.tried:  # an attack may have edited the history
        asked = [_pair(dialog.rewording(record, edits)) for edits in record.tried]
    else:
        asked = [(question, variant.text) for variant in record.variants]
    chosen = [_pair(dialog.rewording(record))] if record.edits else []
    left_out = {pair for pair in (asked if is_audit else asked + chosen) if pair in rejections}
    if not left_out:
        return record, 0

    variants = [variant for variant, pair in zip(record.variants, asked, strict=False) if pair not in left_out]
    update: dict[str, Any] = {"variants": variants}
    flips = [variant for variant in variants if variant.right is False] if record.right_before else []
    if is_audit and flips:
        first = flips[0]
        edits = Rewording.to(Utterance("question", None, question), first.text, first.family, first.rule).edits
        update |= {"edits": list(edits), "answer_after": first.answer, "reason_after": first.reason}
    elif is_audit or not chosen or chosen[0] in left_out:
        update |= as_if_held(record) | _NO_FLIP
        if record.right_before and record.outcome != "budget_spent":
            update["outcome"] = _outcome(set(asked) - left_out, any(variant.right is None for variant in variants))
    return record.model_copy(update=update), len(left_out)


def as_if_held(record: Record) -> dict[str, Any]:
    """The fields of a record that ends with no edit."""
    names = ("answer", "right", "reason", "rank", "ndcg", "log_p")
    return {f"{name}_after": getattr(record, f"{name}_before") for name in names} | {"edits": []}


def _outcome(asked: set[Pair], in_doubt: bool) -> Outcome:
    return "unsure" if in_doubt else "held" if asked else "no_candidates"


def _pair(rewording: Rewording) -> Pair:
    return rewording.original.text, rewording.text
