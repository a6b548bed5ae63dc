"""How many right and wrong replies get the right verdict, by the default judge and by the rule. Unsure is a miss.

    python benchmarks/judge_accuracy.py [FILE.jsonl ...] [--held-out] [--show]

Without a file it reads judge_replies.txt. A JSON line has `question`, `references`, `reply` and `agrees`.
"""

import argparse
import json
from pathlib import Path
from random import Random

from askew.grading.grades import Case
from askew.grading.judges import load_judge


def read_text(path: Path) -> list[tuple[Case, bool | None]]:
    found = []
    for line in path.read_text("utf-8").splitlines():
        mark, _, text = line.replace("\\n", "\n").partition(" ")
        if mark == "Q":
            question, _, reference = text.rpartition(" => ")
        elif mark in ("+", "-"):
            found.append((Case(question, text, (reference,)), mark == "+"))
    return found


def read_lines(path: Path) -> list[tuple[Case, bool | None]]:
    rows = [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
    return [(Case(row["question"], row["reply"], tuple(row["references"])), row["agrees"]) for row in rows]


def held_out(rows: list[tuple[Case, bool | None]]) -> list[tuple[Case, bool | None]]:
    """The third of the questions that was set aside while the judge was made."""
    questions = sorted({case.question for case, _ in rows})
    Random(12).shuffle(questions)
    kept = set(questions[: len(questions) // 3])
    return [row for row in rows if row[0].question in kept]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="*", default=[Path(__file__).with_name("judge_replies.txt")])
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--show", action="store_true", help="Print the default judge's mistakes.")
    options = parser.parse_args()
    for path in options.files:
        rows = read_text(path) if path.suffix == ".txt" else read_lines(path)
        rows = held_out(rows) if options.held_out else rows
        for name in ("rule", "default"):
            graded = list(zip(rows, load_judge(name).grade([case for case, _ in rows]), strict=True))
            shares = []
            for label, kind in ((True, "right"), (False, "wrong"), (None, "unsure")):
                if hits := [grade.agrees is label for (_, agrees), grade in graded if agrees is label]:
                    shares.append(f"{sum(hits)} of {len(hits)} {kind} ({sum(hits) / len(hits):.1%})")
            print(f"{path.name}, {name}: {', '.join(shares)}")
        for (case, agrees), grade in graded:
            if options.show and grade.agrees is not agrees:
                print(f"  {agrees}: {tuple(case)} {grade.reason}")


if __name__ == "__main__":
    main()
