"""Verdicts as the fields of a record."""

from typing import Any, Literal

from askew.attacks.goals import Verdict
from askew.core.dialog import Round
from askew.core.records import Outcome, Queries, Record


def measures(round_: Round, verdict: Verdict, when: Literal["before", "after"]) -> dict[str, Any]:
    turn, ranking = round_.turn, verdict.ranking
    found: dict[str, Any] = {"answer": verdict.answer, "right": verdict.right}
    if ranking is not None:
        found |= {"scores": ranking.row, "ndcg": ranking.ndcg(turn.relevance) if turn.relevance else None}
        if turn.answer is not None:
            found |= {"rank": ranking.rank(turn.answer), "log_p": ranking.log_probability(turn.answer)}
    return {f"{name}_{when}": value for name, value in found.items()}


def clean_record(round_: Round, clean: Verdict) -> Record:
    """The record of a round that is not attacked."""
    outcome: Outcome = "unsure" if clean.right is None else "held" if clean.right else "already_wrong"
    return Record(
        image_id=round_.dialog.image_id,
        round_id=round_.round_id,
        outcome=outcome,
        queries=Queries(clean=1),
        **measures(round_, clean, "before"),
    )
