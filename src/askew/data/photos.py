"""Finding and opening photos."""

import io
import os
import re
import warnings
from dataclasses import replace
from pathlib import Path

from PIL import Image, ImageOps

from askew.dialog import Dialog
from askew.errors import InputError, describe

MAX_PHOTO_BYTES = 100 << 20
MAX_PHOTO_PIXELS = 120_000_000
SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".gif", ".tif", ".tiff")


def with_photos(dialogs: list[Dialog], folder: Path) -> list[Dialog]:
    """Point each dialog at the file named after its id. A run checks the photos of the rounds that it uses."""
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder of photos")
    found: dict[str, Path] = {}
    for parent, children, names in os.walk(folder):
        children[:] = sorted(child for child in children if not child.startswith("."))
        for name in sorted(names):
            path = Path(parent, name)
            if path.suffix.lower() in SUFFIXES and not name.startswith("."):
                number = re.search(r"(?:^|_)(\d{12})$", path.stem)
                found.setdefault(str(int(number[1])) if number else path.stem, path)
                found.setdefault(path.stem, path)
    return [
        replace(dialog, image=found.get(str(dialog.image_id), folder / f"{dialog.image_id:0>12}.jpg"))
        for dialog in dialogs
    ]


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
