"""The time to write a suite, against the time that strict takes in the released version to reword the same questions.

python benchmarks/suite_speed.py ../shared RELEASED_SRC [QUESTIONS] [SECONDS]

The suite has the default families but `synonym`. Strict runs as `askew augment`, which stops at a question's first
valid edit. Each is a whole command from an empty cache. Strict is stopped after SECONDS (150), which gives a bound.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FAMILIES = "form,manner,case,spelling,typo,option-order"


def seconds(arguments, cache, limit=None, **environment):
    """How long the command ran, and whether it finished."""
    command = [sys.executable, "-m", "askew", *map(str, arguments)]
    started = time.perf_counter()
    try:
        environment = os.environ | {"ASKEW_CACHE": str(cache)} | environment
        subprocess.run(command, env=environment, timeout=limit, check=True, stdout=subprocess.DEVNULL)
    except subprocess.TimeoutExpired:
        return limit, False
    return time.perf_counter() - started, True


def main(shared, released, count=1000, limit=150):
    questions = json.loads(Path(shared, "visdial/val.json").read_text())["data"]["questions"]
    distinct = list(dict.fromkeys(questions))[: int(count)]
    with tempfile.TemporaryDirectory() as name:
        folder, data = Path(name), Path(name, "questions.jsonl")
        rows = ({"image_id": at, "question": question, "answer": "yes"} for at, question in enumerate(distinct))
        data.write_text("".join(json.dumps(row) + "\n" for row in rows))
        suite, _ = seconds(["reword", data, "--families", FAMILIES, "--out", folder / "suite.jsonl"], folder / "a")
        augment = ["augment", data, "--out", folder / "copy.jsonl"]
        strict, finished = seconds(augment, folder / "b", float(limit), PYTHONPATH=str(Path(released).resolve()))
    over, under = ("", "") if finished else ("over ", "under ")
    print(f"{len(distinct):,} distinct questions: suite {suite:.1f} s, strict {over}{strict:.1f} s")
    print(f"ratio: {under}{suite / strict:.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
