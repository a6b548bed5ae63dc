"""Means with 95% intervals. Rounds of one dialog are alike, so dialogs are what is resampled."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from askew.dialog import ImageId

RESAMPLES = 2000


class Estimate(NamedTuple):
    mean: float | None
    interval: tuple[float, float] | None
    rounds: int


def estimate(values: Iterable[tuple[ImageId, float | None]]) -> Estimate:
    """The mean over rounds of the values that are not None, with a percentile bootstrap interval."""
    totals: dict[str, list[float]] = {}
    for dialog, value in values:
        if value is not None:
            entry = totals.setdefault(repr(dialog), [0, 0])
            entry[0] += value
            entry[1] += 1
    if not totals:
        return Estimate(None, None, 0)
    sums, counts = np.array([totals[name] for name in sorted(totals)], dtype=np.float64).T
    mean, count = float(sums.sum() / counts.sum()), int(counts.sum())
    if len(sums) < 2:
        return Estimate(mean, None, count)
    generator = np.random.default_rng(0)
    draws = (generator.integers(len(sums), size=len(sums)) for _ in range(RESAMPLES))
    low, high = np.quantile([sums[draw].sum() / counts[draw].sum() for draw in draws], [0.025, 0.975])
    # Resampling sees no spread where every dialog is alike, as with no flips at all: that is no certainty.
    return Estimate(mean, (float(low), float(high)) if high - low > 1e-12 else None, count)
