"""A summary in words and rows, for the terminal and the page alike."""

from dataclasses import replace
from typing import Any

from askew.report import audit
from askew.report.tables import (
    BRACKETS,
    NAMES,
    NOT_AVAILABLE,
    PARTS,
    Table,
    count_cell,
    counted,
    figure,
    percent,
    share_cell,
    with_interval,
)

FLIPS = {
    "any": "Flipped",
    "valid": "Flipped by a valid edit",
    "valid_harmful": "Flipped harmfully by a valid edit",
    "harmful": "Flipped harmfully",
}
BENCHMARK = {
    "vqa_accuracy": "VQA accuracy",
    "choice_accuracy": "Multiple-choice accuracy",
    "accuracy": "POPE accuracy",
    "precision": "POPE precision",
    "recall": "POPE recall",
    "f1": "POPE F1",
    "yes_share": "POPE share of yes",
}
_DOUBTS = {"refused": "refused", "empty": "empty", "cut off": "cut off", "cannot tell": "unclear to the judge"}


def is_audit(summary: dict[str, Any]) -> bool:
    return "families" in summary


def headline(summary: dict[str, Any]) -> str:
    """An attack's begins with accuracy: a model that ignores the question never flips."""
    if is_audit(summary):
        return audit.headline(summary)
    rounds, accuracy = summary["rounds"], summary["accuracy"]
    if summary["answers"] == "consistent":
        flips = summary.get("flips", {}).get("any")
        found = f"A rewording changed {count_cell(flips)} of the model's own answers. " if flips else ""
        return found + "This run has no reference answers, so it says nothing about accuracy."
    if not accuracy["of"]:
        return f"Accuracy is n/a: none of the {rounds['finished']:,} rounds could be held against a true answer."
    right = f"The model is right on {percent(accuracy['rate'])} of {counted(accuracy['of'], 'round')}"
    if "after" not in summary or not rounds["measured"]:
        return f"{right}."
    flips, valid = summary["flips"]["any"], summary["flips"]["valid"]
    none = summary["outcomes"]["no_candidates"]
    untried = f" For {none:,} it had no rewording to try." if none else ""
    of_those = f", {valid['count']:,} of them by a valid edit" if valid and valid["count"] < flips["count"] else ""
    # The figure after the attack leaves out the replies that have no verdict, so it cannot stand beside one with them.
    comparable = rounds["measured"] == accuracy["of"]
    attack = f", and on {percent(summary['after']['r@1'])} after the attack, which" if comparable else ". The attack"
    return f"{right}{attack} flipped {count_cell(flips)} right answers{of_those}.{untried}"


def findings(summary: dict[str, Any]) -> list[str]:
    """The sentences that follow the headline."""
    found = list(audit.findings(summary)) if is_audit(summary) else []
    if doubts := [f"{count:,} {_DOUBTS.get(name, name)}" for name, count in summary["doubts"]["as_asked"].items()]:
        counting = "" if summary["answers"] == "consistent" else " They count as not right."
        found.append(f"Some replies to the questions as asked have no verdict: {', '.join(sorted(doubts))}.{counting}")
    if "after" in summary and (count := summary["holding"]["unanswered"]):
        found.append(f"Besides the flips, a rewording left {counted(count, audit.answers(summary))} with no answer.")
    for name, value in list(summary["benchmark"].items())[:1]:  # a table has the others
        label = BENCHMARK.get(name, name)
        found.append(f"{label}, by the benchmark's own rules, is {percent(value)} on the questions as asked.")
    return found


def stopped(reason: str) -> str:
    return f"The run stopped early: {reason}."


def cautions(summary: dict[str, Any]) -> list[str]:
    rounds, errors = summary["rounds"], summary["outcomes"]["error"]
    found = list(summary["warnings"])
    if summary["stopped"]:
        found.append(stopped(summary["stopped"]["reason"]))
    if rounds["finished"] < rounds["selected"]:
        found.append(
            f"Only {rounds['finished']:,} of {rounds['selected']:,} rounds are done; the same command resumes."
        )
    if errors:
        found.append(
            f"Rounds that ended in an error: {errors:,}. No figure counts them; the same command retries them."
        )
    return found


def tables(summary: dict[str, Any]) -> list[Table]:
    """Those that every kind of run may have, and an attack's."""
    measures = summary["answers"] == "ranked" or (summary["answers"] == "free" and not is_audit(summary))
    found = [_metrics(summary)] if measures else []
    if "after" in summary:
        found.append(_flips(summary))
    if own := summary["benchmark"]:
        rows = [[BENCHMARK.get(name, name), figure(value)] for name, value in own.items()]
        note = "For the questions as asked, by the benchmark's rules in place of the judge's."
        found.append(Table("The benchmark's own figures", ["Figure", "%"], rows, note))
    if summary["categories"]:
        found.append(_categories(summary))
    if "control" in summary:
        labels = {"differed": "Another answer at least once", "flipped": "Counted as a flip"}
        rows = [_rate_row(label, summary["control"][name]) for name, label in labels.items()]
        note = "The unedited question, asked as often as rewordings were tried, and confirmed in the same way."
        found.append(Table("With no edit at all", ["", "Rounds", "%"], rows, note))
    if "history" in summary:
        found += _history(summary["history"])[summary["answers"] != "ranked" :]
    if "after" in summary:
        found.append(_search(summary))
    servers = {"server": "Model", "judge_server": "Judge"}
    if rows := [
        [label, *(f"{n:,}" for n in summary[part].values())] for part, label in servers.items() if part in summary
    ]:
        found.append(Table("Sent to servers", ["", "Requests", "Prompt tokens", "Completion tokens"], rows))
    return [replace(table, title=f"{table.title} (blind)") for table in found] if summary.get("blind") else found


