"""Finding the photo that a file names. A photo is never guessed."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from askew.core.dialog import Dialog, ImageId
from askew.core.errors import InputError

SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".gif", ".tif", ".tiff")
_ADDRESS = re.compile(r"([a-z][a-z0-9]+)://[^/]*([^?#]*)", re.IGNORECASE)
_ABSOLUTE = re.compile(r"/|~/|[A-Za-z]:/")


class RemotePhoto(InputError):
    pass


def _photos_in(folder: Path) -> Iterator[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder of photos")
    for parent, children, names in os.walk(folder):
        children[:] = sorted(child for child in children if not child.startswith("."))
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from (path for path in paths if path.suffix.lower() in SUFFIXES)


def _id_in_name(path: Path) -> str:
    number = re.search(r"(?:^|_)(\d{12})$", path.stem)
    return str(int(number[1])) if number else path.stem


def photos_by_id(folder: Path) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for path in _photos_in(folder):
        if found.setdefault(_id_in_name(path), path) != path:
            raise InputError(f"{path} and {found[_id_in_name(path)]} have the same id; keep one, or give --data FILE")
    return found


def with_photos(dialogs: list[Dialog], folder: Path) -> list[Dialog]:
    """Point each dialog at the file named after its id. A run checks the photos of the rounds that it uses."""
    found: dict[str, list[Path]] = defaultdict(list)
    for path in _photos_in(folder):
        padded = _id_in_name(path).zfill(12)
        for name in {_id_in_name(path), path.stem, path.name, padded if path.stem.endswith(padded) else path.stem}:
            found[name].append(path)

    def photo(name: ImageId) -> Path:
        if not (paths := found.get(str(name))):
            stem = f"{name:012}" if isinstance(name, int) else name
            return folder / (stem if stem.lower().endswith(SUFFIXES) else f"{stem}.jpg")
        # COCO's ids of twelve digits name one photo, whichever folder has it.
        rivals = [path for path in paths if path.parent != paths[0].parent and not re.search(r"\d{12}$", path.stem)]
        if rivals and paths[0].parent != folder:
            raise InputError(f"{paths[0]} and {rivals[0]} both have the id {name}; give --images the right folder")
        return paths[0]

    return [replace(dialog, image=photo(dialog.shown_id)) for dialog in dialogs]


class PhotoFinder:
    """Looks in the user's folder of photos, and then in the data file's own."""

    def __init__(self, beside: Path, folder: Path | None) -> None:
        if folder is not None and not folder.is_dir():
            raise InputError(f"{folder}: not a folder of photos")
        self._folder, self._folders = folder, [beside] if folder is None else [folder, beside]
        self.outside: dict[str, None] = {}  # the names that lead out of the user's folder of photos

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for path in _photos_in(self._folder) if self._folder else ():
            for name in (path.name, path.stem):
                found[_folded(name)].append(path)
        return found

    def find(self, given: str, where: str, row_id: ImageId | None = None) -> Path:
        """A photo that is not found gets the path where it should be, and is named when a round needs it."""
        address = _ADDRESS.match(given)
        remote = address is not None and address[1].lower() != "file"
        path = PurePosixPath((unquote(address[2]) if address else given).replace("\\", "/"))
        for folder in [] if remote else self._folders:
            if os.path.isfile(folder / path):  # noqa: PTH113 - this does not raise on a name that is too long
                allowed = self._folders if path.is_absolute() else [folder]
                if self._folder and not any(_within(folder / path, one) for one in allowed):
                    self.outside[given] = None
                return folder / path
        if len(namesakes := self._namesakes(path, remote, row_id)) == 1:
            return namesakes[0]
        if remote:
            raise RemotePhoto(f"{where}: askew downloads no photos; put {path.name:.80} in the --images folder")
        return self._folders[0] / path

    def _namesakes(self, path: PurePosixPath, remote: bool, row_id: ImageId | None) -> list[Path]:
        """The file may come from another machine, or from a system that ignores case."""
        found = self._by_name.get(_folded(path.name), [])
        from_elsewhere = remote or (_ABSOLUTE.match(str(path)) and not _within(Path(path), self._folders[0]))
        if from_elsewhere or len(path.parts) == 1:
            # ScienceQA calls every photo image.png, in a folder named after its question.
            return found if len(found) == 1 else [one for one in found if one.parent.name == str(row_id)]
        tail = _folded(f"/{path.parent}")
        return [one for one in found if _folded(_absolute(one).parent.as_posix()).endswith(tail)]


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - links are not followed, as a cache of photos is made of them


def _within(path: Path, folder: Path) -> bool:
    return _absolute(path).is_relative_to(_absolute(folder))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
