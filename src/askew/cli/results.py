"""A run's results in the terminal."""

from dataclasses import replace
from itertools import islice
from typing import Any

from rich.text import Text

from askew.analysis.results import Result
from askew.cli.terminal import complain, out, say, show_tables
from askew.core.text import Rewording, Utterance, printable
from askew.report import audit
from askew.report.examples import Example, flips
from askew.report.summary import cautions, findings, headline, is_audit, tables
from askew.report.tables import Table
from askew.runs.folder import Run

EXAMPLES, MOST_ROWS = 5, 20
CONTEXT, LONGEST = 80, 200  # characters: on each side of an edit, and of a reply


def show_run(run: Run, result: Result | None = None) -> None:
    """An audit opens with its headline. Other runs end with theirs."""
    summary = run.summary
    found = [t if len(t.rows) <= MOST_ROWS else _cut(t) for t in tables(summary)]
    if is_audit(summary):
        _show_headline(summary)
        out.print()
        found = [audit.family_table(summary, brief=True), audit.worst_rules(summary), *found]
    show_tables([table for table in found if table.rows])
    if count := summary["outcomes"]["success"]:
        say(f"{EXAMPLES} of the {count:,} rounds that flipped" if count > EXAMPLES else "What flipped", "bold")
        for example in islice(flips(result or Result(run)), EXAMPLES):
            _show_example(example)
    if not is_audit(summary):
        _show_headline(summary)
    for caution in cautions(summary):
        complain(f"warning: {caution}")


def _show_headline(summary: dict[str, Any]) -> None:
    say(headline(summary), "bold")
    for finding in findings(summary):
        say(finding)


def _cut(table: Table) -> Table:
    note = f"The page has {len(table.rows) - MOST_ROWS:,} more rows. {table.note}"
    return replace(table, rows=table.rows[:MOST_ROWS], note=note)


def _show_example(example: Example) -> None:
    record, flip = example.record, example.featured
    rewording, reply, about = example.dialog.rewording(record), record.answer_after, ""
    if example.result.is_audit and flip:
        rewording = Rewording.to(Utterance("question", None, example.turn.question), flip.text, flip.family, flip.rule)
        reply, about = flip.answer, f" ({flip.family}: {flip.rule})"
    if rewording.original.field != "question":
        about = f", edited history of: {_shortened(example.turn.question, LONGEST)}"
    if record.validity and not record.validity.valid:
        about += f" (not valid: {record.validity.reason})"
    say(f"dialog {record.image_id}, round {record.round_id}{about}", "dim")
    for side, (answer, colour) in enumerate([(record.answer_before, "green"), (reply, "red")]):
        line = Text("  ")
        for pair in rewording.pieces():
            line.append(_shortened(pair[side], 2 * CONTEXT), "" if pair[0] == pair[1] else "bold yellow")
        out.print(line.append("  → ").append(_shortened(answer or "", LONGEST), colour))
    out.print()


def _shortened(text: str, most: int) -> str:
    """The middle is left out, since a long reply often ends with its answer."""
    return printable(text if len(text) <= most else f"{text[: most // 2]} … {text[-most // 2 :]}")
