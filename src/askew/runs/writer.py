"""Creating a run folder, or taking one up again, so that no failure damages what is in it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from askew.data.files import append_line, replacing, write_json
from askew.data.photos import as_jpeg, open_photo
from askew.dialog import Round
from askew.errors import InputError, describe
from askew.records import Record
from askew.runs.folder import Run
from askew.runs.selection import by_dialog, stored, thumbnail_name

THUMBNAIL_SIDE = 384
_MUST_MATCH = ("command", "settings", "fingerprints")
_OWN_FILES = ("records.jsonl", "dialogs.jsonl", "summary.json", "report.html", "ranks.json", "replies.jsonl")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """One command a folder. The system frees the lock if that command is killed."""
    lock = FileLock(path / ".lock")
    try:
        path.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(f"{path}: another askew command is writing to this folder") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be used as a run folder ({describe(error)})") from error
    try:
        yield
    finally:
        lock.release()


def open_run(path: Path, info: dict[str, Any], rounds: Sequence[Round]) -> Run:
    """The run in this folder, if it is the same run, or else a new one."""
    if (path / "run.json").exists():
        run = Run(path)
        wanted = json.loads(json.dumps({part: info[part] for part in _MUST_MATCH}))
        if changes := list(_differences({part: run.info.get(part) for part in _MUST_MATCH}, wanted, "")):
            raise InputError(f"{path} holds another run: {'; '.join(changes[:4])}. Choose another --out")
    elif taken := [name for name in _OWN_FILES if (path / name).exists()]:
        raise InputError(f"{path}: holds a {taken[0]} but no run.json; choose another --out")
    else:
        write_json(path / "run.json", info)
        run = Run(path)
    if not (path / "dialogs.jsonl").exists():
        _store_dialogs(path, rounds)
    return run


def _differences(old: Any, new: Any, name: str) -> Iterator[str]:
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        for key in old:  # a setting that the stored run does not know was added in a later release
            yield from _differences(old[key], new.get(key), f"{name}.{key}".lstrip("."))
        if name.endswith("arguments"):
            yield from (f"{name}.{key} is new" for key in new if key not in old)
    elif old != new and name.startswith("fingerprints.data"):
        yield f"the data's {name.rpartition('.')[2]} differ"
    elif old != new:
        short = name.removeprefix("settings.").removeprefix("fingerprints.")
        yield f"{short} was {json.dumps(old)[:80]} and is now {json.dumps(new)[:80]}"


def _store_dialogs(path: Path, rounds: Sequence[Round]) -> None:
    with replacing(path / "dialogs.jsonl") as file:
        for dialog, members in by_dialog(rounds):
            name = None
            if dialog.image is not None:
                name = thumbnail_name(dialog.image)
                (path / "thumbnails").mkdir(exist_ok=True)
                (path / "thumbnails" / name).write_bytes(as_jpeg(open_photo(dialog.image, THUMBNAIL_SIDE), 80))
            file.write(stored(dialog, members, name).model_dump_json() + "\n")


def append_record(run: Run, record: Record) -> None:
    append_line(run.path / "records.jsonl", record.model_dump_json())
