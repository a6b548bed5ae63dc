"""BERT-Attack in askew and in TextAttack, with the same settings, on the reference ranker, one after the other.

python benchmarks/textattack_speed.py ../shared PYTHON_WITH_TEXTATTACK [ROUNDS]

askew runs twice, each time in a new process and a new folder: from an empty cache, and then with the substitutes
and similarities that the first run left there. The model's scores are never cached. Loading is left out on both
sides; askew's time includes writing its summary and report, and judging whether each flip is harmful.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import askew
from askew.english import wordnet
from askew.pretrained.entailment import load_entailment

# The peer has 48 candidates, MiniLM at 0.5, no tagger and no limit on the share of words changed.
PEERS_SETTINGS = {"candidates": 48, "similarity": 0.5, "part_of_speech": "off", "max_changed": 1, "validity": False}


def attack(shared, rounds, out):
    dialogs, model = askew.load(shared / "visdial/val.json"), askew.load_model(f"{shared}/reference/ranker.py:score")
    load_entailment("auto"), wordnet.senses("dog")  # the judge would load these in the middle of the run
    started = time.perf_counter() - model.load_seconds
    run = askew.attack(
        dialogs, model, out=out, recipe="bert-attack", limit=rounds, tuning=askew.Tuning(**PEERS_SETTINGS)
    )
    return time.perf_counter() - started - run.summary["seconds"]["load"]


def main(shared, python, rounds="500"):
    shared = Path(shared).resolve()
    with tempfile.TemporaryDirectory() as name:
        folder, seconds = Path(name), {}
        peer = [python, "-B", shared / "reference/textattack_peer.py", shared / "visdial/val.json"]
        subprocess.run([*peer, folder / "peer.jsonl", rounds], check=True, capture_output=True)
        os.environ["ASKEW_CACHE"] = str(folder / "cache")
        for cache in ("cold", "cached"):
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                seconds[cache] = process.submit(attack, shared, int(rounds), folder / cache).result()
        theirs = [json.loads(line) for line in (folder / "peer.jsonl").read_text().splitlines()]
        ours = {record.key: record for record in askew.Run(folder / "cold").records() if record.attacked}

    total = sum(line["seconds"] for line in theirs)
    finished = sum(line["seconds"] for line in theirs if line["outcome"] != "Timeout")
    print(f"TextAttack: {total:.0f} s, or {finished:.0f} s without the rounds that it gave up after 20 s")
    for cache, taken in seconds.items():
        print(f"askew, {cache}: {taken:.1f} s; {total / taken:.1f} times faster, or {finished / taken:.1f} times")
    ended = [line for line in theirs if line["outcome"] in ("SuccessfulAttackResult", "FailedAttackResult")]
    both = [(line, ours[key]) for line in ended if (key := (line["image_id"], line["round_id"])) in ours]
    flips = sum("Success" in line["outcome"] for line, _ in both), sum(r.outcome == "success" for _, r in both)
    queries = sum(line["queries"] for line, _ in both), sum(record.queries.total for _, record in both)
    print(
        f"On the {len(both)} rounds that both attacked: {flips[1]} flips to its {flips[0]} ({flips[1] / flips[0]:.1%})"
    )
    print(f"and {queries[1]} queries to its {queries[0]}")


if __name__ == "__main__":
    main(*sys.argv[1:])
