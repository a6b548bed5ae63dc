"""The share of a run with written answers that the default judge takes, from an empty cache and with its loading.

    python benchmarks/grading_time.py photos.json photos/ [--rounds 200] [--out DIR]

The run is an evaluation, where every reply has a question of its own. An audit's replies repeat, and cost less each.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import askew
from askew.grading import judges


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--model", default="hf:HuggingFaceTB/SmolVLM-256M-Instruct")
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--skip", type=int, default=0, help="Dialogs to leave out at the start.")
    parser.add_argument("--out", type=Path, help="Keep the run here.")
    options = parser.parse_args()
    grade, spent = judges.grade_by_default, []

    def timed(cases, device):
        start = time.perf_counter()
        grades = grade(cases, device)
        spent.append(time.perf_counter() - start)
        return grades

    judges.grade_by_default = timed
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ASKEW_CACHE"] = folder
        start = time.perf_counter()
        dialogs = askew.load(options.data, images=options.photos)[options.skip :]
        askew.evaluate(
            dialogs, options.model, out=options.out or Path(folder, "run"), answers="free", limit=options.rounds
        )
        whole = time.perf_counter() - start
    loading = sum(seconds for seconds in spent if seconds > 0.5)
    print(f"Grading took {sum(spent):.1f} s of {whole:.1f} s: {sum(spent) / whole:.1%}.")
    print(f"Calls of over half a second, which are those that load something, took {loading:.1f} s.")


if __name__ == "__main__":
    main()
