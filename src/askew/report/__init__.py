"""Pages for people."""

import base64
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from askew.analysis.summary import summarize
from askew.data.files import replacing, write_json
from askew.report.examples import examples
from askew.report.tables import PARTS, cautions, headline, tables
from askew.runs.folder import Run

MOST_EXAMPLES = 300


def write_report(run: Run) -> None:
    """Compute summary.json and report.html afresh from the run's records."""
    summary = summarize(run)
    write_json(run.path / "summary.json", summary)
    shown = examples(run, MOST_EXAMPLES)
    names = dict.fromkeys(example.dialog.thumbnail for example in shown if example.dialog.thumbnail)
    # A run may come from somebody else, so a name in it must not lead out of its folder.
    files = {name: run.path / "thumbnails" / Path(name).name for name in names}
    photos = {name: base64.b64encode(file.read_bytes()).decode() for name, file in files.items() if file.is_file()}
    environment = Environment(
        loader=PackageLoader("askew.report", "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    page = environment.get_template("page.html").render(
        info=run.info,
        outcomes=summary["outcomes"],
        headline=headline(summary),
        cautions=cautions(summary),
        tables=tables(summary),
        examples=shown,
        photos=photos,
        photo_number={name: number for number, name in enumerate(photos)},
        parts=PARTS,
    )
    with replacing(run.report) as file:
        file.write(page)
