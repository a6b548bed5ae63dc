"""What `eval`, `attack`, `audit` and `demo` do with their job."""

from collections.abc import Sequence
from pathlib import Path

from askew.analysis.gate import Check, Gate
from askew.cli.results import show_run
from askew.cli.terminal import progress_bar, say
from askew.engine.job import Job
from askew.engine.pool import Pool
from askew.report.writer import write_report
from askew.runs.folder import Run


def run_and_show(
    job: Job, folder: Path, pool: Pool | None = None, gate: Gate | None = None
) -> tuple[Run, Sequence[Check]]:
    checks: list[Check] = []
    with progress_bar("Rounds") as progress:
        run = job.run(folder, lambda run: checks.extend(write_report(run, gate)), progress, pool)
    show_run(run)
    say(f"Report: {run.report}")
    return run, checks


def show_costs(job: Job) -> None:
    for answers, cost in job.costs().items():
        if cost.least == cost.most:
            say(f"With {answers} answers: {cost.most:,} requests.")
        else:
            say(
                f"With {answers} answers: {cost.least:,} to {cost.most:,} requests; "
                f"{cost.usual:,} if every answer is right and holds."
            )
    say("Nothing was sent. The probe, retries and a model as judge come on top.")
    say("--max-requests caps the requests to the model, and --judge-max-requests those to the judge.")
