"""Handing tasks to raters, and taking their ratings."""

import hashlib
import sqlite3
import time
from collections import Counter
from typing import NamedTuple

from askew.rating.store import Study, Task
from askew.rating.tasks import KINDS


class Conflict(Exception):
    """The request does not fit what is on this rater's screen now."""


class Screen(NamedTuple):
    task: Task | None  # None when the rater is finished or has to wait
    done: int
    left: int  # as things stand; other raters will take some
    undo: str | None  # the task whose rating can be taken back


class Desk:
    def __init__(self, study: Study, lease_seconds: float) -> None:
        self._study, self._lease = study, lease_seconds

    def screen(self, rater: str) -> Screen:
        """The task that the rater has open, or else their next one."""
        with self._study.transaction() as db:
            now = time.time()
            done = {task for [task] in db.execute("SELECT task FROM ratings WHERE rater = ?", [rater])}
            seen = _seen(db, rater)
            ratings = Counter(dict(db.execute("SELECT task, count(*) FROM ratings GROUP BY task")))
            held = db.execute("SELECT task FROM leases WHERE rater != ? AND at > ?", (rater, now - self._lease))
            taken = ratings + Counter(task for [task] in held)
            own = db.execute(
                "SELECT task FROM leases WHERE rater = ? AND at > ?", (rater, now - self._lease)
            ).fetchone()

            allowed = [
                t for t in self._study.tasks.values() if t.id not in done and (t.shows_photo or t.photo not in seen)
            ]
            wanted = [t for t in allowed if not t.item.control and ratings[t.id] < self._study.design.per_item]
            # Controls go to every rater, for as long as there is real work for them to hide among.
            phases = {task.shows_photo for task in wanted}
            controls = [task for task in allowed if task.item.control and task.shows_photo in phases]
            task = self._study.tasks[own[0]] if own else self._choose(rater, wanted, controls, taken)

            db.execute("DELETE FROM leases WHERE rater = ?", [rater])
            if task:
                db.execute("INSERT INTO leases VALUES (?, ?, ?)", (rater, task.id, now))
                if task.shows_photo:
                    db.execute("INSERT OR IGNORE INTO seen VALUES (?, ?, ?)", (rater, task.photo, now))
            return Screen(task, len(done), len(wanted) + len(controls), self._undoable(db, rater))

    def _choose(self, rater: str, wanted: list[Task], controls: list[Task], taken: Counter[str]) -> Task | None:
        # A photo stays hidden while this rater may still be needed for a task without it, should another give up.
        needed_blind = {task.photo for task in wanted if not task.shows_photo}
        free = [task for task in wanted if taken[task.id] < self._study.design.per_item]
        free = [task for task in free if not (task.shows_photo and task.photo in needed_blind)]
        phases = {task.shows_photo for task in free}
        free += [c for c in controls if c.shows_photo in phases and not (c.shows_photo and c.photo in needed_blind)]

        def order(task: Task) -> tuple[bool, bytes]:
            shuffled = hashlib.blake2b(f"{self._study.design.seed}/{rater}/{task.item_id}/{task.kind}".encode())
            return task.shows_photo, shuffled.digest()

        return min(free, key=order, default=None)

    def rate(self, rater: str, task_id: str, value: int) -> None:
        """A second submit of a rated task changes nothing."""
        with self._study.transaction() as db:
            if db.execute("SELECT 1 FROM ratings WHERE rater = ? AND task = ?", (rater, task_id)).fetchone():
                return
            if not db.execute("DELETE FROM leases WHERE rater = ? AND task = ?", (rater, task_id)).rowcount:
                raise Conflict("This task is no longer open.")
            if value not in KINDS[self._study.tasks[task_id].kind].choices:
                raise Conflict("That is not one of the choices.")
            db.execute("INSERT INTO ratings VALUES (?, ?, ?, ?)", (rater, task_id, value, time.time()))

    def undo(self, rater: str, task_id: str) -> None:
        with self._study.transaction() as db:
            if self._undoable(db, rater) != task_id:
                raise Conflict("That rating can no longer be taken back.")
            db.execute("DELETE FROM ratings WHERE rater = ? AND task = ?", (rater, task_id))
            db.execute("INSERT OR REPLACE INTO leases VALUES (?, ?, ?)", (rater, task_id, time.time()))

    def _undoable(self, db: sqlite3.Connection, rater: str) -> str | None:
        last = db.execute("SELECT task FROM ratings WHERE rater = ? ORDER BY rowid DESC LIMIT 1", [rater]).fetchone()
        task = self._study.tasks[last[0]] if last else None
        return task.id if task and (task.shows_photo or task.photo not in _seen(db, rater)) else None

    def photo(self, rater: str, task_id: str) -> bytes | None:
        """Only that of the task on the rater's screen, and only if that task shows it."""
        with self._study.transaction() as db:
            is_open = db.execute("SELECT 1 FROM leases WHERE rater = ? AND task = ?", (rater, task_id)).fetchone()
        task = self._study.tasks[task_id] if is_open else None
        return self._study.jpeg(task.photo) if task and task.photo and task.shows_photo else None


def _seen(db: sqlite3.Connection, rater: str) -> set[str]:
    return {photo for [photo] in db.execute("SELECT photo FROM seen WHERE rater = ?", [rater])}
