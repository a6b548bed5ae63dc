"""The validity check on the labelled rewrites of tools/labelled_rewrites.jsonl, and on labelled word edits.

python benchmarks/rewrites.py ../shared [test|tuning]

The rewrites are model-written and model-labelled. A line with an "index" is about that question of a published set.
Only the tuning part lists its mistakes, so that the other stays unseen.
"""

import json
import sys
from collections import Counter
from pathlib import Path

import askew


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def published_questions(shared):
    def read(name):
        return json.loads((shared / name).read_text())

    return {
        "vizwiz": [row["question"] for row in lines(shared / "questions/vizwiz.jsonl")],
        "vqa": [row["question"] for row in read("benchmarks/vqa_questions.json")["questions"]],
        "aokvqa": [row["question"] for row in read("benchmarks/aokvqa_val.json")],
        "visdial": read("visdial/val_random.json")["data"]["questions"],
    }


def main(shared, part="test"):
    published, cases = published_questions(Path(shared)), []
    for row in lines(Path(__file__).parents[1] / "tools/labelled_rewrites.jsonl"):
        if row["part"] == part:
            original = row.get("original") or published[row["field"]][row["index"]]
            cases += [(original, *case) for case in (dict.fromkeys(row["good"], "good") | row["near_misses"]).items()]
    passed, total = Counter(), Counter()
    for (original, edited, label), verdict in zip(cases, askew.check([case[:2] for case in cases]), strict=True):
        for name in ["good"] if label == "good" else ["near misses", f"near misses: {label}"]:
            total[name] += 1
            passed[name] += verdict.valid
        if part == "tuning" and verdict.valid != (label == "good"):
            print(f"{label}: {original} -> {edited} ({verdict.reason})")
    for name in sorted(total):
        print(f"{name}: {passed[name]} of {total[name]} pass ({passed[name] / total[name]:.0%})")

    edits = lines(Path(shared, "validity/edits.jsonl")) if part == "test" else []
    verdicts = askew.check([(row["original"], row["edited"]) for row in edits])
    for confidence in (0.6, 0.8) if edits else ():
        valid = [r["label"] == "valid" for r, v in zip(edits, verdicts, strict=True) if v.confidence >= confidence]
        print(f"word edits at {confidence}: {len(valid)} pass, of which {sum(valid)} are valid")


if __name__ == "__main__":
    main(*sys.argv[1:])
