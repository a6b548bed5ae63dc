from pathlib import Path
from typing import Annotated

from typer import Argument

import askew
from askew.cli import terminal


def report(runs: Annotated[list[Path], Argument(metavar="RUN...", help="Run folders.")]) -> None:
    """Compute each run's summary.json and report.html again, from its folder alone."""
    from askew.report import write_report

    for run in [askew.Run(path) for path in runs]:
        write_report(run)
        terminal.show_run(run)
