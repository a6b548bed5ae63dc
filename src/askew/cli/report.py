from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import askew
from askew.cli import terminal


def report(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Run folders.")],
    ratings: Annotated[Path | None, Option(metavar="DIR", help="A study whose results to add to the page.")] = None,
) -> None:
    """Compute each run's summary.json and report.html again, from its folder alone."""
    from askew.rating.results import results
    from askew.rating.store import Study
    from askew.rating.tables import tables
    from askew.report import write_report

    opened, study = [askew.Run(path) for path in runs], Study(ratings) if ratings else None
    if study and (strangers := [run.path for run in opened if not study.is_of(run)]):
        raise askew.InputError(f"{ratings} holds no ratings of {strangers[0]}")
    for run in opened:
        write_report(run, tables(results(study)) if study else ())
        terminal.show_run(run)
