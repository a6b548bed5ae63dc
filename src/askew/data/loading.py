"""Reading dialogs."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from askew.core.dialog import Dialog
from askew.core.errors import InputError
from askew.data.chats import NotReplayable, dialog_from_chat, messages_of
from askew.data.features import FeatureFile
from askew.data.layout import entries, layout_of
from askew.data.photos import PhotoFinder, with_photos
from askew.data.table import open_table
from askew.data.turns import dialogs_from_rows, identifier
from askew.data.visdial import read_dialogs, with_relevance

log = logging.getLogger("askew")
NAMED = 10  # in a warning; run.json names them all


class Dialogs(list[Dialog]):
    """`skipped` names each conversation of the file that cannot be replayed, and why."""

    def __init__(self, dialogs: Iterable[Dialog], skipped: list[str]) -> None:
        super().__init__(dialogs)
        self.skipped = skipped


def load(
    path: str | Path,
    *,
    dense: str | Path | None = None,
    images: str | Path | None = None,
    features: str | Path | None = None,
) -> Dialogs:
    """Read a dialog file, with its dense annotations, folder of photos and feature file if there are any."""
    path, folder = Path(path), None if images is None else Path(images)
    layout, photos = layout_of(path), PhotoFinder(path.parent, folder)
    skipped: list[str] = []
    if layout == "visdial":
        dialogs = read_dialogs(path)
    elif layout == "table":
        dialogs = dialogs_from_rows(open_table(path).rows(), photos)
    elif messages_of(next(entries(path, layout), ("", {}))[1]) is None:
        dialogs = dialogs_from_rows(entries(path, layout), photos)
    else:
        dialogs, skipped = _chats(entries(path, layout), photos)
    if not dialogs:
        raise InputError(f"{path}: holds no dialogs" + (f". {describe_skipped(skipped)}" if skipped else ""))
    if skipped:
        log.warning("%s: %s", path, describe_skipped(skipped))
    if dense is not None:
        dialogs = with_relevance(dialogs, Path(dense))
    if folder is not None and not any(dialog.image for dialog in dialogs):
        dialogs = with_photos(dialogs, folder)
    if features is not None:
        file = FeatureFile(Path(features))
        dialogs = [replace(dialog, features=file) for dialog in dialogs]
    return Dialogs(dialogs, skipped)


def _chats(found: Iterable[tuple[str, dict[str, Any]]], photos: PhotoFinder) -> tuple[list[Dialog], list[str]]:
    dialogs, skipped, uses = [], [], Counter[str]()
    for number, (where, entry) in enumerate(found, 1):
        given = next((entry[key] for key in ("id", "dialog") if entry.get(key) is not None), number)
        name = identifier(given, f"{where}: the id")
        uses[str(name)] += 1
        if uses[str(name)] > 1:  # LLaVA's own files use an id more than once
            name = f"{name}#{uses[str(name)]}"
        try:
            dialogs.append(dialog_from_chat(entry, name, where, photos))
        except NotReplayable as reason:
            skipped.append(f"{name} ({reason})")
    return dialogs, skipped


def describe_skipped(skipped: list[str]) -> str:
    more = f" and {len(skipped) - NAMED:,} more" if len(skipped) > NAMED else ""
    return f"Conversations left out, as they cannot be replayed: {len(skipped):,}: {', '.join(skipped[:NAMED])}{more}."
