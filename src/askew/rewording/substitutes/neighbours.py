"""TextFooler's substitutes (Jin et al. 2020): nearest neighbours among counter-fitted word vectors."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from askew.core.errors import InputError
from askew.core.text import Edit, Span, Utterance
from askew.rewording.substitutes.source import replacements
from askew.storage.files import lines, open_text, read_json

MIN_COSINE = 0.5


class Neighbours:
    """From a file of vectors (a word and its numbers on each line) or a JSON table of word to neighbours."""

    def __init__(self, path: Path, count: int) -> None:
        with open_text(path) as text:
            is_table = text.read(4096).lstrip().startswith("{")
        self._nearest = _table(path, count) if is_table else _vectors(path, count)

    def edits(self, utterance: Utterance, word: Span) -> list[Edit]:
        return replacements(utterance, word, self.substitutes(utterance.text, word))

    def prepare(self, words: Sequence[tuple[Utterance, Span]]) -> None:
        """A look-up gains nothing from a batch."""

    def substitutes(self, sentence: str, word: Span) -> list[str]:
        return [found for found in self._nearest(word.text.lower()) if found[:1].isalnum()]


def _table(path: Path, count: int) -> Callable[[str], list[str]]:
    table = read_json(path)
    for word, neighbours in table.items():
        if not isinstance(neighbours, list) or not all(isinstance(neighbour, str) for neighbour in neighbours):
            raise InputError(f"{path}: the entry for {word!r} should be a list of words")
    return lambda word: table.get(word, [])[:count]


def _vectors(path: Path, count: int) -> Callable[[str], list[str]]:
    words, rows = [], []
    for number, line in lines(path):
        word, *values = line.split()
        if number == 1 and len(values) == 1 and word.isdecimal():  # word2vec's header: words and dimensions
            continue
        try:
            rows.append(np.array(values, dtype=np.float32))
        except ValueError:
            raise InputError(f"{path}, line {number}: expected a word and then numbers") from None
        if not values or len(values) != len(rows[0]):
            raise InputError(f"{path}, line {number}: has {len(values)} numbers, not {len(rows[0]) or 'some'}")
        words.append(word)
    if not words:
        raise InputError(f"{path}: holds no word vectors")
    vectors = np.stack(rows)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    index = {word: row for row, word in enumerate(words)}

    @lru_cache(maxsize=50_000)
    def nearest(word: str) -> list[str]:
        if word not in index:
            return []
        cosines = vectors @ vectors[index[word]]
        close = [row for row in np.flatnonzero(cosines >= MIN_COSINE) if words[row] != word]
        return [words[row] for row in sorted(close, key=lambda row: (-cosines[row], words[row]))[:count]]

    return nearest
