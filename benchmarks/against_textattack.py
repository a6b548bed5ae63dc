"""The strict recipe against TextAttack's BERT-Attack, on the reference ranker, one after the other.

python benchmarks/against_textattack.py run ../shared PYTHON_WITH_TEXTATTACK OUT [ROUNDS]
python benchmarks/against_textattack.py count OUT

`run` times both from a cold cache, loading aside, and writes OUT/blind.tsv: both tools' edits, shuffled. Read
them, put the number of each valid one in OUT/valid.txt, and `count` says whose they were.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import askew


def flips(out):
    """By tool, and then by round that both attacked: queries, the question, and the edit that flipped it or None."""
    run = askew.Run(out / "strict")
    dialogs = run.dialogs()
    ours = {}
    for record in run.records():
        if record.attacked:
            before, after = dialogs[record.image_id].rewording(record).sentences
            ours[record.key] = record.queries.total, before, after if record.outcome == "success" else None
    theirs = {}
    for line in map(json.loads, (out / "textattack.jsonl").read_text().splitlines()):
        key = line["image_id"], line["round_id"]
        if key in ours and line["outcome"] in ("SuccessfulAttackResult", "FailedAttackResult"):
            theirs[key] = line["queries"], ours[key][1], line["adversarial"] if "Succ" in line["outcome"] else None
    return {"strict": {key: ours[key] for key in theirs}, "TextAttack": theirs}


def blind_order(found):
    edits = sorted({(before, after) for rounds in found.values() for _, before, after in rounds.values() if after})
    return random.Random(0).sample(edits, len(edits))


def run(shared, python, out, rounds="500"):
    shared, out = Path(shared).resolve(), Path(out)
    out.mkdir(parents=True)
    data, peer = shared / "visdial/val.json", shared / "reference/textattack_peer.py"
    subprocess.run([python, "-B", peer, data, out / "textattack.jsonl", rounds], check=True)
    with tempfile.TemporaryDirectory() as os.environ["ASKEW_CACHE"]:
        model = f"{shared}/reference/ranker.py:score"
        ours = askew.attack(askew.load(data), model, out=out / "strict", limit=int(rounds)).summary["seconds"]["run"]

    found = flips(out)
    lines = [json.loads(line) for line in (out / "textattack.jsonl").read_text().splitlines()]
    # Against askew: its time is for every round, and TextAttack's only for those that both attacked.
    theirs = sum(line["seconds"] for line in lines if (line["image_id"], line["round_id"]) in found["strict"])
    print(f"{len(found['strict'])} rounds; strict {ours:.0f} s, TextAttack {theirs:.0f} s, ratio {ours / theirs:.2f}")
    rows = (f"{number}\t{before}\t{after}\n" for number, (before, after) in enumerate(blind_order(found)))
    (out / "blind.tsv").write_text("".join(rows))


def count(out):
    found = flips(Path(out))
    edits = blind_order(found)
    valid = {edits[int(number)] for number in (Path(out) / "valid.txt").read_text().split()}
    for tool, rounds in found.items():
        flipped = [(before, after) for _, before, after in rounds.values() if after]
        queries = sum(queries for queries, _, _ in rounds.values())
        print(f"{tool}: {len(flipped)} flips, {sum(edit in valid for edit in flipped)} valid, {queries} queries")


if __name__ == "__main__":
    {"run": run, "count": count}[sys.argv[1]](*sys.argv[2:])
