"""A study's folder: one SQLite file with its items, photos, raters and ratings."""

import json
import secrets
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from askew.analysis.results import Result
from askew.analysis.summary import summarize
from askew.core.errors import InputError
from askew.rating.items import Item, draw_items
from askew.rating.tasks import KINDS, PASSING, STUDY_KINDS
from askew.runs.folder import Run
from askew.storage.cache import digest, file_digest
from askew.storage.formats import require_format

FORMAT = 1  # SQLite's user_version
FILE = "ratings.sqlite"
_TABLES = (
    "study (about TEXT NOT NULL)",
    "photos (name TEXT PRIMARY KEY, jpeg BLOB NOT NULL)",
    "items (id INTEGER PRIMARY KEY, content TEXT NOT NULL, photo TEXT)",
    "tasks (id TEXT PRIMARY KEY, item INTEGER NOT NULL, kind TEXT NOT NULL)",
    "raters (name TEXT PRIMARY KEY, token TEXT UNIQUE)",
    "ratings (rater TEXT, task TEXT, value INTEGER NOT NULL, at REAL NOT NULL, PRIMARY KEY (rater, task))",
    "leases (rater TEXT PRIMARY KEY, task TEXT NOT NULL, at REAL NOT NULL)",  # the task on a rater's screen
    "seen (rater TEXT, photo TEXT, at REAL NOT NULL, PRIMARY KEY (rater, photo))",  # when a photo was first shown
)


class Design(NamedTuple):
    items: int | None  # None for every flip
    per_item: int
    seed: int
    review: bool = False


class Task(NamedTuple):
    id: str
    kind: str
    item_id: int
    item: Item
    photo: str | None  # the item's, whether or not this task shows it

    @property
    def shows_photo(self) -> bool:
        return self.photo is not None and KINDS[self.kind].shows_photo


class Study:
    def __init__(self, folder: Path, runs: Sequence[Run] = (), design: Design | None = None) -> None:
        """Open the study in the folder. Given runs and a design, create it, or require it to be that study."""
        self.folder, self._lock = folder, threading.RLock()
        if design is None and not (folder / FILE).is_file():
            raise InputError(f"{folder}: not a rating study, as it has no {FILE}")
        if (folder / "run.json").exists():
            raise InputError(f"{folder} is a run; give the ratings a folder of their own")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / FILE).touch(mode=0o600)  # it holds the raters' links
        self._db = sqlite3.connect(folder / FILE, timeout=30, isolation_level=None, check_same_thread=False)
        try:
            self._db.execute("PRAGMA synchronous = FULL")
            self._open(runs, design)
        except sqlite3.DatabaseError as error:
            raise InputError(f"{folder / FILE}: cannot be used ({error})") from error

    def _open(self, runs: Sequence[Run], design: Design | None) -> None:
        with self.transaction() as db:
            [version] = db.execute("PRAGMA user_version").fetchone()
            if version == 0 and design:
                _create(db, runs, design)
            else:
                require_format(version, FORMAT, self.folder / FILE)
            self.about: dict[str, Any] = json.loads(db.execute("SELECT about FROM study").fetchone()[0])
            rows = db.execute("SELECT tasks.id, kind, item, content, photo FROM tasks JOIN items ON items.id = item")
            self.tasks = {
                t: Task(t, kind, n, Item.model_validate_json(item), photo) for t, kind, n, item, photo in rows
            }
        self.design = Design(**self.about["design"])
        if design and (design, [_identity(run) for run in runs]) != (
            self.design,
            [r["id"] for r in self.about["runs"]],
        ):
            raise InputError(
                f"{self.folder} holds a study of other runs or settings ({self.design}); choose another --out"
            )

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """On disk when it ends, or not at all."""
        with self._lock, self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield self._db

    def is_of(self, run: Run) -> bool:
        return any(described["id"] == _identity(run) for described in self.about["runs"])

    def links(self, count: int) -> dict[str, str]:
        """The secret part of each rater's link, for at least this many raters."""
        with self.transaction() as db:
            for number in range(1, count + 1):
                db.execute("INSERT OR IGNORE INTO raters VALUES (?, ?)", (f"rater {number}", secrets.token_urlsafe(24)))
            return dict(db.execute("SELECT name, token FROM raters WHERE token IS NOT NULL ORDER BY rowid"))

    def jpeg(self, photo: str) -> bytes:
        with self.transaction() as db:
            return bytes(db.execute("SELECT jpeg FROM photos WHERE name = ?", [photo]).fetchone()[0])


def _identity(run: Run) -> str:
    return digest([run.info[part] for part in ("settings", "fingerprints")])


def _create(db: sqlite3.Connection, runs: Sequence[Run], design: Design) -> None:
    items = draw_items(runs, design.items, design.seed, controls=not design.review)
    for table in _TABLES:
        db.execute(f"CREATE TABLE {table}")
    db.execute(f"PRAGMA user_version = {FORMAT}")
    described = [
        {
            "id": _identity(run),
            "name": run.path.resolve().name,
            "flips": summarize(Result(run)).get("flips", {}).get("any"),
        }
        for run in runs
    ]
    about = {"design": design._asdict(), "runs": described, "salt": secrets.token_hex(16)}
    db.execute("INSERT INTO study VALUES (?)", [json.dumps(about)])
    for number, item in enumerate(items):
        photo = file_digest(item.photo) if item.photo else None
        if item.photo:
            db.execute("INSERT OR IGNORE INTO photos VALUES (?, ?)", (photo, item.photo.read_bytes()))
        db.execute("INSERT INTO items VALUES (?, ?, ?)", (number, item.model_dump_json(exclude={"photo"}), photo))
        for kind in ("review",) if design.review else STUDY_KINDS:
            if (photo or kind != "meaning_with_photo") and (not item.control or (item.control, kind) in PASSING):
                # An id must not tell a control from an item.
                db.execute("INSERT INTO tasks VALUES (?, ?, ?)", (secrets.token_hex(8), number, kind))
