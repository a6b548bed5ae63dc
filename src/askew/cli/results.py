"""A run's results in the terminal."""

from rich.text import Text

from askew.analysis.results import Result
from askew.cli.terminal import complain, out, say, show_tables
from askew.core.text import printable
from askew.report.examples import Example, examples
from askew.report.summary import cautions, headline, tables
from askew.runs.folder import Run

EXAMPLES = 5


def show_run(run: Run) -> None:

    summary = run.summary
    show_tables(tables(summary))
    if "after" in summary:
        for example in examples(Result(run), EXAMPLES):
            _show_example(example)
    say(headline(summary), "bold")
    for caution in cautions(summary):
        complain(f"warning: {caution}")


def _show_example(example: Example) -> None:
    record, rewording = example.record, example.rewording
    about = "" if rewording.original.field == "question" else f", edited history of: {example.turn.question}"
    if record.validity and not record.validity.valid:
        about += f" (not valid: {record.validity.reason})"
    say(f"dialog {record.image_id}, round {record.round_id}{about}", "dim")
    for side, (answer, colour) in enumerate([(record.answer_before, "green"), (record.answer_after, "red")]):
        line = Text("  ")
        for pair in rewording.pieces():
            line.append(printable(pair[side]), "" if pair[0] == pair[1] else "bold yellow")
        out.print(line.append("  → ").append(printable(answer or "")[:200], colour))
    out.print()
