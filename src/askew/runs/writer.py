"""Creating a run folder, or taking one up again, so that no failure damages what is in it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from askew.core.dialog import Round
from askew.core.errors import InputError
from askew.core.records import Record
from askew.data.photos import as_jpeg, open_photo
from askew.engine.selection import by_dialog, stored, thumbnail_name
from askew.runs.folder import Run
from askew.storage.files import append_line, replacing, write_json
from askew.storage.folders import require_same

THUMBNAIL_SIDE = 384
_MUST_MATCH = ("command", "settings", "fingerprints")
_OWN_FILES = ("records.jsonl", "dialogs.jsonl", "summary.json", "report.html", "ranks.json", "replies.jsonl")


def open_run(path: Path, info: dict[str, Any], rounds: Sequence[Round]) -> Run:
    """The run in this folder, if it is the same run, or else a new one."""
    if (path / "run.json").exists():
        run = Run(path)
        stored_run, wanted = ({part: source.get(part) for part in _MUST_MATCH} for source in (run.info, info))
        require_same(stored_run, wanted, f"{path} holds another run")
    elif taken := [name for name in _OWN_FILES if (path / name).exists()]:
        raise InputError(f"{path}: holds a {taken[0]} but no run.json; choose another --out")
    else:
        write_json(path / "run.json", info)
        run = Run(path)
    if not (path / "dialogs.jsonl").exists():
        _store_dialogs(path, rounds)
    return run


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
