"""Pages for people."""

import base64
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from askew.analysis.summary import summarize
from askew.data.files import replacing, write_json
from askew.report.examples import examples
from askew.report.tables import PARTS, Table, cautions, headline, tables
from askew.runs.folder import Run

MOST_EXAMPLES = 300


@cache
def templates(package: str) -> Environment:
    return Environment(loader=PackageLoader(package, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True)


def write_report(run: Run, more_tables: Sequence[Table] = ()) -> None:
    """Compute summary.json and report.html afresh from the run's records."""
    summary = summarize(run)
    write_json(run.path / "summary.json", summary)
    shown = examples(run, MOST_EXAMPLES)
    files = {example.dialog.thumbnail: run.thumbnail(example.dialog) for example in shown}
    photos = {name: base64.b64encode(file.read_bytes()).decode() for name, file in files.items() if file}
    page = templates(__name__).get_template("page.html")
    with replacing(run.report) as file:
        file.write(
            page.render(
                title=run.info["model"]["name"],
                headline=headline(summary),
                cautions=cautions(summary),
                tables=[*tables(summary), *more_tables],
                info=run.info,
                outcomes=summary["outcomes"],
                examples=shown,
                photos=photos,
                photo_number={name: number for number, name in enumerate(photos)},
                parts=PARTS,
            )
        )


def write_tables(path: Path, title: str, lead: str, found: Sequence[Table]) -> None:
    page = templates(__name__).get_template("base.html")
    with replacing(path) as file:
        file.write(page.render(title=title, headline=lead, cautions=[], tables=found))
