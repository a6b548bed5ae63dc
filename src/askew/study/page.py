"""The page of a study."""

from dataclasses import replace
from pathlib import Path

from askew.analysis.breakdown import Curve
from askew.analysis.results import FLIP_KINDS, Result, mean_of, share
from askew.report import comparison, plots
from askew.report.comparison import Row
from askew.report.contents import Page, accuracy_plot, flip_curves, with_runs
from askew.report.tables import percent
from askew.runs.folder import Run
from askew.study.folder import Cell, Index, read_index


def results_of(path: Path, index: Index) -> dict[str, Result]:
    """By folder, the runs that have begun."""
    begun = {cell.folder: cell.model for cell in index.cells if (path / cell.folder / "dialogs.jsonl").is_file()}
    return {folder: Result(Run(path / folder), model) for folder, model in begun.items()}


def page_of_study(path: Path) -> tuple[Page, list[Result]]:
    index = read_index(path)
    results = results_of(path, index)
    cells = [cell for cell in index.cells if cell.attack and cell.folder in results]

    def rows(attacks: list[str], models: list[str] | None = None) -> list[Row]:
        chosen = [cell for name in attacks for cell in cells if cell.attack == name]
        if models:
            chosen = [
                cell
                for name in attacks
                for model in models
                for cell in chosen
                if (cell.attack, cell.model) == (name, model)
            ]
        return [Row(cell.label, results[cell.folder]) for cell in chosen]

    planned = {cell.folder for cell in index.cells}
    done = sum(len(result.records) == result.info.rounds for result in results.values())
    page = Page(index.title, f"{done} of {len(planned)} runs are done.", about="study")
    if done < len(planned):
        page.cautions.append("The study is unfinished, and its tables lack rows. The same command resumes it.")
    for name, entry in index.tables.items():
        table = comparison.KINDS[entry.kind](rows(entry.attacks, entry.models), entry.metrics)
        page.tables += [replace(table, title=entry.title, name=name)] if table.rows else []

    by_label: dict[str, dict[str, Result]] = {}
    for cell in cells:
        by_label.setdefault(cell.label, {})[results[cell.folder].name] = results[cell.folder]
    broad = {label: runs for label, runs in by_label.items() if len(runs) == max(map(len, by_label.values()))}
    page.findings = [finding for label, runs in broad.items() if (finding := _finding(label, runs))]
    page.plots = [accuracy_plot(f"Accuracy under {label}", runs) for label, runs in broad.items()]
    page.plots += _threshold_plots(cells, results)
    for label, runs in list(broad.items())[:1]:
        page.plots += [plot._replace(title=f"{label}: {plot.title.lower()}") for plot in flip_curves(runs)]
    labelled = {cell.folder: f"{results[cell.folder].name}, {cell.label}" for cell in reversed(cells)}
    return with_runs(page, {labelled[folder]: results[folder] for folder in reversed(labelled)}), list(results.values())


def _finding(label: str, runs: dict[str, Result]) -> str | None:
    def span(values: list[float]) -> str:
        return " to ".join(dict.fromkeys([percent(min(values)), percent(max(values))]))

    kind = "valid" if all(result.judged for result in runs.values()) else "any"
    rates = [rate for result in runs.values() if (rate := share(result.at_risk, FLIP_KINDS[kind]).mean) is not None]
    if not rates:
        return None
    right = [mean_of(result.records, "r@1", "before").mean for result in runs.values() if result.has_reference]
    accuracy = f"accuracy is {span(known)}, and " if (known := [a for a in right if a is not None]) else ""
    return f"{label}: {accuracy}{span(rates)} of a model's right answers flip{' by a valid edit' * (kind == 'valid')}."


def _threshold_plots(cells: list[Cell], results: dict[str, Result]) -> list[plots.Plot]:
    """For each attack that was run at several thresholds and is otherwise the same."""
    found = []
    for attack in dict.fromkeys(cell.attack for cell in cells):
        series: dict[str, Curve] = {}
        for result in (results[cell.folder] for cell in cells if cell.attack == attack):
            point = result.settings.similarity or 0, share(result.at_risk, FLIP_KINDS["any"])
            series.setdefault(result.name, []).append(point)
        if all(len({threshold for threshold, _ in curve}) == len(curve) > 1 for curve in series.values()):
            ordered = {name: sorted(curve, key=lambda point: point[0]) for name, curve in series.items()}
            note = "Each point is a run of its own. Shares of the right answers attacked, with 95% bands."
            found.append(plots.curves(f"{attack}: flips at each ε", "Least similarity, ε", ordered, note))
    return found
