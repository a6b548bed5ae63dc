"""The tables of ratings.sqlite."""

import sqlite3

FORMAT = 2  # SQLite's user_version
# What each format adds to the one before.
_TABLES = {
    1: (
        "study (about TEXT NOT NULL)",
        "photos (name TEXT PRIMARY KEY, jpeg BLOB NOT NULL)",
        "items (id INTEGER PRIMARY KEY, content TEXT NOT NULL, photo TEXT)",
        "tasks (id TEXT PRIMARY KEY, item INTEGER NOT NULL, kind TEXT NOT NULL)",
        "raters (name TEXT PRIMARY KEY, token TEXT UNIQUE)",
        "ratings (rater TEXT, task TEXT, value INTEGER NOT NULL, at REAL NOT NULL, PRIMARY KEY (rater, task))",
        "leases (rater TEXT PRIMARY KEY, task TEXT NOT NULL, at REAL NOT NULL)",  # the task on a rater's screen
        "seen (rater TEXT, photo TEXT, at REAL NOT NULL, PRIMARY KEY (rater, photo))",  # when a photo was first shown
    ),
    2: (
        # Raters who came by the crowd link: the text that they agreed to, when, and their tasks as a JSON list.
        "participants (rater TEXT PRIMARY KEY, consent TEXT NOT NULL, at REAL NOT NULL, tasks TEXT NOT NULL)",
        "rejected_work (rater TEXT, task TEXT, PRIMARY KEY (rater, task))",  # on Mechanical Turk
    ),
}


def migrate(db: sqlite3.Connection, version: int) -> None:
    """To the latest format, from 0 for an empty file. No row changes."""
    for later in range(version + 1, FORMAT + 1):
        for table in _TABLES[later]:
            db.execute(f"CREATE TABLE {table}")
        db.execute(f"PRAGMA user_version = {later}")
