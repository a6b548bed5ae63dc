"""The words that a model knows."""

from pathlib import Path

from askew.data.files import lines, open_text, read_json
from askew.errors import InputError

MIN_COUNT = 5  # the VisDial models give rarer words no entry


def read_vocabulary(path: Path) -> frozenset[str]:
    """A word a line, a JSON list of words, or a JSON object of word counts."""
    with open_text(path) as text:
        opening = "".join(text.read(4096).split())[:2]
    words = read_json(path) if opening in ('["', '{"') else [line.split()[0] for _, line in lines(path)]
    if isinstance(words, dict):
        if not all(isinstance(count, int) for count in words.values()):
            raise InputError(f"{path}: a JSON object should map each word to its count")
        words = [word for word, count in words.items() if count >= MIN_COUNT]
    if not words:
        raise InputError(f"{path}: holds no words")
    return frozenset(map(str, words))
