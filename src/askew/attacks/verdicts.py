"""Verdicts as the fields of a record."""

from typing import Any, Literal

from askew.attacks.goals import Verdict
from askew.core.dialog import Round
from askew.core.records import Judgement, Outcome, Queries, Record, Variant
from askew.core.replies import ending_of
from askew.core.text import Rewording

BY_CONSTRUCTION = Judgement(valid=True, confidence=1, reason="its rule keeps the meaning")


def measures(round_: Round, verdict: Verdict, when: Literal["before", "after"]) -> dict[str, Any]:
    turn, ranking = round_.turn, verdict.ranking
    found: dict[str, Any] = {"answer": verdict.answer, "right": verdict.right, "reason": verdict.reason}
    if when == "before":
        found |= {"doubt": verdict.doubt, "ending": ending_of(verdict.answer)}
    if ranking is not None:
        found |= {"scores": ranking.row, "ndcg": ranking.ndcg(turn.relevance) if turn.relevance else None}
        if turn.answer is not None:
            found |= {"rank": ranking.rank(turn.answer), "log_p": ranking.log_probability(turn.answer)}
    return {f"{name}_{when}": value for name, value in found.items()}


def variant(rewording: Rewording, verdict: Verdict) -> Variant:
    return Variant(
        family=rewording.family,
        rule=rewording.rule,
        text=rewording.text,
        answer=verdict.answer,
        right=verdict.right,
        reason=verdict.reason,
        doubt=verdict.doubt,
        ending=ending_of(verdict.answer),
    )


def clean_record(round_: Round, clean: Verdict) -> Record:
    """The record of a round that is not attacked."""
    outcome: Outcome = "unsure" if clean.right is None else "held" if clean.right else "already_wrong"
    return Record(
        image_id=round_.dialog.image_id,
        round_id=round_.round_id,
        id=round_.turn.id,
        outcome=outcome,
        queries=Queries(clean=1),
        **measures(round_, clean, "before"),
    )
