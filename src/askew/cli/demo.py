from pathlib import Path

import askew
from askew.cli import terminal
from askew.cli.options import Out


def demo(out: Out = Path("runs/demo")) -> None:
    """Attack SmolVLM-256M on a few public-domain photos."""
    from askew.demo import MODEL, demo_dialogs

    dialogs = demo_dialogs()
    terminal.complain(f"Loading {MODEL}. The first run downloads about 2.5 GB of models.")
    with terminal.round_progress() as progress:
        run = askew.attack(dialogs, MODEL, out=out, progress=progress)
    terminal.show_run(run)
    terminal.finish(run)
