"""A study as Mechanical Turk batches, and their results as ratings."""

import csv
import json
import logging
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from random import Random

from askew.core.errors import InputError
from askew.data.table import DELIMITERS
from askew.rating.pages.templates import asset, task_html
from askew.rating.store import Study
from askew.rating.tasks import KINDS
from askew.storage.files import MAX_LINE_CHARACTERS, open_text, replacing

log = logging.getLogger("askew")
_TEMPLATE = """<script src="https://assets.crowd.aws/crowd-html-elements.js"></script>
<style>
{}</style>
<crowd-form answer-format="flatten-objects"><main>${{content}}</main></crowd-form>
"""
_NEEDED = ("WorkerId", "AcceptTime", "SubmitTime", "Input.task")
_READ = (*_NEEDED, "AssignmentStatus", "Answer.rating", "Answer.taskAnswers")
_SPELLING = {name.lower(): name for name in _READ}
BLANK = "blank"
_ZONES = {"PST": "-0800", "PDT": "-0700", "GMT": "+0000", "UTC": "+0000"}


def export(study: Study, photo_url: str | None) -> list[Path]:
    """The template, a batch of the tasks without photos and one of those with them, and the photos to host."""
    folder, tasks = study.folder / "mturk", sorted(study.tasks.values(), key=lambda task: (task.item_id, task.kind))
    photos = {task.photo for task in tasks if task.photo and task.shows_photo}
    if photos and not photo_url:
        raise InputError("give --photo-url, the address under which you will host the photos for the workers")
    Random(study.design.seed).shuffle(tasks)
    written = [folder / "template.html"]
    with replacing(written[0]) as file:
        file.write(_TEMPLATE.format(asset("page.css")))
    for name, shows_photo in (("1-without-photos.csv", False), ("2-with-photos.csv", True))[: 1 + bool(photos)]:
        written.append(folder / name)
        with replacing(written[-1]) as file:
            writer = csv.writer(file, quoting=csv.QUOTE_ALL)
            writer.writerow(["task", "content"])
            for task in (task for task in tasks if task.shows_photo == shows_photo):
                html = task_html(task, f"{(photo_url or '').rstrip('/')}/{task.photo}.jpg", as_form=True)
                writer.writerow([f"t{task.id}", _as_cell(html)])  # the letter keeps a spreadsheet from seeing a number
    for photo in photos:
        (folder / "photos").mkdir(exist_ok=True)
        (folder / "photos" / f"{photo}.jpg").write_bytes(study.jpeg(photo))
    return written + [folder / "photos"] * bool(photos)


def _as_cell(html: str) -> str:
    """Turk pastes a cell into its template as it is, and takes no emoji. A cell starts with a tag, never a formula."""
    plain = " ".join(html.split()).replace("$", "&#36;").replace("{", "&#123;")
    return plain.encode("ascii", "xmlcharrefreplace").decode()


def import_results(study: Study, path: Path) -> Counter[str]:
    """A damaged file adds nothing. Returns how many rows were new, known already, rejected on Turk, or blank."""
    counts, blank = Counter(new=0, known=0, rejected=0), []
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    with open_text(path) as text, study.transaction() as db:
        first = next((line for line in text if "workerid" in line.lower()), "")
        delimiter = max(DELIMITERS, key=first.count)
        names = [name.strip() for name in next(csv.reader([first], delimiter=delimiter), [])]
        header = [_SPELLING.get(name.lower(), name) for name in names]
        if missing := [name for name in _NEEDED if name not in header]:
            raise InputError(f'{path}: has no column "{missing[0]}", so it is no results file of this study\'s batches')
        if not {"Answer.rating", "Answer.taskAnswers"} & set(header):
            raise InputError(f'{path}: has no column "Answer.taskAnswers" or "Answer.rating"')
        for number, cells in enumerate(csv.reader(text, delimiter=delimiter), 1):
            row = {name: cell.strip() for name, cell in zip(header, cells, strict=False)}
            if not any(row.values()):
                continue
            where, task = f"{path}, row {number}", study.tasks.get(row.get("Input.task", "").removeprefix("t"))
            if task is None or not row.get("WorkerId"):
                raise InputError(f"{where}: needs a WorkerId, and an Input.task that is one of this study's")
            rater = "worker " + study.keyed_hash(row["WorkerId"])[:10]
            db.execute("INSERT OR IGNORE INTO raters VALUES (?, NULL)", [rater])
            if task.shows_photo:
                seen = "INSERT INTO seen VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET at = min(at, excluded.at)"
                db.execute(seen, (rater, task.photo, _time(row.get("AcceptTime", ""), where)))
            if row.get("AssignmentStatus", "").lower() == "rejected":
                db.execute("INSERT OR IGNORE INTO rejected_work VALUES (?, ?)", (rater, task.id))
            # A file from before the rejection may be imported before or after the one that has it.
            if db.execute("SELECT 1 FROM rejected_work WHERE rater = ? AND task = ?", (rater, task.id)).fetchone():
                db.execute("DELETE FROM ratings WHERE rater = ? AND task = ?", (rater, task.id))
                counts["rejected"] += 1
                continue
            value = _value(row)
            if value == BLANK:
                blank.append(number)
                continue
            if value not in KINDS[task.kind].choices:
                raise InputError(f"{where}: its answer is none of the task's choices")
            rating = (rater, task.id, value, _time(row.get("SubmitTime", ""), where))
            counts[
                "new" if db.execute("INSERT OR IGNORE INTO ratings VALUES (?, ?, ?, ?)", rating).rowcount else "known"
            ] += 1
    if blank:
        counts["blank"] = len(blank)
        log.warning("%s: left out for having no answer: %s.", path, ", ".join(f"row {number}" for number in blank))
    return counts


def _value(row: dict[str, str]) -> float | str | None:
    """None for what is neither a number nor blank."""
    try:
        answers = json.loads(row.get("Answer.taskAnswers") or "[]") if not row.get("Answer.rating") else []
        given = row.get("Answer.rating") or (answers[0].get("rating") if answers else None)
        return BLANK if given in (None, "", "{}") else float(given)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def _time(text: str, where: str) -> float:
    """As in "Tue Mar 05 10:11:12 PST 2019", or in ISO 8601."""
    try:
        if text[:4].isdecimal():
            moment = datetime.fromisoformat(text)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        return datetime.strptime(
            " ".join(_ZONES.get(p, p) for p in text.split()), "%a %b %d %H:%M:%S %z %Y"
        ).timestamp()
    except ValueError:
        raise InputError(f"{where}: {text!r:.40} is not a time as Mechanical Turk writes it") from None
