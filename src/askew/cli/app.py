"""The `askew` command. Each subcommand parses, calls the library and prints."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import wraps
from importlib import import_module
from typing import Annotated, Any, NoReturn

import typer

import askew
from askew.cli import terminal

LIMITS = ("--min-", "--max-flip-rate", "--max-family-rate", "--max-blind", "--baseline")  # how the gate's options begin

# By name: where it is in this package, and what it does. Only the chosen one is imported, which keeps --help quick.
COMMANDS = {
    "demo": ("demo:demo", "Audit SmolVLM-256M on a few public-domain photos."),
    "prepare": ("prepare:prepare", "Check a data file and its photos, say what is in it, and build candidate answers."),
    "eval": ("evaluate:evaluate", "Measure a model on the questions as they are."),
    "reword": ("reword:reword", "Write a suite: the probes of each question, to put to any model."),
    "audit": ("audit:audit", "Change the wording, the conversation or the photo, and count the answers that hold."),
    "attack": ("attack:attack", "Search for rewordings that change a model's right answers."),
    "grade": ("grade:grade", "Judge a run's stored replies again, asking the model nothing."),
    "study": ("study:study", "Do many runs from one file, and make their tables and one page."),
    "check": ("check:check", "Judge whether each rewording keeps the meaning and the grammar."),
    "augment": (
        "augment:augment",
        "Export a run's valid rewordings as a regression set, or reword the questions of a training file.",
    ),
    "report": ("report:report", "Make the page of a run, of several, or of a study, from their folders alone."),
    "rate": ("rate:app", "Have people rate a run's flips."),
    "train": ("train:train", "Train one of the paper's ten models, or all of them."),
    "import": ("importing:import_", "Turn an authors' checkpoint into a model folder, running nothing that is in it."),
    "features": ("features:features", "Make the image features that the paper's models read, from photos."),
    "fetch": (
        "fetch:fetch",
        "Download the official VisDial files or the counter-fitted vectors. The same command resumes.",
    ),
}


def _print_version(wanted: bool) -> None:
    if wanted:
        print(askew.__version__)
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Find the small changes that make a vision-language model lose a right answer."""


def _finishing(command: Callable[..., None]) -> Callable[..., None]:
    """A command ends by raising typer.Exit. So a SystemExit comes from a user's code, and is no success."""

    @wraps(command)
    def guarded(*arguments: Any, **options: Any) -> None:
        try:
            command(*arguments, **options)
        except SystemExit as stop:
            terminal.complain(f"error: your code called sys.exit({stop.code!r}) before the command had finished")
            raise typer.Exit(terminal.ERRORED) from None

    return guarded


def build(chosen: str | None) -> typer.Typer:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, callback=_options)
    for name, (place, summary) in COMMANDS.items():
        module, _, attribute = place.partition(":")
        command = getattr(import_module(f"askew.cli.{module}"), attribute) if name == chosen else lambda: None
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, help=summary)
        else:
            app.command(name, help=summary)(_finishing(command))
    return app


def main(arguments: list[str] | None = None) -> None:
    """Without `arguments`, it is the whole process."""
    words = sys.argv[1:] if arguments is None else arguments
    with _watched() if arguments is None and any(word.startswith(LIMITS) for word in words) else nullcontext():
        terminal.set_up()
        try:
            build(next((word for word in words if word in COMMANDS), None))(words, prog_name="askew")
        except (askew.InputError, OSError) as error:
            terminal.complain(f"error: {error}")
            sys.exit(terminal.BAD_INPUT)


@contextmanager
def _watched() -> Iterator[None]:
    """A gated command runs in a child process, since a model's code can end its own process with any status.

    Only the child enters the block. The parent exits with the status that the child reports on leaving it.
    """
    if not hasattr(os, "fork"):
        yield
        return
    (report_in, report_out), (lifeline_in, lifeline_out) = os.pipe(), os.pipe()
    if child := os.fork():
        _watch(child, report_in)
    os.close(lifeline_out)
    threading.Thread(target=_end_with_parent, args=[lifeline_in], daemon=True).start()
    _take_each_interrupt_once()
    own = os.getpid()
    try:
        yield
    except SystemExit as stop:
        if os.getpid() == own and isinstance(stop.code, int):
            os.write(report_out, bytes([stop.code]))
        raise


def _watch(child: int, report: int) -> NoReturn:
    signal.signal(signal.SIGINT, lambda number, _: os.kill(child, number))
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    os.set_blocking(report, False)
    with suppress(BlockingIOError):
        sys.exit(os.read(report, 1)[0])
    cause = f"by signal {-status}" if status < 0 else f"with status {status}"
    terminal.complain(f"error: the process ended {cause} before the gate's verdict")
    sys.exit(128 - status if status < 0 else terminal.ERRORED)


def _end_with_parent(lifeline: int) -> None:
    """The pipe closes when the parent is killed, and then no more should be asked or paid for."""
    os.read(lifeline, 1)
    os.kill(os.getpid(), signal.SIGKILL)


def _take_each_interrupt_once() -> None:
    """Ctrl-C in a terminal reaches the child directly, and a moment later through the parent."""
    last = -1.0

    def interrupt(*_: object) -> None:
        nonlocal last
        if time.monotonic() - last > 0.5:
            last = time.monotonic()
            raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, interrupt)
