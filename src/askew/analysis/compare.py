"""Two runs, paired round by round."""

from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean
from typing import NamedTuple

from askew.analysis.intervals import Estimate, estimate, p_value
from askew.analysis.results import FLIP_KINDS, Result, metric
from askew.core.records import Record

Pairs = Sequence[tuple[Record, Record]]


class Difference(NamedTuple):
    """The second run's figure minus the first's, on the rounds that both have it for."""

    first: float
    second: float
    change: Estimate
    p: float

    @property
    def beyond_noise(self) -> bool:
        """The bootstrap alone is too sure where only a few dialogs differ, so the sign test has to agree."""
        low, high = self.change.interval or (self.second - self.first,) * 2
        return self.p < 0.05 and (low > 0 or high < 0)


def compare(first: Result, second: Result) -> dict[str, Difference]:
    """By "r@1", "mrr", and "any" and "valid" flips, as far as both runs measure them."""
    others = {record.key: record for record in second.records}

    def asked(result: Result, record: Record) -> tuple[str, list[str]]:
        return result.turn(record).question, result.turn(record).answers

    pairs = [(r, others[r.key]) for r in first.records if r.key in others]
    pairs = [(a, b) for a, b in pairs if asked(first, a) == asked(second, b)]
    found = {}
    if first.has_reference and second.has_reference:
        for name in ("r@1", "mrr"):
            found[name] = _difference(pairs, partial(metric, name=name, when="before"))
    # Only where both are right: a model that is wrong more often has fewer answers to lose.
    at_risk = {record.key for record in first.at_risk} & {record.key for record in second.at_risk}
    for kind in ("any", "valid") if first.judged and second.judged else ("any",):
        both = [pair for pair in pairs if pair[0].key in at_risk]
        found[kind] = _difference(both, lambda record, kind=kind: bool(FLIP_KINDS[kind](record)))
    return {name: difference for name, difference in found.items() if difference}


def _difference(pairs: Pairs, measure: Callable[..., float | None]) -> Difference | None:
    measured = ((a.image_id, measure(a), measure(b)) for a, b in pairs)
    rows = [(dialog, a, b) for dialog, a, b in measured if a is not None and b is not None]
    if not rows:
        return None
    moves = [(dialog, b - a) for dialog, a, b in rows]
    return Difference(fmean(row[1] for row in rows), fmean(row[2] for row in rows), estimate(moves), p_value(moves))


SUBJECTS = {
    "r@1": "accuracy",
    "mrr": "MRR",
    "any": "flip rate",
    "valid": "valid flip rate",
}


def sentence(name: str, difference: Difference, first: str, second: str) -> str:
    rounds = f"{difference.change.rounds:,} rounds" + " that both get right" * (name in FLIP_KINDS)
    figures = f"{difference.second:.1%} for {second} and {difference.first:.1%} for {first}"
    verdict = "more than noise" if difference.beyond_noise else "within what noise could give"
    return f"On {rounds}, the {SUBJECTS[name]} is {figures}. The difference is {verdict} ({p_text(difference.p)})."


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
