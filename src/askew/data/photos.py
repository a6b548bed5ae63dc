"""Opening and checking photos."""

import io
import stat
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image, ImageOps, UnidentifiedImageError

from askew.core.dialog import Dialog
from askew.core.errors import InputError, describe

MAX_PHOTO_BYTES = 100 << 20
MAX_PHOTO_PIXELS = 120_000_000
LARGE_PIXELS = 25_000_000  # a larger photo is shrunk in strips, as each copy of it would take 100 MB or more


def photo_faults(dialogs: Iterable[Dialog]) -> list[str]:
    faults = []
    for photo, name in {dialog.image: dialog.image_id for dialog in dialogs if dialog.image}.items():
        try:
            check_photo(photo, f"the photo {photo}")
        except InputError as error:
            faults.append(f"dialog {name}: {error}")
    return faults


def check_photo(source: Path | bytes, name: str) -> None:
    """Decode it, and no more."""
    with _opened(source, name, longest_side=64) as file:
        file.getexif()


@contextmanager
def _opened(source: Path | bytes, name: str, longest_side: int | None) -> Iterator[Image.Image]:
    try:
        if isinstance(source, Path) and not stat.S_ISREG(source.stat().st_mode):
            raise InputError(f"{name} is no ordinary file")  # reading a pipe or a device might never end
        if (source.stat().st_size if isinstance(source, Path) else len(source)) > MAX_PHOTO_BYTES:
            raise InputError(f"{name} is larger than the limit of {MAX_PHOTO_BYTES >> 20} MiB")
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(source if isinstance(source, Path) else io.BytesIO(source)) as file,
        ):
            if file.width * file.height > MAX_PHOTO_PIXELS:
                raise InputError(f"{name} has more than the limit of {MAX_PHOTO_PIXELS:,} pixels")
            if longest_side:
                file.draft("RGB", (longest_side, longest_side))
            file.load()
            yield file
    except FileNotFoundError:
        raise InputError(f"{name} is missing") from None
    except UnidentifiedImageError:
        raise InputError(f"{name} cannot be read (it is no image of a known format)") from None
    except (OSError, ValueError, SyntaxError, MemoryError, Image.DecompressionBombError) as error:
        raise InputError(f"{name} cannot be read ({describe(error)})") from error


def open_photo(path: Path, longest_side: int | None = None) -> Image.Image:
    """The photo as a person sees it: upright, in RGB, on white where it is transparent."""
    with _opened(path, f"the photo {path}", longest_side) as file:
        factor = max(file.size) // (2 * longest_side) if longest_side and file.width * file.height > LARGE_PIXELS else 1
        photo = _flattened(ImageOps.exif_transpose(_reduced(file, factor) if factor > 1 else file))
    if longest_side:
        photo.thumbnail((longest_side, longest_side))
    return photo


def _flattened(photo: Image.Image) -> Image.Image:
    if photo.mode.startswith("I"):  # 16-bit grey, which a plain conversion would clip to white
        photo = photo.convert("I").point(lambda value: value / 257)
    if photo.has_transparency_data:
        photo = Image.alpha_composite(Image.new("RGBA", photo.size, "white"), photo.convert("RGBA"))
    return photo.convert("RGB")


def _reduced(photo: Image.Image, factor: int) -> Image.Image:
    small = Image.new("RGB", (-(-photo.width // factor), -(-photo.height // factor)))
    for top in range(0, photo.height, 16 * factor):
        strip = photo.crop((0, top, photo.width, min(top + 16 * factor, photo.height)))
        small.paste(_flattened(strip).reduce(factor), (0, top // factor))
    small.info["exif"] = photo.getexif().tobytes()
    return small


def as_jpeg(photo: Image.Image, quality: int) -> bytes:
    buffer = io.BytesIO()
    photo.save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()
