"""Reading dialogs."""

from dataclasses import replace
from pathlib import Path

from askew.data.features import FeatureFile
from askew.data.photos import with_photos
from askew.data.visdial import read_dialogs, with_relevance
from askew.dialog import Dialog
from askew.errors import InputError


def load(
    path: str | Path,
    *,
    dense: str | Path | None = None,
    images: str | Path | None = None,
    features: str | Path | None = None,
) -> list[Dialog]:
    """Read a dialog file, with its dense annotations, folder of photos and feature file if there are any."""
    dialogs = read_dialogs(Path(path))
    if not dialogs:
        raise InputError(f"{path}: holds no dialogs")
    if dense is not None:
        dialogs = with_relevance(dialogs, Path(dense))
    if images is not None:
        dialogs = with_photos(dialogs, Path(images))
    if features is not None:
        file = FeatureFile(Path(features))
        dialogs = [replace(dialog, features=file) for dialog in dialogs]
    return dialogs
