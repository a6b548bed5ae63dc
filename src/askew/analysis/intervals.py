"""Means with 95% intervals. Rounds about one photo are alike, so such groups are what is resampled."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from askew.analysis.shares import Array, Rate, by_group, rate, share_interval
from askew.core.dialog import ImageId

RESAMPLES = 2000
TRIALS = 10  # a value between 0 and 1 varies less than yes or no does, so it counts as a share of several trials
MOST_KEPT = 2500  # dialogs, up to which the resamples are drawn once and kept


class Estimate(NamedTuple):
    mean: float | None
    interval: tuple[float, float] | None
    rounds: int

    @classmethod
    def of(cls, found: Rate) -> "Estimate":
        return cls(found.rate, found.interval, found.of)


def estimate(values: Iterable[tuple[ImageId, float | None]]) -> Estimate:
    """The mean over rounds of the values that are not None. If all are True or False, it is a share."""
    known = [(group, value) for group, value in values if value is not None]
    if all(isinstance(value, bool) for _, value in known):
        return Estimate.of(rate((group, bool(value), 1) for group, value in known))
    return ratio((group, value, 1) for group, value in known)


def bounded_mean(values: Iterable[tuple[ImageId, float | None]]) -> Estimate:
    """An `estimate` of values from 0 to 1, such as reciprocal ranks, whose interval holds for few groups too."""
    sums, sizes, rounds = by_group((group, value, 1) for group, value in values if value is not None)
    if not rounds:
        return Estimate(None, None, 0)
    low, high = share_interval(np.minimum(sums, sizes), sizes, TRIALS)
    mean = float(sums.sum() / rounds)
    return Estimate(mean, (min(float(low), mean), max(float(high), mean)), rounds)


def ratio(values: Iterable[tuple[ImageId, float, float]]) -> Estimate:
    """The sum of each round's first number over that of its second, with a BCa bootstrap interval.

    The plain percentile interval is too narrow for rare events and for few dialogs. So its ends are corrected for
    bias and skew (Efron 1987), and widened as Student's t is (Hesterberg 2015).
    """
    above, below, rounds = by_group(values)
    if not below.sum():
        return Estimate(None, None, rounds)
    mean, dialogs = float(above.sum() / below.sum()), len(above)
    residuals = above - mean * below
    # Resampling sees no spread where every dialog is alike, as with no flips at all: that is no certainty.
    if np.abs(residuals).max() < 1e-12:
        return Estimate(mean, None, rounds)
    sums = np.concatenate([counts @ np.stack([above, below], 1) for counts in _resamples(dialogs)])
    means = sums[sums[:, 1] > 0, 0] / sums[sums[:, 1] > 0, 1]
    bias = ndtri(np.mean([means < mean - 1e-12, means <= mean + 1e-12]))
    skew = (residuals**3).sum() / 6 / (residuals**2).sum() ** 1.5
    ends = bias + stdtrit(dialogs - 1, [0.025, 0.975]) * np.sqrt(dialogs / (dialogs - 1))
    low, high = np.quantile(means, ndtr(bias + ends / np.maximum(1 - skew * ends, 1e-6)))
    return Estimate(mean, (float(low), float(high)), rounds)


def _resamples(dialogs: int) -> Iterable[Array]:
    """Blocks of rows that say how often each dialog is drawn."""
    return _kept(dialogs) if dialogs <= MOST_KEPT else _drawn(dialogs)


def _drawn(dialogs: int) -> Iterator[Array]:
    generator, rows = np.random.default_rng(0), 100
    for _ in range(RESAMPLES // rows):
        draws = generator.integers(dialogs, size=(rows, dialogs)) + dialogs * np.arange(rows)[:, None]
        yield np.bincount(draws.ravel(), minlength=rows * dialogs).reshape(rows, dialogs).astype(np.float64)


@lru_cache(maxsize=1)
def _kept(dialogs: int) -> list[Array]:
    return list(_drawn(dialogs))
