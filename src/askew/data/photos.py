"""Finding and opening photos."""

import base64
import hashlib
import io
import os
import re
import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from PIL import Image, ImageOps

from askew.core.dialog import Dialog, ImageId
from askew.core.errors import InputError, describe
from askew.storage.cache import cache_folder

MAX_PHOTO_BYTES = 100 << 20
MAX_PHOTO_PIXELS = 120_000_000
SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".gif", ".tif", ".tiff")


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
    found: dict[str, Path] = {}
    for path in _photos_in(folder):
        found.setdefault(_id_in_name(path), path)
        found.setdefault(path.stem, path)

    def usual(name: ImageId) -> Path:
        return folder / (f"{name:012}.jpg" if isinstance(name, int) else f"{name}.jpg")

    return [replace(d, image=found.get(str(d.shown_id)) or usual(d.shown_id)) for d in dialogs]


class PhotoFinder:
    """Finds the photo that a file names: in the user's folder of photos, or else from the file's own folder."""

    def __init__(self, beside: Path, folder: Path | None) -> None:
        self._folders = [beside] if folder is None else [folder, beside]
        self._by_name: dict[str, set[Path]] = defaultdict(set)
        for path in _photos_in(folder) if folder else ():
            for name in (path.name, path.stem):
                self._by_name[_folded(name)].add(path)

    def find(self, given: object, where: str) -> Path:
        if isinstance(given, bool) or not isinstance(given, str | int):
            raise InputError(f"{where}: the image should be the path of one photo")
        if str(given).startswith("data:"):
            return _unpack(str(given), where)
        remote = re.match("https?://", str(given))
        name = unquote(urlsplit(str(given)).path) if re.match("(https?|file)://", str(given)) else str(given)
        path = PurePosixPath(name.replace("\\", "/"))
        for folder in [] if remote else self._folders:
            if os.path.isfile(folder / path):  # noqa: PTH113 - this does not raise on a name that is too long
                return folder / path
        # The file may come from another machine, or from a system that ignores case.
        if len(namesakes := self._by_name.get(_folded(path.name), set())) == 1:
            return next(iter(namesakes))
        if remote:
            raise RemotePhoto(f"{where}: askew downloads no photos; put {path.name} in the --images folder")
        return self._folders[0] / path


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _unpack(url: str, where: str) -> Path:
    """Models take a photo as a path, so one that is in the file itself goes to the cache."""
    try:
        content = base64.b64decode(url.partition(";base64,")[2])
    except ValueError:
        content = b""
    if not content:
        raise InputError(f"{where}: the image is not valid base64")
    path = cache_folder() / "photos" / hashlib.sha256(content).hexdigest()[:32]
    if not path.exists() or path.stat().st_size != len(content):
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        path.write_bytes(content)
    return path


def photo_faults(dialogs: Iterable[Dialog]) -> list[str]:
    faults = []
    for photo, name in {dialog.image: dialog.image_id for dialog in dialogs if dialog.image}.items():
        try:
            open_photo(photo, longest_side=64)
        except InputError as error:
            faults.append(f"dialog {name}: {error}")
    return faults


def open_photo(path: Path, longest_side: int | None = None) -> Image.Image:
    """The photo as a person sees it: upright, in RGB, on white where it is transparent."""
    try:
        if path.stat().st_size > MAX_PHOTO_BYTES:
            raise InputError(f"the photo {path} is larger than the limit of {MAX_PHOTO_BYTES >> 20} MiB")
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(path) as file,
        ):
            if file.width * file.height > MAX_PHOTO_PIXELS:
                raise InputError(f"the photo {path} has more than the limit of {MAX_PHOTO_PIXELS:,} pixels")
            if longest_side:
                file.draft("RGB", (longest_side, longest_side))
            photo = ImageOps.exif_transpose(file)
    except FileNotFoundError:
        raise InputError(f"the photo {path} is missing") from None
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"the photo {path} cannot be read ({describe(error)})") from error
    if photo.mode.startswith("I"):  # 16-bit grey, which a plain conversion would clip to white
        photo = photo.convert("I").point(lambda value: value / 257)
    if photo.has_transparency_data:
        photo = Image.alpha_composite(Image.new("RGBA", photo.size, "white"), photo.convert("RGBA"))
    photo = photo.convert("RGB")
    if longest_side:
        photo.thumbnail((longest_side, longest_side))
    return photo


def as_jpeg(photo: Image.Image, quality: int) -> bytes:
    buffer = io.BytesIO()
    photo.save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()
