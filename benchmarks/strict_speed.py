"""A recipe against the reference ranker, in this source and in an earlier one, each from an empty cache.

python benchmarks/strict_speed.py ../shared EARLIER_SRC [ROUNDS] [RECIPE]

Loading is left out. It lists the flips that only one of the two has, so that their validity can be read.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import askew


def attack(source, shared, rounds, recipe, folder):
    """The run's seconds, and by round the two texts of each flip."""
    environment = os.environ | {"PYTHONPATH": str(source), "ASKEW_CACHE": str(folder / "cache")}
    command = [sys.executable, "-m", "askew", "attack", shared / "visdial/val.json", "--recipe", recipe]
    options = ["--model", f"{shared}/reference/ranker.py:score", "--limit", rounds, "--out", folder / "run"]
    subprocess.run([*command, *options], env=environment, check=True, capture_output=True)
    run = askew.Run(folder / "run")
    dialogs = run.dialogs()
    flips = {r.key: dialogs[r.image_id].rewording(r).sentences for r in run.records() if r.outcome == "success"}
    return json.loads((folder / "run/summary.json").read_text())["seconds"]["run"], flips


def main(shared, earlier, rounds="200", recipe="strict"):
    sources = {"earlier": Path(earlier).resolve(), "now": Path(askew.__file__).parents[1]}
    seconds, flips = {}, {}
    with tempfile.TemporaryDirectory() as folder:
        for name, source in sources.items():
            seconds[name], flips[name] = attack(source, Path(shared).resolve(), rounds, recipe, Path(folder, name))
            print(f"{name}: {seconds[name]:.1f} s, {len(flips[name])} flips")
    kept = len(flips["earlier"].keys() & flips["now"].keys())
    print(f"{seconds['earlier'] / seconds['now']:.1f} times faster; {kept} of the earlier rounds still flip")
    for name, other in (("earlier", "now"), ("now", "earlier")):
        for key, (before, after) in flips[name].items():
            if flips[other].get(key) != (before, after):
                print(f"only {name}: {before} -> {after}")


if __name__ == "__main__":
    main(*sys.argv[1:])
