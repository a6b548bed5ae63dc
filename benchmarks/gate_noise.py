"""How often the gate passes noisy models, sound and faulty, in simulation. For docs/measurements.md.

python benchmarks/gate_noise.py ROUNDS TRIALS [PATTERN OF CASES]
"""

import re
import sys
from functools import partial
from multiprocessing import Pool
from statistics import fmean

from gate_simulation import PROBES, Model, SimulatedRun, passes

from askew.analysis.gate import Gate

HELD = Gate.of(min_held="80%")
EACH = [HELD, Gate.of(max_flip_rate="30%"), Gate.of(max_family_rate="10%")]
# A model's run counts as passed if it passes any of the gates.
CASES = {
    "2% slips": ({"slips": 0.02}, [HELD]),
    "5% slips": ({"slips": 0.05}, [HELD]),
    "5% slips, and right on only 70%": ({"slips": 0.05, "accuracy": 0.7}, [HELD]),
    "5% slips, all on borderline questions": ({"slips": 0.05, "borderline": True}, [HELD]),
    "A random fifth of the rewordings wrong": ({"random_loss": 0.2}, EACH),
    "The same, with 5% slips": ({"random_loss": 0.2, "slips": 0.05}, EACH),
    **{f"Capitals lose every answer, {s:.0%} slips": ({"fragile": 1, "slips": s}, [HELD]) for s in (0, 0.09, 0.3)},
    **{f"Capitals lose 30% of answers, {s:.0%} slips": ({"fragile": 0.3, "slips": s}, [HELD]) for s in (0, 0.05)},
    "The same, slips on borderline questions": ({"fragile": 0.3, "slips": 0.05, "borderline": True}, [HELD]),
}
UNCHANGED = {f"An unchanged model with {slips:.0%} slips, against its baseline": slips for slips in (0.02, 0.05)}


def trial(name, rounds, seed):
    """Whether it passes, and its requests."""
    if name in UNCHANGED:
        traits = {"slips": UNCHANGED[name], "accuracy": 0.8, "fragile": 0.1}
        gates = [Gate(baseline=SimulatedRun(Model(seed, 1, **traits), rounds).finish())]
    else:
        traits, gates = CASES[name]
    run = SimulatedRun(Model(seed, **traits), rounds)
    result = run.finish()
    return any(passes(gate, result) for gate in gates), run.requests


def main(rounds, trials, only=""):
    print(f"{rounds:,} rounds, {trials:,} trials: passed, and requests a wording")
    with Pool() as pool:
        for name in (name for name in (*CASES, *UNCHANGED) if re.search(only, name)):
            passed, requests = map(fmean, zip(*pool.map(partial(trial, name, rounds), range(trials)), strict=True))
            print(f"  {name}: {passed:.1%}, {requests / rounds / (1 + len(PROBES)):.2f}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), *sys.argv[3:])
