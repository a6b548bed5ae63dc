"""The difference between two measurements of the same rounds, and whether it is more than noise."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from askew.analysis.intervals import Estimate, ratio
from askew.analysis.shares import Array, by_group
from askew.core.dialog import ImageId

MOST_EXACT = 1000  # groups that differ; past that, the normal curve is as good
STEPS = 100  # the totals are rounded to so many sizes


class Paired(NamedTuple):
    """A round's value in each run."""

    group: ImageId
    first: float
    second: float
    of: int = 1  # how many rewordings the values are sums over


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


def difference(rows: Sequence[Paired]) -> Difference | None:
    if not (total := sum(row.of for row in rows)):
        return None
    return Difference(
        sum(row.first for row in rows) / total,
        sum(row.second for row in rows) / total,
        ratio((row.group, row.second - row.first, row.of) for row in rows),
        p_value((row.group, row.second - row.first) for row in rows),
    )


def p_value(differences: Iterable[tuple[ImageId, float]]) -> float:
    """How often a total as far from zero comes up if each group's differences get a random sign."""
    totals = by_group((group, value, 1) for group, value in differences)[0]
    return min(1.0, 2 * chance_of_rise(totals if totals.sum() > 0 else -totals))


def chance_of_rise(totals: Array) -> float:
    """How often random signs give these totals a sum at least as high as it is."""
    totals = totals[np.abs(totals) > 1e-9]
    if not len(totals):
        return 1.0
    if len(totals) > MOST_EXACT:
        return float(ndtr(-totals.sum() / np.sqrt((totals**2).sum())))
    largest = np.abs(totals).max()
    if largest > STEPS or (totals != np.rint(totals)).any():
        totals = totals * STEPS / largest
    sizes = np.rint(np.abs(totals)).astype(int)
    chances = np.zeros(sizes.sum() + 1)  # by the sum of the sizes that get a plus
    chances[0] = 1
    for size in sizes[sizes > 0]:
        chances[size:] += chances[:-size].copy()
        chances /= 2
    return float(chances[sizes[totals > 0].sum() :].sum())
