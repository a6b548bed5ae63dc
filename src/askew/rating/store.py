"""A study's folder: one SQLite file with its items, photos, raters and ratings."""

import hmac
import json
import logging
import secrets
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from askew.analysis.results import Result
from askew.core.errors import InputError, describe
from askew.rating.controls import draw_controls
from askew.rating.items import Item, Source
from askew.rating.rated_runs import describe_run, find_runs, identity
from askew.rating.schema import FORMAT, migrate
from askew.rating.tasks import KINDS
from askew.runs.folder import Run
from askew.storage.cache import file_digest
from askew.storage.formats import require_format

log = logging.getLogger("askew")
FILE = "ratings.sqlite"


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
    about: dict[str, Any]
    tasks: dict[str, Task]  # in the order of their items

    def __init__(self, folder: Path, runs: Sequence[Run] = (), design: Design | None = None) -> None:
        """Open the study in the folder. Given runs and a design, create it, or require it to be that study."""
        self.folder, self._lock = folder, threading.RLock()
        if design is None and not (folder / FILE).is_file():
            raise InputError(f"{folder}: not a rating study, as it has no {FILE}")
        if (folder / "run.json").exists():
            raise InputError(f"{folder} is a run; give the ratings a folder of their own")
        try:
            folder.mkdir(parents=True, exist_ok=True)
            (folder / FILE).touch(mode=0o600)  # it holds the raters' links
            self._db = sqlite3.connect(folder / FILE, timeout=30, isolation_level=None, check_same_thread=False)
            self._db.execute("PRAGMA synchronous = FULL")
            self._open(runs, design)
        except (sqlite3.DatabaseError, OSError) as error:
            raise InputError(f"{folder / FILE}: cannot be used ({describe(error)})") from error

    def _open(self, runs: Sequence[Run], design: Design | None) -> None:
        with self.transaction() as db:
            [version] = db.execute("PRAGMA user_version").fetchone()
            if version or not design:
                require_format(version, FORMAT, self.folder / FILE)
            migrate(db, version)
            if design and not version:
                _create(db, self.folder, runs, design)
            self._read(db)
        self.design = Design(**self.about["design"])
        if design and (design != self.design or list(map(identity, runs)) != [r["id"] for r in self.about["runs"]]):
            raise InputError(
                f"{self.folder} holds a study of other runs or settings ({self.design}); choose another --out"
            )
        self.runs = list(runs) or find_runs(self.about["runs"], self.folder)
        if self.design.review and version:
            self.catch_up()

    def _read(self, db: sqlite3.Connection) -> None:
        self.about = json.loads(db.execute("SELECT about FROM study").fetchone()[0])
        rows = db.execute(
            "SELECT tasks.id, kind, item, content, photo FROM tasks JOIN items ON items.id = item ORDER BY item"
        )
        self.tasks = {t: Task(t, kind, n, Item.model_validate_json(item), photo) for t, kind, n, item, photo in rows}

    def catch_up(self) -> None:
        """A review takes in the flips that its runs have gained, and their present rates."""
        if not self.runs:
            return
        source = Source([Result(run, reviewed=False) for run in self.runs])
        with self.transaction() as db:
            self._read(db)  # another process may have caught up already
            known = {task.item.key: task.item_id for task in self.tasks.values()}
            for item in source.draw(None, Random(self.design.seed)):
                if item.key in known:  # an item of format 1 lacks some fields
                    db.execute("UPDATE items SET content = ? WHERE id = ?", (_content(item), known[item.key]))
                else:
                    _add(db, item, ["review"])
            self.remember(db, runs=[describe_run(result, self.folder) for result in source.results])
            self._read(db)

    def remember(self, db: sqlite3.Connection, **values: Any) -> None:
        self.about |= values
        db.execute("UPDATE study SET about = ?", [json.dumps(self.about)])

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """On disk when it ends, or not at all."""
        with self._lock, self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield self._db

    @property
    def real_tasks(self) -> list[Task]:
        return [task for task in self.tasks.values() if not task.item.control]

    @property
    def controls(self) -> list[Task]:
        return [task for task in self.tasks.values() if task.item.control]

    def is_of(self, run: Run) -> bool:
        return any(described["id"] == identity(run) for described in self.about["runs"])

    def keyed_hash(self, text: str) -> str:
        return hmac.digest(self.about["salt"].encode(), text.encode(), "sha256").hex()

    def links(self, count: int) -> dict[str, str]:
        """The secret part of each personal link, for at least this many raters."""
        with self.transaction() as db:
            for number in range(1, count + 1):
                db.execute("INSERT OR IGNORE INTO raters VALUES (?, ?)", (f"rater {number}", new_token()))
            return dict(db.execute("SELECT name, token FROM raters WHERE name LIKE 'rater %' ORDER BY rowid"))

    def rater(self, token: str) -> str | None:
        with self.transaction() as db:
            return next((name for [name] in db.execute("SELECT name FROM raters WHERE token = ?", [token])), None)

    def jpeg(self, photo: str) -> bytes:
        with self.transaction() as db:
            return bytes(db.execute("SELECT jpeg FROM photos WHERE name = ?", [photo]).fetchone()[0])


def new_token() -> str:
    return secrets.token_urlsafe(24)


def _create(db: sqlite3.Connection, folder: Path, runs: Sequence[Run], design: Design) -> None:
    # A study leaves out what a review has rejected, as the run's figures do.
    source, random = Source([Result(run, reviewed=not design.review) for run in runs]), Random(design.seed)
    items = source.draw(design.items, random)
    if not items:
        raise InputError(f"there is nothing to rate: no right answer flipped in {', '.join(str(r.path) for r in runs)}")
    for item in items:
        _add(db, item, ["review"] if design.review else item.kinds)
    if not design.review:
        for item, kind in draw_controls(source, items, random):
            _add(db, item, [kind])
        for result in source.results:
            if result.outcomes.total() < (result.info.rounds or 0):
                log.warning("%s is unfinished. The study is of the flips that it has now.", result.run.path)
    described = [describe_run(result, folder) for result in source.results]
    about = {"design": design._asdict(), "runs": described, "salt": secrets.token_hex(16)}
    db.execute("INSERT INTO study VALUES (?)", [json.dumps(about)])


def _add(db: sqlite3.Connection, item: Item, kinds: Iterable[str]) -> None:
    photo = file_digest(item.photo) if item.photo else None
    if item.photo:
        db.execute("INSERT OR IGNORE INTO photos VALUES (?, ?)", (photo, item.photo.read_bytes()))
    [number] = db.execute("SELECT count(*) FROM items").fetchone()
    db.execute("INSERT INTO items VALUES (?, ?, ?)", (number, _content(item), photo))
    for kind in kinds:  # an id must not tell a control from an item
        db.execute("INSERT INTO tasks VALUES (?, ?, ?)", (secrets.token_hex(8), number, kind))


def _content(item: Item) -> str:
    return item.model_dump_json(exclude={"photo"})
