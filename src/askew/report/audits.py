"""Tables and plots with a row for each of several audits. Runs of other kinds are passed over."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from askew.analysis import audit as analysis
from askew.analysis.intervals import Estimate
from askew.analysis.results import Result
from askew.report import plots
from askew.report.comparison import Rows
from askew.report.tables import BRACKETS, NOT_AVAILABLE, Table, cell, figure

_LABELS = ["Audit", "Model"]
_known = WeakKeyDictionary[Result, analysis.Audit]()


def _figures(result: Result) -> analysis.Audit:
    """Several tables and plots of one page draw on them."""
    if result not in _known:
        _known[result] = analysis.audit(result)
    return _known[result]


def _accuracies(found: analysis.Accuracy) -> list[Estimate]:
    return [Estimate.of(found.as_asked), found.average, Estimate.of(found.worst)]


def audit(rows: Rows, _: Sequence[str] = ()) -> Table:
    lines = []
    for row in (row for row in rows if row.result.is_audit):
        found = _figures(row.result)
        held = found.holding.held
        right = list(map(cell, _accuracies(found.accuracy))) if found.accuracy else [NOT_AVAILABLE] * 3
        floor = cell(Estimate.of(found.floor.flipped)) if found.floor else NOT_AVAILABLE
        holding = [f"{held.count:,} of {held.of:,}", cell(Estimate.of(held)), figure(found.per_answer, 1)]
        lines.append([*row.labels, *holding, *right, floor])
    accuracies = ["Right as asked, %", "On average, %", "In the worst wording, %"]
    header = [*_LABELS, "Held", "Held, %", "Rewordings each", *accuracies, "Noise floor, %"]
    note = f"A right answer held if it stayed right in every wording. {BRACKETS}"
    return Table("", header, lines, note, labels=2).applicable()


def _flips(results: Sequence[Result]) -> dict[str, list[Estimate]]:
    """By family, the share in each run."""
    runs = [_figures(result).families for result in results]
    return {
        name: [Estimate.of(run[name].flipped) if name in run else Estimate(None, None, 0) for run in runs]
        for name in dict.fromkeys(name for run in runs for name in run)
    }


def families(rows: Rows, _: Sequence[str] = ()) -> Table:
    rows = [row for row in rows if row.result.is_audit]
    flips = _flips([row.result for row in rows])
    lines = [[*row.labels, *(cell(found[at]) for found in flips.values())] for at, row in enumerate(rows)]
    note = f"Of the rewordings of right answers, the share that flipped the answer. {BRACKETS}"
    return Table("", [*_LABELS, *(f"{name}, %" for name in flips)], lines, note, labels=2)


def family_plot(title: str, results: dict[str, Result]) -> list[plots.Plot]:
    audits = [(label, result) for label, result in results.items() if result.is_audit]
    shown = dict(audits[: len(plots.COLOURS)])
    note = "Of the rewordings of each run's right answers, the share that flipped the answer."
    note += f" Of the first {len(shown)} runs." * (len(shown) < len(audits))
    flips = _flips(list(shown.values()))
    return [plots.dots(title, flips, list(shown), note)] if flips else []


def accuracy_plot(title: str, results: dict[str, Result]) -> list[plots.Plot]:
    rows = {label: _accuracies(found) for label, result in results.items() if (found := _figures(result).accuracy)}
    return [plots.dots(title, rows, ["as asked", "on average over wordings", "in the worst wording"])] if rows else []
