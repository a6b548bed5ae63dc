"""What --stop-early saves at 1,000 rounds with a photo each, and how often its verdict is not the full run's.

    python benchmarks/stop_early.py TRIALS [PATTERN OF CASES]

It is a simulation. Each run that stops is then finished, as the same command without the flag would.
The model is right on 80% of the questions. Near a limit a round has one probe, which is quicker and decides the same.
"""

import re
import sys
from multiprocessing import Pool
from statistics import fmean

from gate_simulation import PROBES, Model, SimulatedRun, passes

from askew.analysis.gate import Gate

ROUNDS = 1000


def trial(seed, limits, traits, before, probes):
    """The share of the full run's requests, whether the verdicts differ, and whether the interval covers."""
    model = {"accuracy": 0.8}
    baseline = before and SimulatedRun(Model(seed, 1, **model | before), ROUNDS, probes).finish()
    gate, run = Gate.of(baseline, **limits), SimulatedRun(Model(seed, **model | traits), ROUNDS, probes, seed)
    early = run.stop_early(gate)
    passed, requests, (low, high) = passes(gate, early), run.requests, early.figures.holding.held.interval
    full = run.finish()
    return requests / run.requests, passed != passes(gate, full), low <= 1 - traits["fragile"] <= high


def cases():
    for limit, points in ((0.8, 15), (0.8, -15), (0.5, 15), (0.5, -15), (0.8, 3), (0.8, 0), (0.8, -3)):
        probes, name = PROBES if abs(points) > 3 else PROBES[:1], f"--min-held {limit:.0%}, {points:+} points"
        yield name, {"min_held": limit}, {"fragile": 1 - limit - points / 100}, None, probes
    for points in (15, 0, -15):
        traits = {"fragile": 0.2 - points / 100, "slips": 0.02}
        yield f"--min-held 80%, {points:+} points, 2% slips", {"min_held": 0.8}, traits, None, PROBES
    for points in (0, -1, -15):
        traits, probes = {"fragile": 0.2 - points / 100}, PROBES[:1] if points == -1 else PROBES
        yield f"--baseline, {points:+} points", {}, traits, {"fragile": 0.2}, probes


def main(trials, only=""):
    print(f"{trials:,} trials: share of the requests, verdicts that differ, intervals of a steady model that cover")
    with Pool() as pool:
        for name, *case in (case for case in cases() if re.search(only, case[0])):
            outcomes = pool.starmap(trial, [(seed, *case) for seed in range(trials)])
            requests, differ, covered = map(fmean, zip(*outcomes, strict=True))
            print(f"  {name}: {requests:.1%}, {differ:.1%}" + f", {covered:.1%}" * ("slips" not in case[1]), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]), *sys.argv[2:])
