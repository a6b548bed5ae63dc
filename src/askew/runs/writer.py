"""Creating a run folder, or taking one up again, so that no failure damages what is in it."""

from collections.abc import Sequence
from pathlib import Path

from askew.core.dialog import Dialog, Round, by_dialog
from askew.core.errors import InputError
from askew.core.records import Record, StoredDialog, StoredTurn
from askew.data.photos import as_jpeg, open_photo
from askew.runs.folder import Run
from askew.runs.info import RunInfo
from askew.storage.cache import digest
from askew.storage.files import append_line, replacing, write_json
from askew.storage.folders import require_same

THUMBNAIL_SIDE = 384
_MUST_MATCH = ("command", "settings", "fingerprints")
_OWN_FILES = ("records.jsonl", "dialogs.jsonl", "summary.json", "report.html", "ranks.json", "replies.jsonl")


def open_run(path: Path, info: RunInfo, rounds: Sequence[Round]) -> Run:
    """The run in this folder, if it is the same run, or else a new one."""
    if (path / "run.json").exists():
        run = Run(path)
        stored_run, wanted = ({part: source[part] for part in _MUST_MATCH} for source in (run.info, info.stored()))
        if "image" in info.settings.without:  # the first release hashed the photos even where it withheld them
            stored_run["fingerprints"]["data"].pop("photos", None)
        stored_run["fingerprints"]["model"].setdefault("extra_body", None)  # it had no such setting either
        require_same(stored_run, wanted, f"{path} holds another run")
    elif taken := [name for name in _OWN_FILES if (path / name).exists()]:
        raise InputError(f"{path}: holds a {taken[0]} but no run.json; choose another --out")
    else:
        write_json(path / "run.json", info.stored())
        run = Run(path)
    if not (path / "dialogs.jsonl").exists():
        _store_dialogs(path, rounds)
    return run


def _store_dialogs(path: Path, rounds: Sequence[Round]) -> None:
    with replacing(path / "dialogs.jsonl") as file:
        for dialog, members in by_dialog(rounds):
            name = None
            if dialog.image is not None:
                name = f"{digest(str(dialog.image))}.jpg"
                (path / "thumbnails").mkdir(exist_ok=True)
                (path / "thumbnails" / name).write_bytes(as_jpeg(open_photo(dialog.image, THUMBNAIL_SIDE), 80))
            file.write(stored(dialog, members, name).model_dump_json() + "\n")


def stored(dialog: Dialog, rounds: Sequence[Round], thumbnail: str | None = None) -> StoredDialog:
    used = {round_.round_id for round_ in rounds}
    turns = [
        StoredTurn(
            question=turn.question,
            answers=list(turn.answers),
            options=list(turn.options) if number in used else [],
            relevance=list(turn.relevance) if turn.relevance and number in used else None,
            crowd=list(turn.crowd),
            multiple_choice=turn.multiple_choice,
            category=turn.category,
            id=turn.id,
        )
        for number, turn in enumerate(dialog.turns[: max(used)], 1)
    ]
    image = str(dialog.image.resolve()) if dialog.image else None
    shared = {name: getattr(dialog, name) for name in ("image_id", "caption", "system", "alias")}
    return StoredDialog(**shared, turns=turns, image=image, thumbnail=thumbnail)


def save_info(run: Run) -> None:
    write_json(run.path / "run.json", run.info)


def append_record(run: Run, record: Record) -> None:
    append_line(run.path / "records.jsonl", record.model_dump_json())
