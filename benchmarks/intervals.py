"""How often the 95% intervals hold the true share, and how wide they are. For docs/measurements.md.

python benchmarks/intervals.py [TRIALS]
"""

import sys

import numpy as np
from scipy.special import betaincinv

from askew.analysis.statistics import TRIALS, ratio, share_interval

DIALOGS = (6, 10, 20, 60, 200)
RATES = (0.01, 0.02, 0.03, 0.05, 0.08, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
# The correlation between the rounds of a dialog, and the least and the most rounds that one has.
KINDS = {
    "10 rounds, correlation 0.2": (0.2, 10, 10),
    "1 to 10 rounds, 0.2": (0.2, 1, 10),
    "10 rounds, 0.5": (0.5, 10, 10),
    "10 rounds, 0.9": (0.9, 10, 10),
    "1 round": (0.2, 1, 1),
}
BOOTSTRAPS = 200


def draw(trials, dialogs, rate, correlation, least, most):
    random, weight = np.random.default_rng([dialogs, round(rate * 100)]), 1 / correlation - 1
    sizes = random.integers(least, most + 1, (trials, dialogs))
    return random.binomial(sizes, random.beta(rate * weight, (1 - rate) * weight, sizes.shape)), sizes


def coverage(trials, dialogs, rate, kind):
    low, high = share_interval(*draw(trials, dialogs, rate, *kind))
    return np.mean((low <= rate) & (rate <= high))


def coverage_of_mean(trials, dialogs, mean, rounds):
    """Of values from 0 to 1, as `bounded_mean` treats them. They lie near the ends, as reciprocal ranks do."""
    random = np.random.default_rng([dialogs, round(mean * 100)])
    centres = random.beta(mean * 8, (1 - mean) * 8, (trials, dialogs, 1)).clip(1e-6, 1 - 1e-6)
    sums = random.beta(centres, 1 - centres, (trials, dialogs, rounds)).sum(2)
    low, high = share_interval(sums, np.full(sums.shape, rounds), TRIALS)
    return np.mean((low <= mean) & (mean <= high))


def widths(trials, dialogs, rate):
    """Over that of Clopper-Pearson on the number of dialogs, and over the bootstrap's where that has one."""
    events, sizes = draw(trials, dialogs, rate, 0.2, 10, 10)
    low, high = share_interval(events, sizes)
    hits = events.sum(1) / 10
    lower = np.nan_to_num(betaincinv(hits, dialogs - hits + 1, 0.025))
    upper = np.nan_to_num(betaincinv(hits + 1, dialogs - hits, 0.975), nan=1)
    resampled = [ratio((n, count, 10) for n, count in enumerate(row)).interval for row in events[:BOOTSTRAPS].tolist()]
    both = np.array([(high[n] - low[n], ends[1] - ends[0]) for n, ends in enumerate(resampled) if ends])
    return (high - low).mean() / (upper - lower).mean(), both[:, 0].mean() / both[:, 1].mean()


def main(trials=10_000):
    print(f"Least coverage over the rates {RATES[0]} to {RATES[-1]}, at {DIALOGS} dialogs")
    for name, kind in KINDS.items():
        least = [min(coverage(trials, dialogs, rate, kind) for rate in RATES) for dialogs in DIALOGS]
        print(f"  {name:28}", *(f"{share:7.1%}" for share in least))
    for rounds in (10, 1):
        least = [min(coverage_of_mean(trials // 2, n, mean, rounds) for mean in (0.05, 0.2, 0.5)) for n in DIALOGS]
        print(f"  {f'a mean, {rounds} a dialog':28}", *(f"{share:7.1%}" for share in least))
    print("Width over Clopper-Pearson's / over the bootstrap's")
    for rate in (0.01, 0.05, 0.2, 0.5):
        print(f"  rate {rate:<5}", *("  {:.2f} / {:.2f}".format(*widths(trials, dialogs, rate)) for dialogs in DIALOGS))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
