"""The `askew` command. Each subcommand parses, calls the library and prints."""

import sys
from importlib import import_module
from typing import Annotated

import typer

import askew
from askew.cli import terminal

# By name: where it is in this package, and what it does. Only the chosen one is imported, which keeps --help quick.
COMMANDS = {
    "demo": ("demo:demo", "Audit SmolVLM-256M on a few public-domain photos."),
    "prepare": ("prepare:prepare", "Check a data file and its photos, say what is in it, and build candidate answers."),
    "eval": ("evaluate:evaluate", "Measure a model on the questions as they are, and write its EvalAI ranks."),
    "reword": ("reword:reword", "Write a suite: everyday rewordings of each question, to put to any model."),
    "audit": ("audit:audit", "Ask every question in everyday rewordings, and count the answers that hold."),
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
    """Find the rewordings that make a vision-language model change a right answer."""


def build(chosen: str | None) -> typer.Typer:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, callback=_options)
    for name, (place, summary) in COMMANDS.items():
        module, _, attribute = place.partition(":")
        command = getattr(import_module(f"askew.cli.{module}"), attribute) if name == chosen else lambda: None
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, help=summary)
        else:
            app.command(name, help=summary)(command)
    return app


def main(arguments: list[str] | None = None) -> None:
    terminal.set_up()
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        build(next((word for word in arguments if word in COMMANDS), None))(arguments, prog_name="askew")
    except (askew.InputError, OSError) as error:
        terminal.complain(f"error: {error}")
        sys.exit(terminal.BAD_INPUT)
