"""A run's stored replies under another judge, as a new run folder. The model under test is asked nothing."""

import json
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from askew.attacks.verdicts import BY_CONSTRUCTION
from askew.core.dialog import Dialog, ImageId, Round, RoundKey, Turn
from askew.core.errors import InputError, ModelError, Stopped
from askew.core.records import Judgement, Record, StoredDialog
from askew.core.text import Rewording
from askew.engine.loop import Progress
from askew.engine.rejudging import first_case, rejudged, stored_variants
from askew.grading.judges import Agree, Judge, load_judge
from askew.grading.languages import is_language_warning, language_warning
from askew.models.contract import Model
from askew.runs.folder import Run
from askew.runs.info import RunInfo
from askew.runs.table import as_asked
from askew.storage.files import replacing, write_json
from askew.storage.folders import locked

BATCH = 64  # rounds whose first replies are graded together
CHANGES = "changes.jsonl"
_COPIED = ("dialogs.jsonl", "suite.jsonl", "replies.jsonl", "rejected.jsonl")
_JUDGED_AGAIN = "These replies were judged again"


class Change(NamedTuple):
    image_id: ImageId
    round_id: int
    text: str  # the question or the rewording
    reply: str
    before: bool | None
    after: bool | None
    reason: str | None


class Regraded(NamedTuple):
    run: Run
    replies: int
    changes: list[Change]
    need_queries: list[RoundKey]


def regrade(
    source: Run,
    given: Model | Agree | str | None,
    out: Path,
    sum_up: Callable[[Run], object],
    progress: Progress | None = None,
) -> Regraded:
    """`sum_up` is called while the new folder is still locked. Its run.json comes last, so no half of a run is left."""
    if source.about.settings.answers == "ranked":
        raise InputError(f"{source.path} ranked given answers, so it has no written replies to judge")
    judge = load_judge(given, from_server=(source.path / "replies.jsonl").exists())
    records, dialogs = source.records(), source.dialogs()
    for record in records:
        if record.image_id not in dialogs or not 0 < record.round_id <= len(dialogs[record.image_id].turns):
            raise InputError(f"{source.path}: dialogs.jsonl lacks dialog {record.image_id}, round {record.round_id}")
    with locked(out):
        if (out / "run.json").exists():
            raise InputError(f"{out} holds a run already; choose another --out")
        try:
            if judge.remote:
                judge.remote.start()
                judge.remote.keep_replies_in(out / "judge-replies.jsonl")
            judged = list(_judged(records, dialogs, source.about, judge, progress))
        except (ModelError, Stopped) as error:
            raise InputError(f"no run was written: {error}") from error
        replies = [change for old, new in zip(records, judged, strict=True) for change in _verdicts(old, new, dialogs)]
        changes = [change for change in replies if change.before != change.after]
        _copy_files(source, dialogs, out)
        with replacing(out / "records.jsonl") as file:
            file.writelines(record.model_dump_json() + "\n" for record in judged)
        with replacing(out / CHANGES) as file:
            file.writelines(json.dumps({"askew_format": 1, **change._asdict()}) + "\n" for change in changes)
        write_json(out / "run.json", _described(source.about, judge, records, judged, dialogs).stored())
        sum_up(run := Run(out))
    return Regraded(run, len(replies), changes, [record.key for record in judged if record.needs_queries])


def _judged(
    records: Sequence[Record],
    dialogs: Mapping[ImageId, StoredDialog],
    about: RunInfo,
    judge: Judge,
    progress: Progress | None,
) -> Iterator[Record]:
    for start in range(0, len(records), BATCH):
        batch = records[start : start + BATCH]
        judge.grade([first_case(r, dialogs[r.image_id], about) for r in batch if r.outcome != "error"])  # it keeps them
        for done, record in enumerate(batch, start + 1):
            dialog, validate = dialogs[record.image_id], partial(_validity, about)
            yield record if record.outcome == "error" else rejudged(record, dialog, about, judge, validate)
            if progress:
                progress(done, len(records))


def _validity(about: RunInfo, rewording: Rewording) -> Judgement | None:
    """Of an attack's edit that is a flip only now."""
    from askew.validity.checker import load_checker

    if not about.settings.validity:
        return None
    if rewording.family != "synonym":
        return BY_CONSTRUCTION
    [found] = load_checker("auto").judge([rewording.sentences], about.settings.confidence or 0)
    return found.model_copy(update={"valid": True}) if about.settings.recipe == "strict" else found  # it tries no other


def _verdicts(old: Record, new: Record, dialogs: Mapping[ImageId, StoredDialog]) -> Iterator[Change]:
    if old.outcome != "error":
        dialog = dialogs[old.image_id]
        before, after = ([as_asked(record, dialog), *stored_variants(record, dialog)] for record in (old, new))
        for was, now in zip(before, after, strict=True):
            yield Change(*old.key, now.text, now.answer, was.right, now.right, now.reason)


def _copy_files(source: Run, dialogs: Mapping[ImageId, StoredDialog], out: Path) -> None:
    """A run may come from somebody else, so a link in it is not followed."""
    for path in (source.path / name for name in _COPIED):
        if path.is_file() and not path.is_symlink():
            shutil.copyfile(path, out / path.name)
    for thumbnail in filter(None, map(source.thumbnail, dialogs.values())):
        (out / "thumbnails").mkdir(exist_ok=True)
        shutil.copyfile(thumbnail, out / "thumbnails" / thumbnail.name)


def _described(
    old: RunInfo,
    judge: Judge,
    before: Sequence[Record],
    after: Sequence[Record],
    dialogs: Mapping[ImageId, StoredDialog],
) -> RunInfo:
    about = old.model_copy(deep=True)
    about.settings.judge, about.fingerprints["judge"] = judge.name, judge.fingerprint
    rounds = [_round(record, dialogs[record.image_id]) for record in after]
    kept = [note for note in old.notes if not is_language_warning(note) and not note.startswith(_JUDGED_AGAIN)]
    about.notes = [*kept, *filter(None, [language_warning(rounds, judge.name), _caveats(old, before, after)])]
    return about


def _round(record: Record, dialog: StoredDialog) -> Round:
    turns = tuple(Turn(turn.question, next(iter(turn.answers), None)) for turn in dialog.turns)
    return Round(Dialog(dialog.image_id, "", turns), record.round_id)


def _caveats(old: RunInfo, before: Sequence[Record], after: Sequence[Record]) -> str | None:
    """What a run under the new judge would have done otherwise."""
    new_flips = sum(
        now.right is False and not (was.right is False and one.right_before)
        for one, other in zip(before, after, strict=True)
        for was, now in zip(one.variants, other.variants, strict=False)
        if other.outcome == "success"
    )
    unstored = sum(bool(record.tried) and not record.variants and record.outcome == "held" for record in after)
    found = []
    if new_flips and any(record.control for record in before):  # only a model that may vary has a control
        found.append(f"New flips, which were not asked a second time: {new_flips:,}.")
    if unstored:
        found.append(f"Rounds that held, whose replies to edits were not stored and keep their verdicts: {unstored:,}.")
    return " ".join([f"{_JUDGED_AGAIN}, after the judge {old.settings.judge}.", *found]) if found else None
