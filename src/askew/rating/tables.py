"""A study's results in words and rows."""

from typing import Any

from askew.report.tables import Table, figure, percent, with_interval

_TASKS = {
    "meaning": "Same meaning, without the photo (1 to 4)",
    "meaning_with_photo": "Same meaning, with the photo (1 to 4)",
    "grammar": "Grammaticality (1 to 5)",
}


def headline(found: dict[str, Any]) -> str:
    ratings, spoilt = found["ratings"], found["ratings"]["after_seeing_the_photo"]
    left_out = f" Left out: {spoilt:,} given without a photo after seeing it." if spoilt else ""
    counted = f"{ratings['counted']:,} of the {ratings['wanted']:,} wanted, on {found['items']:,} edits"
    return f"Ratings that count: {counted}.{left_out}"


def _mean(label: str, of: dict[str, Any]) -> list[str]:
    return [label, f"{of['items']:,}", with_interval(of["mean"], of["interval"], 1, ".2f")]


def tables(found: dict[str, Any]) -> list[Table]:
    runs = [
        [
            r["name"],
            percent(r["flip_rate"]),
            with_interval(r["real"]["mean"], r["real"]["interval"]),
            percent(r["corrected_flip_rate"]),
        ]
        for r in found["runs"]
    ]
    check = [
        [f"{found['check']['items']:,}", *(percent(found["check"][n]) for n in ("agreement", "precision", "recall"))]
    ]
    verdicts = [
        Table(
            "The flip rate, corrected by the raters", ["Run", "Flipped", "Real, % of rated flips", "Corrected"], runs
        ),
        Table("The automatic check against the raters", ["Edits", "Agreement", "Precision", "Recall"], check),
    ]
    return verdicts if found["review"] else [*_study(found), *verdicts]


def _study(found: dict[str, Any]) -> list[Table]:
    alpha = {kind: figure(value, 1, ".2f") for kind, value in found["alpha"].items()}
    means = [[*_mean(label, found["means"][kind]), alpha[kind]] for kind, label in _TASKS.items()]
    labels = [
        [name.capitalize(), percent(of["average"]), percent(of["majority"])] for name, of in found["label"].items()
    ]
    failed = [[name, f"{r['missed']} of {r['controls']}"] for name, r in found["raters"].items() if r["failed"]]
    fate = "counted all the same" if found["failed_raters_count"] else "left out"
    return [
        Table("Ratings", ["", "Edits", "Mean", "Krippendorff's α"], means, "In brackets: 95% intervals over dialogs."),
        Table(
            "Grammaticality by kind of edit",
            ["", "Edits", "Mean"],
            [_mean(*pair) for pair in found["grammar_by_kind"].items()],
        ),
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
