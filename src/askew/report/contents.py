"""What the page of a run, or of several, has on it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from askew.analysis.breakdown import flips_by_budget, flips_by_similarity
from askew.analysis.compare import compare, sentence
from askew.analysis.gate import Check
from askew.analysis.results import FLIP_KINDS, Result, mean_of, share
from askew.report import comparison, plots, summary
from askew.report.breakdown import breakdown
from askew.report.comparison import Row
from askew.report.examples import Example, candidates_for_examples, examples, telling
from askew.report.plots import Plot
from askew.report.tables import NAMES, Table, figure, percent

MOST_EXAMPLES, MOST_EXAMPLES_OF_SEVERAL = 20_000, 3000


class Card(NamedTuple):
    label: str
    value: str
    detail: str


@dataclass
class Page:
    title: str
    headline: str
    about: str = ""
    findings: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    checks: Sequence[Check] = ()
    cards: list[Card] = field(default_factory=list)
    plots: list[Plot] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    examples: list[Example] | None = None
    all_examples: int = 0
    examples_title: str = "Flips"
    settings: dict[str, Any] = field(default_factory=dict)
    names_dialogs: list[str] = field(default_factory=list)  # those of the cautions that do

    def figures_only(self) -> "Page":
        """Without a word or a photo from the dialogs, and without the settings, which hold prompts and paths."""
        cautions = [text.partition(":")[0] + "." if text in self.names_dialogs else text for text in self.cautions]
        tables = [table for table in self.tables if not table.quotes]
        return replace(self, cautions=cautions, tables=tables, examples=None, settings={})


def page_of_run(result: Result, figures: dict[str, Any]) -> Page:
    settings, about = result.settings.stored(), [result.method]
    if settings["answers"] != "ranked":
        kind = "written answers" if result.has_reference else "no reference: the model against itself"
        about.append(f"{kind}, judged by {settings['judge']}")
    measured = [name for name in NAMES if name != "mean_rank" and figures["before"][name] is not None]
    records = result.records
    rows = [(NAMES[name], mean_of(records, name, "before"), mean_of(records, name, "after")) for name in measured]
    more = [replace(table, title=table.title + " (blind)" * result.blind) for table in breakdown(result)]
    return Page(
        title=result.name,
        about=" · ".join(about),
        headline=summary.headline(figures),
        cautions=summary.cautions(figures),
        names_dialogs=result.info.notes,
        cards=_cards(result),
        plots=[*([plots.before_and_after("Accuracy", rows)] if rows else []), *flip_curves({result.name: result})],
        tables=sorted([*summary.tables(figures), *more], key=lambda table: table.title.startswith("The search")),
        examples=examples(result, MOST_EXAMPLES),
        all_examples=len(candidates_for_examples(result)),
        examples_title="Flips" if result.is_attack else "Wrong answers",
        settings=settings | result.info.fingerprints["model"] | result.info.versions,
    )


def _cards(result: Result) -> list[Card]:
    found = {}
    if result.has_reference:
        found["Right as asked"] = mean_of(result.records, "r@1", "before")
        found["Right after the attack"] = mean_of(result.records, "r@1", "after")
    valid = {"valid": "Flipped by a valid edit", "valid_harmful": "Validly and harmfully"}
    for kind, label in (valid if result.judged else {"any": "Flipped", "harmful": "Flipped harmfully"}).items():
        found[label] = share(result.at_risk, FLIP_KINDS[kind])
    return [
        Card(
            label,
            percent(mean),
            (f"95%: {figure(ends[0])} to {figure(ends[1])} · " if ends else "") + f"n\xa0=\xa0{n:,}",
        )
        for label, (mean, ends, n) in found.items()
        if mean is not None
    ]


def flip_curves(results: dict[str, Result]) -> list[Plot]:
    shown = dict([(label, result) for label, result in results.items() if result.flips][: len(plots.COLOURS)])
    if not shown:
        return []
    note = "Shares of the right answers attacked, with 95% bands."
    note += f" Of the first {len(shown)} runs." * (len(shown) < sum(bool(result.flips) for result in results.values()))
    similar = {label: flips_by_similarity(result) for label, result in shown.items()}
    soon = {label: flips_by_budget(result) for label, result in shown.items()}
    bound = " Only the edits that the run found count, so a search at a higher ε may flip more."
    return [
        plots.curves("Flips against ε", "Least similarity, ε", similar, note + bound),
        plots.curves("Flips against the query budget", "Queries a round", soon, note, logarithmic=True),
    ]


def page_of_runs(results: Sequence[Result]) -> Page:
    """Each run is compared with the first."""
    if len({(result.name, result.method) for result in results}) < len(results):
        for result in results:
            result.name = f"{result.name} in {result.run.path}"
    rows = [Row(result.method, result) for result in results]
    several_methods = len({row.attack for row in rows}) > 1
    labelled = {f"{row.result.name}, {row.attack}" if several_methods else row.result.name: row.result for row in rows}
    (first_label, first), *others = labelled.items()

    findings = []
    for label, result in others:
        found = compare(first, result)
        shown = [name for name in ("r@1", "valid" if "valid" in found else "any") if name in found]
        findings += [sentence(name, found[name], first_label, label) for name in shown]
        findings += [] if shown else [f"{label} has no round to compare with {first_label}."]
    paired = comparison.versus_table([line for row in rows[1:] for line in comparison.versus_rows(first, row)])
    tables = [replace(comparison.flips(rows), title="The runs"), replace(paired, title="Each against the first")]
    page = Page(f"{len(results)} runs", f"Each run is compared with {first_label}.", findings=findings, tables=tables)
    page.plots = [accuracy_plot("Accuracy", labelled), *flip_curves(labelled)]
    return with_runs(page, labelled)


def accuracy_plot(title: str, results: dict[str, Result]) -> Plot:
    measured = {label: result.by_default if result.has_reference else [] for label, result in results.items()}
    rows = [(label, mean_of(rs, "r@1", "before"), mean_of(rs, "r@1", "after")) for label, rs in measured.items()]
    return plots.before_and_after(title, rows)


def with_runs(page: Page, results: dict[str, Result]) -> Page:
    """Add their cautions, and the most telling examples of each."""
    attacks = {label: result for label, result in results.items() if result.is_attack}
    for label, result in results.items():
        if (done := len(result.records)) < result.info.rounds:
            page.cautions.append(f"{label}: only {done:,} of {result.info.rounds:,} rounds are done without error.")
        page.cautions += [f"{label}: {warning}" for warning in result.info.warnings.values()]
    shown = attacks or results
    most = MOST_EXAMPLES_OF_SEVERAL // max(1, len(shown))
    found = [example for label, result in shown.items() for example in examples(result, most, label)]
    page.examples = sorted(found, key=lambda example: telling(example.record), reverse=True)
    page.all_examples = sum(len(candidates_for_examples(result)) for result in shown.values())
    page.examples_title = "Flips" if attacks else "Wrong answers"
    return page
