"""The photos that a page holds."""

import base64
from collections.abc import Iterator, Sequence
from pathlib import Path

from askew.core.errors import InputError
from askew.data.photos import as_jpeg, open_photo
from askew.report.examples import Example
from askew.storage.cache import file_digest

# The first so many keep their size, the next are made smaller, and the rest are left out.
FULL_SIZE, MOST_PHOTOS, SMALL_SIDE = 300, 2000, 176


class Photos:
    """Each stands once. They are told apart by content, since two runs may have different photos of one name."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._paths: list[Path] = []
        self.left_out = 0  # rounds
        self.places: list[int | None] = []  # for each example
        by_name: dict[tuple[Path, str], int | None] = {}
        self._by_content: dict[str, int] = {}
        for example in examples:
            run, name = example.result.run, example.dialog.thumbnail or ""
            if (run.path, name) not in by_name:
                by_name[run.path, name] = self._add(run.thumbnail(example.dialog) if name else None)
            place = by_name[run.path, name]
            self.left_out += place == MOST_PHOTOS
            self.places.append(None if place == MOST_PHOTOS else place)

    def _add(self, path: Path | None) -> int | None:
        if path is None:
            return None
        content = file_digest(path)
        if content not in self._by_content and len(self._paths) < MOST_PHOTOS:
            self._by_content[content] = len(self._paths)
            self._paths.append(path)
        return self._by_content.get(content, MOST_PHOTOS)

    def addresses(self) -> Iterator[str]:
        """As data URLs, one at a time."""
        for place, path in enumerate(self._paths):
            try:
                picture = path.read_bytes() if place < FULL_SIZE else as_jpeg(open_photo(path, SMALL_SIDE), 70)
            except InputError:
                yield ""  # a damaged thumbnail costs only its picture
            else:
                yield f"data:image/jpeg;base64,{base64.b64encode(picture).decode()}"
