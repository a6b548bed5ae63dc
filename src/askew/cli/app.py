"""The `askew` command. Each subcommand parses, calls the library and prints; heavy imports wait until then."""

import sys
from typing import Annotated

import typer

import askew
from askew.cli import (
    attack,
    augment,
    check,
    demo,
    evaluate,
    features,
    fetch,
    importing,
    prepare,
    rate,
    report,
    study,
    terminal,
    train,
)

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.command("demo")(demo.demo)
app.command("prepare")(prepare.prepare)
app.command("eval")(evaluate.evaluate)
app.command("attack")(attack.attack)
app.command("study")(study.study)
app.command("check")(check.check)
app.command("augment")(augment.augment)
app.command("report")(report.report)
app.add_typer(rate.app, name="rate")
app.command("train")(train.train)
app.command("import")(importing.import_)
app.command("features")(features.features)
app.command("fetch")(fetch.fetch)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(askew.__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Find the small rewordings that make a visual dialog model change a right answer."""


def main(arguments: list[str] | None = None) -> None:
    terminal.set_up()
    try:
        app(arguments, prog_name="askew")
    except (askew.InputError, OSError) as error:
        terminal.complain(f"error: {error}")
        sys.exit(terminal.BAD_INPUT)
