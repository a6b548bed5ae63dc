from pathlib import Path

from askew.cli import terminal
from askew.cli.options.groups import Out
from askew.cli.running import run_and_show
from askew.engine.attack import Attack


def demo(out: Out = Path("runs/demo")) -> None:
    from askew.core.settings import AttackSettings, Setup
    from askew.demo.dialogs import MODEL, demo_dialogs
    from askew.engine.job import Job

    dialogs = demo_dialogs()
    terminal.complain(f"Loading {MODEL}. The first run downloads about 2 GB of models.")
    run, _ = run_and_show(Job(dialogs, MODEL, Setup(), Attack(AttackSettings()), None), out)
    terminal.finish(run)
