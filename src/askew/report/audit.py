"""An audit's summary in words, rows and a plot, for the terminal and the page alike."""

from collections.abc import Iterator
from typing import Any

from askew.analysis.intervals import Estimate
from askew.report import plots
from askew.report.tables import BRACKETS, Table, count_cell, counted, figure, percent, share_cell, with_interval

FAMILIES = {
    "form": "another form of sentence",
    "manner": "a greeting, please or thanks",
    "case": "capitals and question marks",
    "spelling": "another correct spelling",
    "typo": "one slip of the keyboard",
    "synonym": "one word for another",
    "option-order": "the choices in another order",
    "own": "your own rewordings",
    "written": "rewritten by a model",
}
WORST_RULES = 6


def answers(summary: dict[str, Any]) -> str:
    """What an audit can flip. Without references, no answer is known to be right."""
    return "answer" if summary["answers"] == "consistent" else "right answer"


def headline(summary: dict[str, Any]) -> str:
    held, noun = summary["holding"]["held"], answers(summary)
    if not held["of"]:
        return f"There is no {noun} with a rewording, so this audit cannot say how many hold."
    wordings = f"{summary['rewordings']['per_answer']:.1f}".removesuffix(".0")
    return (
        f"{held['count']:,} of {counted(held['of'], noun)} ({percent(held['rate'])}) held in every wording. "
        f"On average, each was asked in {wordings} other {'way' if wordings == '1' else 'ways'}."
    )


def findings(summary: dict[str, Any]) -> Iterator[str]:
    holding, noun = summary["holding"], answers(summary)
    fates = {
        "flipped": f"flipped: a rewording got {'a wrong' if noun == 'right answer' else 'another'} answer",
        "unanswered": "got a refusal, an empty reply or one that was cut off",
        "unsure": "got a reply that the judge was unsure of",
        "noise": "changed once, but not when asked again",
    }
    if lost := [f"{holding[name]:,} {text}" for name, text in fates.items() if holding[name]]:
        yield f"Of those that did not hold, {'; '.join(lost)}."
    if wordings := summary["wordings"]:
        asked = summary["accuracy"]
        yield (
            f"Of {counted(asked['of'], 'question')}, the model gets {percent(asked['rate'])} right as asked, "
            f"{percent(wordings['average']['rate'])} on average over the wordings, and "
            f"{percent(wordings['worst']['rate'])} in each question's worst wording."
        )
    else:
        yield "This run has no reference answers, so it says nothing about accuracy."
    if floor := summary.get("control"):
        yield (
            f"The noise floor: asked again with no rewording at all, {count_cell(floor['differed'])} {noun}s changed "
            f"at least once, and {floor['flipped']['count']:,} ({percent(floor['flipped']['rate'])}) would have "
            "counted as flipped."
        )
    if count := summary["rewordings"]["not_reworded"]:
        yield f"The share that held leaves out {counted(count, noun)} whose question has no rewording."


def shares(summary: dict[str, Any]) -> dict[str, dict[str, Any]]:
    found = {f"{answers(summary).capitalize()}s that held": summary["holding"]["held"]}
    if wordings := summary["wordings"]:
        found["Right as asked"] = summary["accuracy"]
        found["Right on average"] = wordings["average"]
        found["Right in the worst wording"] = wordings["worst"]
    return found


def main_table(summary: dict[str, Any]) -> Table:
    rows = [
        [label, count_cell(share if "count" in share else None), share_cell(share)]
        for label, share in shares(summary).items()
    ]
    return Table("The main figures", ["Figure", "Rounds", "%"], rows, BRACKETS)


def _by_flips(families: dict[str, Any]) -> list[tuple[str, Any]]:
    return sorted(families.items(), key=lambda item: (-(item[1]["rate"] or 0), item[0]))


def _flips(found: dict[str, Any]) -> list[str]:
    return [f"{found['flipped']:,} of {found['asked']:,}", share_cell(found)]


def _note(summary: dict[str, Any]) -> str:
    return f"Of the rewordings of {answers(summary)}s, the share that flipped the answer."


def family_plot(summary: dict[str, Any]) -> list[plots.Plot]:
    rows = {
        f"{name} ({found['flipped']:,} of {found['asked']:,})": [Estimate(found["rate"], found["interval"], 0)]
        for name, found in _by_flips(summary["families"])
        if found["asked"]
    }
    return [plots.dots("Flips by family of rewording", rows, note=_note(summary))] if rows else []


def family_table(summary: dict[str, Any], *, brief: bool = False) -> Table:
    families = _by_flips(summary["families"])
    header = ["Family", "What it changes", "Flips", "Flips, %"]
    rows = [[name, FAMILIES.get(name, ""), *_flips(found)] for name, found in families]
    note = _note(summary)
    for part, title in {"unanswered": "No answer", "unsure": "Judge unsure", "noise": "Noise"}.items():
        if any(found[part] for _, found in families):
            header.append(title)
            rows = [[*row, f"{found[part]:,}"] for row, (_, found) in zip(rows, families, strict=True)]
    if not brief and any(found["mended"]["of"] for _, found in families):
        header.append("Wrong to right")
        rows = [[*row, count_cell(found["mended"])] for row, (_, found) in zip(rows, families, strict=True)]
        note += ' "Wrong to right" is of the rewordings of wrong answers.'
    return Table("By family", header, rows, f"{note} {BRACKETS}", labels=2)


def _rules(summary: dict[str, Any]) -> list[tuple[str, str, Any]]:
    families = _by_flips(summary["families"])
    return [(family, *rule) for family, found in families for rule in _by_flips(found.get("rules", {}))]


def rule_table(summary: dict[str, Any]) -> Table:
    rows = [[family, rule, *_flips(found)] for family, rule, found in _rules(summary) if found["asked"]]
    note = f"A rule is one way in which a family rewords. {_note(summary)} {BRACKETS}"
    return Table("By rule", ["Family", "Rule", "Flips", "Flips, %"], rows, note, labels=2)


def worst_rules(summary: dict[str, Any]) -> Table:
    """By the lower end of the interval, so that one flip in one try does not lead."""
    rules = sorted((rule for rule in _rules(summary) if rule[2]["flipped"]), key=lambda rule: -rule[2]["interval"][0])
    rows = [[f"{family}: {rule}", *_flips(found)] for family, rule, found in rules[:WORST_RULES]]
    note = "A rule is one way in which a family rewords. In brackets: 95% intervals, whose lower ends give the order."
    return Table("The rules that flip most", ["Rule", "Flips", "Flips, %"], rows, note)


def steadiness_table(summary: dict[str, Any]) -> Table:
    """Whether a user who has no references could go by the model's agreement with itself."""
    found, rows, note = summary["steadiness"], [], ""
    if found:
        labels = {"steady": "The same in every wording", "unsteady": "Not the same in every wording"}
        rows = [[label, count_cell(found[name]), share_cell(found[name])] for name, label in labels.items()]
        vote = found["vote"]
        change = with_interval(vote["voted"] - vote["once"], vote["interval"], form="+.1f")
        note = (
            f"Asked once, the model gets {figure(vote['once'])}% of these rounds right. With the answer that most "
            f"wordings get, it would get {figure(vote['voted'])}%, a change of {change} points. {BRACKETS}"
        )
    return Table("Is a steady answer a right one?", ["The answer", "Right as asked", "%"], rows, note)
