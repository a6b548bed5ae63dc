from askew.cli import terminal
from askew.cli.gate import GateOptions
from askew.cli.options.data import DataOptions
from askew.cli.options.groups import DryRun, Out, grouped
from askew.cli.options.judge import JudgeOptions
from askew.cli.options.model import ModelOptions
from askew.cli.options.workers import WorkerOptions
from askew.cli.running import run_and_show, show_costs
from askew.core.settings import AttackSettings, Setup
from askew.engine.job import Job


@grouped
def attack(
    data: DataOptions,
    out: Out,
    model: ModelOptions,
    settings: AttackSettings,
    setup: Setup,
    judge: JudgeOptions,
    workers: WorkerOptions,
    limits: GateOptions,
    dry_run: DryRun = False,
) -> None:
    from askew.engine.attack import Attack  # brings in torch, which --help does without

    if gate := limits.load(out):
        gate.require_measurable(command="attack", judged=settings.validity, answers=setup.answers)
    method = Attack(settings)
    with workers.pool() as pool:
        job = Job(data.load(setup), model.load(), setup, method, judge.load())
        if dry_run:
            show_costs(job)
            return
        run, checks = run_and_show(job, out, pool, gate)
    terminal.finish(run, missed=not limits.conclude(run, checks))
