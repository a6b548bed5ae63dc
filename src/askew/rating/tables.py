"""A study's results in words and rows."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from askew.rating.participants import Standing
from askew.report.tables import BRACKETS, Table, figure, percent, with_interval

_TASKS = {
    "meaning": "Same meaning, without the photo (1 to 4)",
    "meaning_with_photo": "Same meaning, with the photo (1 to 4)",
    "grammar": "Grammaticality (1 to 5)",
}
_LEFT_OUT = {
    "after_seeing_the_photo": "given without a photo after seeing it",
    "failed": "by raters who failed the controls",
    "unfinished": "by participants who have not finished",
    "spare": "beyond a task's number",
}


def headline(found: dict[str, Any]) -> str:
    ratings, counts = found["ratings"], found["ratings"] | found["left_out"]
    left_out = "; ".join(f"{counts[name]:,} {why}" for name, why in _LEFT_OUT.items() if counts[name])
    counted = f"{ratings['counted']:,} of the {ratings['wanted']:,} wanted, on {found['items']:,} edits"
    return f"Ratings that count: {counted}." + (f" Left out: {left_out}." if left_out else "")


def _mean(label: str, of: dict[str, Any]) -> list[str]:
    return [label, f"{of['items']:,}", with_interval(of["mean"], of["interval"], 1, ".2f")]


def _corrected(of: dict[str, Any]) -> list[str]:
    real = with_interval(of["real"]["mean"], of["real"]["interval"])
    return [percent(of["flip_rate"]), real, percent(of["corrected_flip_rate"])]


def tables(found: dict[str, Any]) -> list[Table]:
    columns, runs, check = ["Flipped", "Real, % of rated flips", "Corrected"], found["runs"], found["check"]
    rows = [[run["name"], *_corrected(run)] for run in runs]
    listed = [] if found["review"] else _study(found)
    listed.append(Table("The flip rate, corrected by the raters", ["Run", *columns], rows))
    if found["families"]:
        rows = [
            [run["name"], name, f"{of['real']['items']:,}", *_corrected(of)]
            for run in runs
            for name, of in run.get("families", {}).items()
        ]
        note = "A run's rate is of its right answers. A family's is of its rewordings of them."
        listed.append(Table("Flip rates by family, corrected", ["Run", "Family", "Rated", *columns], rows, note, 2))
    if check["items"] or not found["families"]:
        rows = [[f"{check['items']:,}", *(percent(check[name]) for name in ("agreement", "precision", "recall"))]]
        header = ["Edits", "Agreement", "Precision", "Recall"]
        listed.append(Table("The automatic check against the raters", header, rows))
    return listed


def _by_group(found: dict[str, Any]) -> list[Table]:
    """An audit's flips by family, and an attack's by kind of edit."""
    families = [
        [
            name,
            f"{of['items']:,}",
            *(figure(of["means"][kind]["mean"], 1, ".2f") for kind in _TASKS),
            with_interval(of["valid"]["mean"], of["valid"]["interval"]),
        ]
        for name, of in found["families"].items()
    ]
    header = ["Family", "Edits", "Meaning", "With the photo", "Grammar", "Valid, %"]
    listed = [Table("Ratings by family", header, families)] if families else []
    if sum(of["items"] for of in found["families"].values()) < found["items"]:
        kinds = [_mean(*pair) for pair in found["grammar_by_kind"].items()]
        listed.append(Table("Grammaticality by kind of edit", ["", "Edits", "Mean"], kinds))
    return listed


def _study(found: dict[str, Any]) -> list[Table]:
    alpha = {kind: figure(value, 1, ".2f") for kind, value in found["alpha"].items()}
    means = [[*_mean(label, found["means"][kind]), alpha[kind]] for kind, label in _TASKS.items()]
    labels = [
        [name.capitalize(), percent(of["average"]), percent(of["majority"])] for name, of in found["label"].items()
    ]
    failed = [[name, f"{r['missed']} of {r['controls']}"] for name, r in found["raters"].items() if r["failed"]]
    fate = "counted all the same" if found["failed_raters_count"] else "left out"
    return [
        Table("Ratings", ["", "Edits", "Mean", "Krippendorff's α"], means, BRACKETS),
        *_by_group(found),
        Table(
            "Is the first answer still right?",
            ["", "By average", "By majority"],
            labels,
            f"Krippendorff's α: {alpha['label']}.",
        ),
        Table(
            "Raters who failed the controls",
            ["Rater", "Controls missed"],
            failed,
            f"{len(failed):,} of {len(found['raters']):,} raters. Their ratings are {fate}.",
        ),
    ]


def participants_table(found: Sequence[Standing]) -> Table:
    rows = [
        [row.id, row.status, f"{row.tasks_done}/{row.tasks}", f"{row.missed}/{row.controls}", _minutes(row.seconds)]
        if row.tasks
        else [row.id, row.status, "", "", ""]
        for row in found
    ]
    counts = ", ".join(f"{count:,} {status}" for status, count in Counter(row.status for row in found).items())
    note = f"{counts}. Missed: of the controls. The time runs from consent to the last rating."
    return Table("Participants", ["Id", "Status", "Tasks", "Missed", "Min:s"], rows, note, labels=2)


def _minutes(seconds: int | None) -> str:
    return "" if seconds is None else f"{seconds // 60}:{seconds % 60:02}"
