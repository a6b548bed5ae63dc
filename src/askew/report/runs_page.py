"""The page that compares several runs, each with the first."""

from collections.abc import Sequence
from dataclasses import replace

from askew.analysis.changes import broke, mended
from askew.analysis.compare import Comparison, compare, sentence
from askew.analysis.intervals import Estimate
from askew.analysis.paired import Difference
from askew.analysis.results import Result
from askew.report import audits, comparison, plots, versus
from askew.report.comparison import Row
from askew.report.contents import Page
from askew.report.examples import Example, Versus, by_outcome
from askew.report.run_page import flip_curves
from askew.report.tables import counted


def page_of_runs(results: Sequence[Result], *, folders: bool = True) -> Page:
    """Runs of one model are told apart by their `folders`, or else by numbers."""
    if len({(result.name, result.method) for result in results}) < len(results):
        for result, place in zip(results, _places(results, folders), strict=True):
            result.name = f"{result.name} ({place})"
    rows = [Row(result.method, result) for result in results]
    several_methods = len({row.attack for row in rows}) > 1
    labelled = {f"{row.result.name}, {row.attack}" if several_methods else row.result.name: row.result for row in rows}
    (first_label, first), *others = labelled.items()

    page = Page(f"{len(results)} runs", f"Each run is compared with {first_label}.", about="comparison")
    page.examples_title = "What newly broke, and what was mended"
    found: list[Example] = []
    lines: list[versus.Line] = []
    for row, (label, result) in zip(rows[1:], others, strict=True):
        both = Comparison(first, result)
        changed = {"newly broke": broke(both), "mended": mended(both)}
        found += [
            Example(one.second, result, outcome, label, versus=Versus(first, first_label, one))
            for outcome, rounds in changed.items()
            for one in rounds
        ]
        lines += [] if both.other_verdicts else versus.lines(both, row)
        if len(others) == 1:
            page.headline = both.verdict(first_label, label)
        else:
            page.findings.append(both.verdict(first_label, label))
        if both.deciding:
            worse, better = map(len, changed.values())
            page.findings.append(f"In {label}, {counted(worse, 'round')} newly broke and {better:,} got mended.")
            page.findings += _sentences(both, first_label, label) if len(others) == 1 else []
        if both.other_rewordings and not both.other_verdicts:
            page.cautions.append(
                f"{label}: the verdict and what broke go only by the questions as asked, since {both.other_rewordings}."
            )
    page.examples = by_outcome(found)

    overview = [replace(audits.audit(rows), title="The audits"), replace(comparison.flips(rows), title="The runs")]
    paired = replace(versus.table(lines, rows), title="Each against the first")
    page.tables = [table for table in (paired, *overview) if table.rows]
    page.plots = [*accuracy_plot("Accuracy", labelled), *audits.family_plot("Flips by family", labelled)]
    page.plots += flip_curves(labelled)
    return with_cautions(page, labelled)


def _places(results: Sequence[Result], folders: bool) -> list[str]:
    paths = [result.run.path for result in results]
    choices = ([path.resolve().name for path in paths], list(map(str, paths))) if folders else ()
    numbers = [f"run {number}" for number in range(1, len(paths) + 1)]
    return next(names for names in (*choices, numbers) if len(set(names)) == len(paths))


def _sentences(both: Comparison, first: str, second: str) -> list[str]:
    """On the figures that the verdict is not about."""
    figures: dict[str, Difference] = {name: both.figures[name] for name in ("r@1", "held") if name in both.figures}
    if both.first.is_attack and both.second.is_attack:
        paper = compare(both.first, both.second)
        if (kind := "valid" if "valid" in paper else "any") in paper:
            figures = {name: found for name, found in figures.items() if name != "held"} | {kind: paper[kind]}
    return [sentence(name, found, first, second) for name, found in figures.items() if name != both.deciding]


def accuracy_plot(title: str, results: dict[str, Result]) -> list[plots.Plot]:
    if all(result.is_audit for result in results.values()):
        return audits.accuracy_plot(title, results)
    rows = {
        label: [
            comparison.right(result, "before"),
            comparison.right(result, "after") if result.is_attack else Estimate(None, None, 0),
        ]
        for label, result in results.items()
        if result.with_reference
    }
    return [plots.dots(title, rows, ["before", "after"])] if rows else []


def with_cautions(page: Page, results: dict[str, Result]) -> Page:
    for label, result in results.items():
        if (done := len(result.records)) < result.info.rounds:
            page.cautions.append(f"{label}: only {done:,} of {result.info.rounds:,} rounds are done without error.")
        page.cautions += [f"{label}: {warning}" for warning in result.info.warnings.values()]
        if count := sum(result.rejected.values()):
            page.cautions.append(f"{label}: no figure counts the {counted(count, 'rewording')} that a review rejected.")
    return page
