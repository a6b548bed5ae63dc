"""The words that a model knows."""

from pathlib import Path

from askew.core.errors import InputError
from askew.storage.files import lines, open_text, read_json

MIN_COUNT = 5  # the VisDial models give rarer words no entry


def read_vocabulary(path: Path) -> frozenset[str]:
    """A word a line, a JSON list of words, or a JSON object of word counts."""
    with open_text(path) as text:
        opening = "".join(text.read(4096).split())[:2]
    words = read_json(path) if opening in ('["', '{"') else [line.split()[0] for _, line in lines(path)]
    if isinstance(words, dict):
        words = [word for word, count in _counts(words, path).items() if count >= MIN_COUNT]
    if not words:
        raise InputError(f"{path}: holds no words")
    return frozenset(map(str, words))


def read_counts(path: Path) -> dict[str, int]:
    return _counts(read_json(path), path)


def _counts(content: object, path: Path) -> dict[str, int]:
    if not isinstance(content, dict) or not all(isinstance(count, int) for count in content.values()):
        raise InputError(f"{path}: a JSON object should map each word to its count")
    return content
