"""The page of one run. Every figure that its summary has is taken from there."""

from dataclasses import replace
from typing import Any

from askew.analysis.breakdown import flips_by_budget, flips_by_similarity
from askew.analysis.intervals import Estimate
from askew.analysis.names import without_folders
from askew.analysis.results import Result
from askew.report import audit, plots, summary
from askew.report.breakdown import breakdown
from askew.report.contents import Card, Page
from askew.report.examples import examples
from askew.report.plots import Plot
from askew.report.tables import NAMES, Share, count_cell, figure, percent


def page_of_run(result: Result, figures: dict[str, Any]) -> Page:
    settings, about = result.settings.stored(), [result.method]
    if settings["answers"] != "ranked":
        kind = "written answers" if result.has_reference else "no reference: the model against itself"
        judge = without_folders(settings["judge"])
        about.append(f"{kind}, judged by {'the default judge' if judge == 'default' else judge}")
    page = Page(
        title=result.name,
        about=" · ".join(about),
        headline=summary.headline(figures),
        findings=summary.findings(figures),
        cautions=summary.cautions(figures),
        public=_public(result),
        cards=[_card(label, share) for label, share in _shares(figures).items() if share["rate"] is not None],
        examples=examples(result),
        settings=settings | result.info.fingerprints["model"] | result.info.versions,
    )
    own = breakdown(result)
    if result.is_audit:
        page.examples_title = "The failures, and every other round"
        page.opening_plots = audit.family_plot(figures)
        page.opening_tables = [table for table in [audit.worst_rules(figures)] if table.rows]
        first = [audit.main_table(figures), audit.family_table(figures)]
        own += [audit.steadiness_table(figures), audit.rule_table(figures)]
    else:
        page.plots, first = [*_accuracy_plot(figures), *flip_curves({result.name: result})], []
    first, own = ([replace(t, title=t.title + " (blind)" * result.blind) for t in some] for some in (first, own))
    tables = [table for table in (*first, *summary.tables(figures), *own) if table.rows]
    page.tables = sorted(tables, key=lambda table: table.title.startswith("The search"))
    return page


def _public(result: Result) -> dict[str, str]:
    """The notes on the data may quote it, and the reason for a stop may quote a server or name a file."""
    found = dict.fromkeys(result.info.notes, "The run has notes about its data, which the full page shows.")
    if result.info.stopped:
        found[summary.stopped(result.info.stopped.reason)] = "The run stopped early."
    return found


def _shares(figures: dict[str, Any]) -> dict[str, Any]:
    if summary.is_audit(figures):
        return audit.shares(figures)
    found = {"Right as asked": figures["accuracy"]}
    if flips := figures.get("flips"):
        if figures["rounds"]["measured"] == figures["accuracy"]["of"]:  # or it would be over other rounds
            after = {"rate": figures["after"]["r@1"], "interval": figures["intervals"]["after"]["r@1"]}
            found["Right after the attack"] = after
        valid = {"valid": "Flipped by a valid edit", "valid_harmful": "Validly and harmfully"}
        labels = valid if flips["valid"] else {"any": "Flipped", "harmful": "Flipped harmfully"}
        found |= {label: flips[kind] for kind, label in labels.items()}
    return found


def _card(label: str, share: Share) -> Card:
    details = [count_cell(share)] if "count" in share else []
    if ends := share["interval"]:
        details.append(f"95% interval: {figure(ends[0])} to {figure(ends[1])}")
    return Card(label, percent(share["rate"]), "\n".join(details))


def _accuracy_plot(figures: dict[str, Any]) -> list[Plot]:
    parts = [part for part in ("before", "after") if part in figures]
    names = {name: label for name, label in NAMES.items() if name != "mean_rank"}
    written = (
        "Right" if figures["rounds"]["measured"] == figures["accuracy"]["of"] else "Right, of those with a verdict"
    )
    rows = {
        label: [Estimate(figures[part][name], figures["intervals"][part][name], 0) for part in parts]
        for name, label in (names if figures["answers"] == "ranked" else {"r@1": written}).items()
        if figures["before"][name] is not None
    }
    return [plots.dots("Accuracy", rows, parts)] if rows else []


def flip_curves(results: dict[str, Result]) -> list[Plot]:
    attacks = [(label, result) for label, result in results.items() if result.is_attack and result.flips]
    shown = dict(attacks[: len(plots.COLOURS)])
    if not shown:
        return []
    note = "Shares of the right answers attacked, with 95% bands."
    note += f" Of the first {len(shown)} runs." * (len(shown) < len(attacks))
    similar = {label: flips_by_similarity(result) for label, result in shown.items()}
    soon = {label: flips_by_budget(result) for label, result in shown.items()}
    bound = " Only the edits that the run found count, so a search at a higher ε may flip more."
    return [
        plots.curves("Flips against ε", "Least similarity, ε", similar, note + bound),
        plots.curves("Flips against the query budget", "Queries a round", soon, note, logarithmic=True),
    ]
