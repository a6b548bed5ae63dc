"""How often a baseline gate fails an unchanged noisy model, and how large a drop it catches. For docs/measurements.md.

    python benchmarks/gate_power.py [TRIALS]

The model is always right on 65% of rounds, never on 15%, and tosses a coin for the others. An audit asks two
rewordings in each of six families. Half of the rounds never slip on one, and the others do 10% of the time.
"""

import sys

import numpy as np

from askew.analysis.baseline import levels
from askew.analysis.statistics import chance_of_rise

FAMILIES, EACH = 6, 2
SIZES = ((100, 1), (10, 10), (100, 10))  # dialogs, and the rounds of each
DROPS = (0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.08, 0.1, 0.12, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6)
CAUGHT = 0.8
FIGURES = {"eval": 1, "attack": 2, "audit": 3}  # how many of accuracy, held and worst accuracy each checks


def replies(random, skill, slips, fault=None, drop=0.0):
    """Whether each round is right, and how many of its rewordings are by family. `drop` is a share of those right."""
    right = random.random(skill.shape) < skill * (1 - drop * (fault == "accuracy"))
    chance = np.repeat(1 - slips[..., None], FAMILIES, -1)
    chance[..., 0] *= 1 - drop * (fault == "family")
    holding = random.binomial(EACH, chance)
    if fault == "held":  # in any family, and only on answers that would have held
        hit = (holding.min(-1) == EACH) & (random.random(skill.shape) < drop)
        holding -= hit[..., None] & (random.integers(FAMILIES, size=(*skill.shape, 1)) == np.arange(FAMILIES))
    return right, holding


def failures(trials, size, command, fault=None, drop=0.0):
    """The share of tries that fail, and by how much the faulty figure fell."""
    random, shape = np.random.default_rng(size), (trials, *size)
    skill, slips = random.choice([1, 0.5, 0], shape, p=[0.65, 0.2, 0.15]), random.choice([0, 0.1], shape)
    (right, holding), (now_right, now_holding) = (
        replies(random, skill, slips),
        replies(random, skill, slips, fault, drop),
    )
    both, held, now_held = right & now_right, holding.min(-1) == EACH, now_holding.min(-1) == EACH
    figures = [1 * right - now_right, both * (1 * held - now_held), 1 * (right & held) - (now_right & now_held)]
    families = [both * (holding - now_holding)[..., n] for n in range(FAMILIES)]
    fell = {
        "accuracy": figures[0].mean(),
        "held": figures[1].sum() / both.sum(),
        "family": families[0].sum() / both.sum() / EACH,
    }
    figures, families = figures[: FIGURES[command]], families * (command == "audit")
    level, family_level = levels(len(figures), len(families))
    checks = [(drops.sum(-1), level) for drops in figures] + [(drops.sum(-1), family_level) for drops in families]
    failed = [any(chance_of_rise(totals[n]) <= limit for totals, limit in checks) for n in range(trials)]
    return np.mean(failed), fell.get(fault)


def least_caught(trials, size, command, fault):
    found = (failures(trials, size, command, fault, drop) for drop in DROPS)
    return next((f"{100 * fell:.0f} points" for failed, fell in found if failed >= CAUGHT), "none tried")


def main(trials=2000):
    for size in SIZES:
        print("{} dialogs of {} rounds".format(*size))
        for command, count in FIGURES.items():
            print(f"  {command}: an unchanged model fails {failures(trials, size, command)[0]:.1%}")
            for fault in ("accuracy", "held", "family")[:count]:
                drop = least_caught(trials // 8, size, command, fault)
                print(f"    {fault}: a drop of {drop} is caught at least {CAUGHT:.0%} of the time")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
