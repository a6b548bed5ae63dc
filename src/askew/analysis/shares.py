"""Shares with 95% intervals that hold for few dialogs, and for few events or none."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, ndtri, stdtrit

from askew.core.dialog import ImageId

Array = NDArray[np.float64]
# What is assumed of the rounds of one group until enough groups have an event to measure it. It errs on the wide side.
CORRELATION = 0.7
# Clopper-Pearson is 0 and covers far more than 95%; Jeffreys is 0.5 and can fall under 90%.
NARROWING = 0.2


@dataclass(frozen=True, slots=True)
class Rate:
    count: int
    of: int
    rate: float | None
    interval: tuple[float, float] | None


def rate(counts: Iterable[tuple[ImageId, int, int]]) -> Rate:
    """From each round's group, how many events it had, and out of how many."""
    events, sizes, _ = by_group(row for row in counts if row[2])
    count, of = int(events.sum()), int(sizes.sum())
    if not of:
        return Rate(0, 0, None, None)
    low, high = share_interval(events, sizes)
    return Rate(count, of, count / of, (float(low), float(high)))


def share_interval(events: Array, sizes: Array, trials: int = 1) -> tuple[Array, Array]:
    """The last axis of both is the groups; any before it are separate data sets.

    As in Korn and Graubard (1998), it is a binomial interval on the effective sample size: the number of independent
    rounds that would give the variance which is seen between the groups. A round may have a part of an event;
    it is then taken to vary at least as much as a share of so many `trials`.
    """
    # Only a group with an event, or where events are the rule one without, says how alike its rounds are.
    sides = [np.minimum((side > 0).sum(-1), side.sum(-1)) for side in (events, sizes - events)]
    weight = np.maximum(np.minimum(*sides), 1.0) ** -1.5
    events, sizes = events * trials, sizes * trials
    groups, total = sizes.shape[-1], sizes.sum(-1)
    share = events.sum(-1) / total
    freedom = max(groups - 1, 1)
    variance = ((events - share[..., None] * sizes) ** 2).sum(-1) / total**2 * groups / freedom
    # The design effect: by how much that variance exceeds the one of independent rounds.
    seen = variance * total / np.maximum(share * (1 - share), 1e-12)
    seen *= stdtrit(freedom, 0.975) / ndtri(0.975)  # as few groups show it only roughly
    typical_size = (sizes**2).sum(-1) / total
    assumed = 1 + CORRELATION * (typical_size - 1)
    effect = weight * assumed + (1 - weight) * np.clip(seen, 1, np.where(typical_size > 1, total, 1))
    return _lower_end(share, total / effect), 1 - _lower_end(1 - share, total / effect)


def _lower_end(share: Array, size: Array) -> Array:
    narrowing = np.where(share < 1, NARROWING, 0)
    found = betaincinv(share * size + narrowing, (1 - share) * size + 1 - narrowing, 0.025)
    return np.asarray(np.minimum(found, share))


def by_group(values: Iterable[tuple[ImageId, float, float]]) -> tuple[Array, Array, int]:
    """The sums of the first and of the second numbers in each group, and the number of rounds."""
    totals: dict[ImageId, list[float]] = {}
    rounds = 0
    for group, above, below in values:
        entry = totals.setdefault(group, [0, 0])
        entry[0] += above
        entry[1] += below
        rounds += 1
    # Sorted, so that the order in which rounds finished changes nothing.
    table = np.array([totals[name] for name in sorted(totals, key=repr)], dtype=np.float64).reshape(-1, 2)
    return table[:, 0], table[:, 1], rounds
