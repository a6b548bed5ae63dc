"""Writing a run's summary.json, and any page as one file of HTML."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from askew.analysis.gate import Check, Gate
from askew.analysis.results import Result
from askew.analysis.summary import summarize
from askew.analysis.verdict import verdict
from askew.core.text import slug
from askew.report.contents import Page
from askew.report.entries import Entries, fitting
from askew.report.examples import OUTCOMES
from askew.report.photos import Photos
from askew.report.run_page import page_of_run
from askew.runs.folder import Run
from askew.storage.files import replacing, write_json

SCRIPTS = ("round.js", "page.js")


@cache
def templates(package: str) -> Environment:
    loader = PackageLoader(package, ".")
    found = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    found.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return found


def refresh_summary(result: Result, checks: Sequence[Check]) -> dict[str, Any]:
    """`checks` become its verdict. Without any, it has none."""
    summary = summarize(result) | ({"gate": verdict(result.run, checks)} if checks else {})
    write_json(result.run.path / "summary.json", summary)
    return summary


def write_report(run: Run, gate: Gate | None = None) -> Sequence[Check]:
    """Compute summary.json and report.html afresh from the run's records. Returns the gate's checks."""
    result, checks = Result(run), list[Check]()
    try:
        checks = gate.checks(result) if gate else []
    finally:  # a gate that turns out not to fit the run must not cost it its figures
        page = page_of_run(result, refresh_summary(result, checks))
        page.checks = checks
        write_page(run.report, page)
    return checks


def write_page(path: Path, page: Page, *, photos: bool = True) -> None:
    """The rounds and their photos are streamed into the file as data, which the page's script draws."""
    shown = fitting(page.examples or [])
    pictures = Photos(shown if photos else [])
    script = "".join((files("askew.report") / name).read_text("utf-8") for name in SCRIPTS)
    with replacing(path) as file:
        file.writelines(
            templates("askew.report")
            .get_template("page.html")
            .generate(
                page=page,
                shown=shown,
                entries=Entries(shown, pictures.places or [None] * len(shown)),
                photos=pictures,
                outcomes=OUTCOMES,
                script=script,
                script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
                slug=slug,
            )
        )
