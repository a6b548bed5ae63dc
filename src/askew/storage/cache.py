"""The on-disk cache, for results that do not depend on the model under test."""

import hashlib
import json
import logging
import os
import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from platformdirs import user_cache_path

log = logging.getLogger("askew")
Key = TypeVar("Key")
Value = TypeVar("Value")


def cache_folder() -> Path:
    return Path(os.environ.get("ASKEW_CACHE") or user_cache_path("askew"))


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


class Cache:
    """JSON values under hashed keys. A cache that cannot be used costs time, never a run."""

    def __init__(self, *identity: Any) -> None:
        """`identity` is everything besides the key that the values depend on, a version included."""
        self._identity = digest(identity)
        self._path = cache_folder() / "results-1.sqlite"
        self._db: sqlite3.Connection | None = None

    def get(self, keys: Sequence[Key], compute: Callable[[list[Key]], Sequence[Value]]) -> list[Value]:
        """The value of each key; those that are missing are computed in one batch."""
        if not keys:
            return []
        hashes = [digest([self._identity, key]) for key in keys]
        stored = self._use(lambda db: _read(db, hashes))
        missing = {name: key for name, key in zip(hashes, keys, strict=True) if name not in stored}
        if missing:
            fresh = dict(zip(missing, map(json.dumps, compute(list(missing.values()))), strict=True))
            self._use(lambda db: db.executemany("INSERT OR REPLACE INTO results VALUES (?, ?)", fresh.items()))
            stored |= fresh
        return [json.loads(stored[name]) for name in hashes]

    def _use(self, action: Callable[[sqlite3.Connection], Value]) -> Value:
        try:
            if self._db is None:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._db = _connect(str(self._path))
            with self._db:
                return action(self._db)
        except (sqlite3.Error, OSError) as error:
            log.warning("Going on without the cache %s (%s). It is safe to delete.", self._path, error)
            self._db = _connect(":memory:")
            return action(self._db)


def _connect(path: str) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=30, check_same_thread=False)
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA synchronous = NORMAL")
    db.execute("CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID")
    return db


def _read(db: sqlite3.Connection, hashes: list[str]) -> dict[str, str]:
    """A value that is damaged counts as missing."""
    query = "SELECT * FROM results WHERE key IN (SELECT value FROM json_each(?)) AND json_valid(value)"
    return dict(db.execute(query, [json.dumps(hashes)]))