def _rate_row(label: str, rate: dict[str, Any]) -> list[str]:
    return [label, count_cell(rate), share_cell(rate)]


def _categories(summary: dict[str, Any]) -> Table:
    rows = []
    for name, found in summary["categories"].items():
        held = found["holding"] and found["holding"]["held"]
        worst = share_cell(found["worst"]) if is_audit(summary) else NOT_AVAILABLE
        rows.append(
            [name, f"{found['rounds']:,}", share_cell(found["accuracy"]), worst, count_cell(held), share_cell(held)]
        )
    header = ["Category", "Rounds", "Right as asked, %", "In the worst wording, %", "Held", "Held, %"]
    return Table("By category", header, rows, BRACKETS, quotes=True).applicable()


def _metrics(summary: dict[str, Any]) -> Table:
    parts = [part for part in ("before", "after", "change") if part in summary]
    rows = []
    for name, label in NAMES.items() if summary["answers"] == "ranked" else [("r@1", "Right")]:
        scale = 1 if name == "mean_rank" else 100
        row = [f"{label} (n = {summary['rounds']['with_relevance']:,})" if name == "ndcg" else label]
        for part in parts:
            form = "+.1f" if part == "change" else ".1f"
            row.append(with_interval(summary[part][name], summary["intervals"][part][name], scale, form))
        rows.append(row + ([figure(summary["relative_change"][name], form="+.1f")] if parts[1:] else []))
    header = ["Metric", "Before", "After", "Change", "Relative, %"] if parts[1:] else ["Metric", "Value"]
    title, note = "Accuracy", BRACKETS
    if summary["answers"] == "free":
        unsure = summary["rounds"]["finished"] - summary["rounds"]["measured"] - summary["outcomes"]["error"]
        title = "Accuracy of written answers"
        if unsure:  # or a model that refuses would seem to be right more often
            rows[0][0] = "Right, of the rounds with a verdict"
            rows.insert(0, ["Right, of all rounds", share_cell(summary["accuracy"]), *[""] * (len(header) - 2)])
            note += f" Rounds with no verdict: {unsure:,}."
    return Table(title, header, rows, note)


def _flips(summary: dict[str, Any]) -> Table:
    flips, rows = summary["flips"], []
    for name in ("any", "valid", "valid_harmful") if flips["valid"] else ("any", "harmful"):
        rate = flips[name]
        split = [f"{count:,}" for count in (rate["by_vocabulary"] or {}).values()]
        rows.append(_rate_row(FLIPS[name], rate) + split)
    header = ["", "Rounds", "%", *(["Substitute known", "Unknown"] if flips["any"]["by_vocabulary"] else [])]
    note = 'A flip is harmful if the new answer says something else: "yes" to "yeah" is not.'
    valid = "An edit is valid if an automatic check finds the meaning the same and the grammar no worse. "
    return Table(
        "Answers that flipped" if summary["answers"] == "consistent" else "Right answers that flipped",
        header,
        rows,
        valid * bool(flips["valid"]) + note,
    )


def _history(history: dict[str, Any]) -> list[Table]:
    def pair(label: str, values: dict[str, float | None], scale: float) -> list[str]:
        return [label, figure(values["before"], scale, ".2f"), figure(values["after"], scale, ".2f")]

    fell = history["probability_fell"]
    certainty = [
        pair("Perplexity", history["perplexity"], 1),
        pair("Perplexity where the top answer held", history["perplexity_where_top_held"], 1),
        pair("Mean probability, %", history["mean_probability"], 100),
    ]
    note = f"Its probability fell in {fell['count']:,} of {fell['of']:,} rounds ({percent(fell['rate'])})."
    edited = [[PARTS[part], figure(of["share"]), figure(of["per_word"])] for part, of in history["edited"].items()]
    return [
        Table("Certainty about the true answer", ["", "Before", "After"], certainty, note),
        Table("Part of the history edited", ["", "Share of edits, %", "Per word that could change, %"], edited),
    ]


def _search(summary: dict[str, Any]) -> Table:
    moves, labels = summary["transitions"], ("Right to wrong", "Wrong to right", "Answer changed")
    rows = [
        *([f"Outcome: {name.replace('_', ' ')}", f"{n:,}"] for name, n in summary["outcomes"].items() if n),
        *([label, f"{n:,}"] for label, n in zip(labels, moves.values(), strict=True)),
        ["Queries an attacked round", figure(summary["queries"]["total"], 1)],
        ["Words changed in a flip, %", figure(summary["changed_share"])],
        ["Similarity of a flip", figure(summary["similarity"], 1, ".2f")],
        *(
            [f"Candidates refused: {name}", f"{counts['refused']:,} of {counts['seen']:,}"]
            for name, counts in summary["constraints"].items()
        ),
    ]
    return Table("The search", ["", "Value"], rows)
