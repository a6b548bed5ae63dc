"""Photos inside a data file. They stay there until a run needs them, and then go to the cache."""

import base64
import hashlib
import re
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, TypeAlias

from askew.core.dialog import Dialog, PackedPhoto, PhotoStore
from askew.core.errors import InputError, describe
from askew.data.cells import is_empty, structured
from askew.data.columns import Row
from askew.data.photos import check_photo
from askew.data.sources import Source
from askew.storage.cache import cache_folder
from askew.storage.files import quoted

Photo: TypeAlias = str | bytes  # as a file gives it: a path, an address, base64 or the bytes themselves
LONGEST_PATH = 500
# How JPEG, PNG, GIF, WebP, BMP and TIFF begin in base64.
_BASE64 = re.compile(r"(?:/9j/|iVBORw0KGg|R0lGOD|UklGR|Qk|SUkq|TU0A)[A-Za-z0-9+/=\s]{40}")


def photos_in(value: Any, where: str) -> list[Photo]:
    """A cell may hold one photo, a list of them, or an object as `datasets` and chat servers write it."""
    value = structured(value)
    if is_empty(value):
        return []
    if isinstance(value, list) and not any(isinstance(item, list) for item in value):
        return [photo for item in value for photo in photos_in(item, where)]
    if isinstance(value, dict) and (keys := [key for key in ("bytes", "data", "url", "path", "src") if key in value]):
        return next((photos_in(value[key], where) for key in keys if value[key]), [])
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | bytes | int):
        raise InputError(f"{where}: the image should be a photo or its path, not {quoted(value)}")
    return [str(value) if isinstance(value, int) else value]


def is_packed(photo: Photo) -> bool:
    if isinstance(photo, bytes) or photo.startswith("data:"):
        return True
    if "://" in photo[:12]:
        return False
    return len(photo) > LONGEST_PATH or ("." not in photo and bool(_BASE64.match(photo)))


@dataclass(frozen=True)
class PackedPhotos:
    source: Source
    photo_of: Callable[[Row], Photo]

    def note(self, photo: Photo, row: int) -> PackedPhoto:
        return PackedPhoto(zlib.crc32(photo if isinstance(photo, bytes) else photo.encode(errors="replace")), self, row)

    def contents(self, rows: Collection[int]) -> Iterator[tuple[int, str, bytes]]:
        last = max(rows)
        for number, row in self.source.rows():
            if number in rows:
                yield number, row.where, _decoded(self.photo_of(row))
            if number == last:
                return
        raise InputError(f"{self.source.files[0].path}: has changed since it was read")


def _decoded(photo: Photo) -> bytes:
    """Empty if it is not base64."""
    if isinstance(photo, bytes):
        return photo
    try:
        return base64.b64decode((photo.partition(";base64,")[2] if photo.startswith("data:") else photo) + "==")
    except ValueError:
        return b""


def _contents(dialogs: Iterable[Dialog]) -> Iterator[tuple[tuple[int, int], str, bytes]]:
    """In one pass over each file. A photo is known by its file and its row."""
    wanted: dict[int, tuple[PhotoStore, set[int]]] = {}
    for packed in filter(None, (dialog.packed for dialog in dialogs)):
        wanted.setdefault(id(packed.store), (packed.store, set()))[1].add(packed.row)
    for key, (store, rows) in wanted.items():
        yield from (((key, row), where, content) for row, where, content in store.contents(rows))


def _check(where: str, content: bytes) -> None:
    if not content:
        raise InputError(f"{where}: the image is not valid base64")
    check_photo(content, f"{where}: the photo")


def packed_faults(dialogs: Iterable[Dialog]) -> list[str]:
    """Nothing is written."""
    faults = []
    for _, where, content in _contents(dialogs):
        try:
            _check(where, content)
        except InputError as error:
            faults.append(str(error))
    return faults


def unpacked(dialogs: Sequence[Dialog]) -> list[Dialog]:
    """The dialogs, each with a path in place of a packed photo."""
    paths = {}
    for key, where, content in _contents(dialogs):
        _check(where, content)
        paths[key] = _cached(content)
    return [replace(d, image=paths[id(d.packed.store), d.packed.row], packed=None) if d.packed else d for d in dialogs]


def cached_now(photo: Photo, where: str) -> Path:
    if not (content := _decoded(photo)):
        raise InputError(f"{where}: the image is not valid base64")
    return _cached(content)


def _cached(content: bytes) -> Path:
    """Named after its content, so that rounds about one photo have one path, in every run."""
    path = cache_folder() / "photos" / hashlib.sha256(content).hexdigest()[:32]
    try:
        if not path.exists() or path.stat().st_size != len(content):
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with NamedTemporaryFile(dir=path.parent, delete=False) as file:  # another run may be reading the path
                file.write(content)
            Path(file.name).replace(path)
    except OSError as error:
        raise InputError(f"{path.parent}: cannot take photos ({describe(error)}); set ASKEW_CACHE") from error
    return path
