"""How well raters agree."""

from collections.abc import Iterable, Sequence

import numpy as np


def krippendorff_alpha(units: Iterable[Sequence[int]], *, ordinal: bool) -> float | None:
    """Each unit is the ratings that one item got. None if no two ratings differ or none can be paired."""
    paired = [unit for unit in units if len(unit) > 1]
    values = sorted({value for unit in paired for value in unit})
    if len(values) < 2:
        return None
    counts = np.array([[unit.count(value) for value in values] for unit in paired])  # units × values
    totals = counts.sum(0)
    # The ordinal distance counts the ratings that lie between two values.
    place = totals.cumsum() - totals / 2
    distance = (place[:, None] - place) ** 2 if ordinal else 1 - np.eye(len(values))
    observed = (((counts @ distance) * counts).sum(1) / (counts.sum(1) - 1)).sum()
    return float(1 - observed * (totals.sum() - 1) / (totals @ distance @ totals))
