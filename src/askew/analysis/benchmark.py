"""Each benchmark's own figures, by its own rules, for the questions as they were asked."""

import re
from statistics import fmean

from askew.analysis.results import Result
from askew.core.choices import find_choices
from askew.core.records import Record, StoredTurn
from askew.data.crowd import vqa_accuracy
from askew.grading.extraction import answer_in

Asked = list[tuple[StoredTurn, Record]]


def benchmark_figures(result: Result) -> dict[str, float]:
    """Fractions, and only those that apply. A round with no clear answer, or with an error, counts as wrong."""
    if not result.has_reference:
        return {}
    records = result.run.records(scores=False) if result.outcomes["error"] else result.records
    asked = [(turn, record) for record in records if (turn := result.turn(record)).answers]
    figures = {}
    if crowded := [(turn, record) for turn, record in asked if turn.crowd]:
        figures["vqa_accuracy"] = fmean(
            vqa_accuracy(reply, turn.crowd) if (reply := _reply(record)) else 0 for turn, record in crowded
        )
    if chosen := [record for turn, record in asked if turn.multiple_choice or find_choices(turn.question)]:
        figures["choice_accuracy"] = fmean(bool(record.right_before) for record in chosen)
    yes_or_no = all(_truth(turn) in ("yes", "no") and record.round_id == 1 for turn, record in asked)
    if asked and yes_or_no and not figures:
        figures = _pope(asked)
    return figures


def _reply(record: Record) -> str:
    return next(iter(answer_in(record.answer_before or "").passages), "")


def _truth(turn: StoredTurn) -> str:
    return turn.answers[0].lower().rstrip(".")


def _pope(asked: Asked) -> dict[str, float]:
    """POPE (Li et al. 2023) takes "yes" as the positive class."""
    pairs = [(_truth(turn), _pope_answer(_reply(record))) for turn, record in asked]
    hits, said = pairs.count(("yes", "yes")), sum(answer == "yes" for _, answer in pairs)
    present = sum(truth == "yes" for truth, _ in pairs)
    return {
        "accuracy": fmean(truth == answer for truth, answer in pairs),
        "precision": hits / said if said else 0,
        "recall": hits / present if present else 0,
        "f1": 2 * hits / (said + present) if hits else 0,
        "yes_share": said / len(pairs),
    }


def _pope_answer(reply: str) -> str | None:
    """A reply means no if its first sentence has "no" or "not", and yes otherwise."""
    if not reply:
        return None
    return "no" if re.search(r"\b(?:no|not)\b", reply.partition(".")[0], re.IGNORECASE) else "yes"
