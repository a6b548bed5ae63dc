from pathlib import Path

from askew.cli import terminal
from askew.cli.options import Out


def demo(out: Out = Path("runs/demo")) -> None:
    """Attack SmolVLM-256M on a few public-domain photos."""
    from askew.core.settings import AttackSettings, Setup
    from askew.demo.dialogs import MODEL, demo_dialogs
    from askew.engine.job import Job

    dialogs = demo_dialogs()
    terminal.complain(f"Loading {MODEL}. The first run downloads about 2 GB of models.")
    terminal.finish(terminal.run_and_show(Job(dialogs, MODEL, Setup(), AttackSettings(), None), out))
