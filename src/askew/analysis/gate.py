"""The release gate. A run passes only if it shows that it meets the limits: no evidence is a failure."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from askew.analysis.compare import compare, sentence
from askew.analysis.results import FLIP_KINDS, Result, mean_of, share
from askew.core.errors import InputError

LEAST_ROUNDS = 30
# What decides how hard an attack is. Two runs that differ in one of these cannot gate each other's flips.
_STRENGTH = ("recipe", "target", "budget", "similarity", "confidence", "candidates", "max_changed", "validity")


class Check(NamedTuple):
    passed: bool
    finding: str


@dataclass(frozen=True)
class Gate:
    min_accuracy: float | None = None
    max_flip_rate: float | None = None  # by a valid edit
    baseline: Result | None = None
    min_rounds: int | None = None

    def require_measurable(
        self, *, command: str = "eval", judged: bool, answers: str | None, attack: bool = False
    ) -> None:
        if self.max_flip_rate is not None and not (command == "audit" or ((attack or command == "attack") and judged)):
            raise InputError("--max-flip-rate counts valid flips, so it needs an attack without --no-validity")
        if self.min_accuracy is not None and answers == "consistent":
            raise InputError("--min-accuracy needs true answers, which --answers consistent does not use")

    def checks(self, result: Result) -> list[Check]:
        self.require_measurable(attack=result.is_attack, judged=result.judged, answers=result.settings.answers)
        return [*self._evidence(result), *self._limits(result), *self._against_baseline(result)]

    def _evidence(self, result: Result) -> Iterator[Check]:
        done, selected = len(result.records), result.info.rounds
        if done < selected:
            yield Check(False, f"The run was cut short: {done:,} of {selected:,} rounds ended without an error.")
        least = self.min_rounds or LEAST_ROUNDS
        if self.max_flip_rate is not None or (result.is_attack and self.min_accuracy is None):
            if self.max_flip_rate and not self.min_rounds:  # below 3 / limit, not even no flip at all would show it
                least = max(least, math.ceil(round(3 / self.max_flip_rate, 6)))
            count, what = sum(r.queries.candidate > 0 for r in result.at_risk), "right answers were tried with an edit"
        else:
            count, what = sum(r.right_before is not None for r in result.records), "rounds were measured"
        enough = "enough" if count >= least else "too few"
        yield Check(count >= least, f"{count:,} {what}, which is {enough} to tell: it takes {least:,}.")

    def _limits(self, result: Result) -> Iterator[Check]:
        accuracy = mean_of(result.records, "r@1", "before").mean
        flips = share(result.at_risk, FLIP_KINDS["valid"]).mean
        if self.min_accuracy is not None:
            met = accuracy is not None and accuracy >= self.min_accuracy
            yield Check(met, f"Clean accuracy is {_percent(accuracy)}; the least allowed is {self.min_accuracy:.1%}.")
        if self.max_flip_rate is not None:
            met = flips is not None and flips <= self.max_flip_rate
            yield Check(met, f"The valid flip rate is {_percent(flips)}; the most allowed is {self.max_flip_rate:.1%}.")

    def _against_baseline(self, result: Result) -> Iterator[Check]:
        if (baseline := self.baseline) is None:
            return
        worse_if = {"r@1": -1} if result.has_reference else {}
        if result.is_attack and baseline.is_attack:
            if other := [
                name for name in _STRENGTH if getattr(result.settings, name) != getattr(baseline.settings, name)
            ]:
                yield Check(False, f"The baseline was attacked with another {other[0]}, so flips cannot be compared.")
            else:
                worse_if["valid" if result.judged else "any"] = 1
        found, least = compare(baseline, result), self.min_rounds or LEAST_ROUNDS
        for name, sign in worse_if.items():
            if (difference := found.get(name)) is None or difference.change.rounds < least:
                shared = f"{difference.change.rounds if difference else 0} rounds" + " that both get right" * (sign > 0)
                yield Check(False, f"The run shares {shared} with the baseline, too few to tell: it takes {least:,}.")
            else:
                worse = difference.beyond_noise and sign * (difference.second - difference.first) > 0
                yield Check(not worse, sentence(name, difference, "the baseline", "this run"))
        if not worse_if:
            yield Check(False, "The run and the baseline measure nothing in common.")


def _percent(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.1%}"
