from pathlib import Path
from typing import Annotated

from typer import Option

from askew.cli import terminal
from askew.cli.gate import GateOptions, passes
from askew.cli.options import (
    DataOptions,
    DryRun,
    JudgeOptions,
    ModelOptions,
    Out,
    RoundOptions,
    ServerOptions,
    WorkerOptions,
    given,
    grouped,
)


@grouped
def evaluate(
    data: DataOptions,
    out: Out,
    model: ModelOptions,
    rounds: RoundOptions,
    server: ServerOptions,
    judge: JudgeOptions,
    workers: WorkerOptions,
    limits: GateOptions,
    dry_run: DryRun = False,
    compare_ranks: Annotated[
        Path | None, Option(metavar="FILE", help="Your own EvalAI file. Exit status 1 if the ranks differ.")
    ] = None,
) -> None:
    """Measure a model on the dialogs as they are, and write its EvalAI ranks."""
    from askew.analysis import ranks
    from askew.core.settings import Setup
    from askew.data.evalai import read_ranks
    from askew.engine.job import Job

    theirs = read_ranks(compare_ranks) if compare_ranks else None
    setup = Setup.of(**({"answers": "ranked"} if theirs else {}) | given(rounds))
    if gate := limits.load():
        gate.require_measurable(attack=False, judged=False, answers=setup.answers)
    with workers.crew() as crew:
        dialogs, loaded = data.load(), model.load(server)
        job = Job(dialogs, loaded, setup, None, judge.load())
        if dry_run:
            terminal.show_costs(job)
            return
        run = terminal.run_and_show(job, out, crew)
    differs = False
    if theirs:
        found = ranks.compare_ranks(run, theirs, loaded.tolerance)
        terminal.say(f"{found.compared - len(found.different):,} of {found.compared:,} rankings match {compare_ranks}.")
        for keys, fault in ((found.different, "differ"), (found.missing, "the file lacks")):
            if keys:
                terminal.say(f"Rounds that {fault}: {len(keys):,}, first dialog {keys[0][0]}, round {keys[0][1]}.")
        differs = bool(found.different)
    terminal.finish(run, missed=not passes(run, gate) or differs)
