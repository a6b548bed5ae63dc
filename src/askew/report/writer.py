"""Pages for people."""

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
from askew.core.errors import InputError
from askew.core.text import slug
from askew.data.photos import as_jpeg, open_photo
from askew.report.contents import Page, page_of_run
from askew.report.examples import Example
from askew.report.tables import PARTS
from askew.runs.folder import Run
from askew.storage.files import replacing, write_json

PAGE_SIZE = 6
MANY_PHOTOS, SMALL_SIDE = 300, 176  # past so many, a page holds them smaller


@cache
def templates(package: str) -> Environment:
    return Environment(loader=PackageLoader(package, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True)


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
    """The first examples are in the page itself. Its script shows the others from a list, a few at a time."""
    environment, examples = templates("askew.report"), page.examples or []
    numbers, pictures = _photos(examples if photos else [])
    render = environment.get_template("example.html").module.example  # type: ignore[attr-defined]
    entries: list[dict[str, Any]] = [
        {"html": render(example, numbers.get(number), PARTS), "text": example.text, "facets": example.facets}
        for number, example in enumerate(examples)
    ]
    facets: dict[str, dict[str, None]] = {}
    for name, value in (pair for entry in entries for pair in entry["facets"].items() if pair[1]):
        facets.setdefault(name, {})[value] = None
    script = (files("askew.report") / "page.js").read_text("utf-8")
    with replacing(path) as file:
        file.writelines(
            environment.get_template("page.html").generate(
                page=page,
                entries=entries,
                facets={name: sorted(values) for name, values in facets.items() if len(values) > 1},
                pictures=pictures,
                page_size=PAGE_SIZE,
                script=script,
                script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
                slug=slug,
            )
        )


def _photos(examples: Sequence[Example]) -> tuple[dict[int, int], list[str]]:
    """For each example that has one, its photo's place in a list of distinct JPEGs in base64."""
    keys = [(example.result.run, example.dialog.thumbnail) for example in examples]
    paths = {key: key[0].thumbnail(example.dialog) for key, example in dict(zip(keys, examples, strict=True)).items()}
    by_name = {path.name: path for path in paths.values() if path}  # runs on the same photos name them alike
    pictures: dict[str, bytes] = {}
    for name, path in by_name.items():
        try:
            pictures[name] = (
                as_jpeg(open_photo(path, SMALL_SIDE), 70) if len(by_name) > MANY_PHOTOS else path.read_bytes()
            )
        except InputError:
            continue  # a damaged thumbnail costs only its picture
    place = {name: number for number, name in enumerate(pictures)}
    numbers = {n: place[name] for n, (_, name) in enumerate(keys) if name in place}
    return numbers, [base64.b64encode(picture).decode() for picture in pictures.values()]
