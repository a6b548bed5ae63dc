"""The validity check, and a user's own verdicts, as constraints."""

from collections.abc import Sequence
from pathlib import Path

from askew.core.dialog import Query
from askew.core.errors import InputError
from askew.core.records import Judgement
from askew.core.text import Rewording
from askew.storage.files import checked_text, json_lines
from askew.validity.changes import as_sentence, changes
from askew.validity.checker import Checker


class Validity:
    name = "validity"

    def __init__(self, checker: Checker, threshold: float) -> None:
        self._checker, self._threshold = checker, threshold

    def judgements(self, rewordings: Sequence[Rewording]) -> list[Judgement]:
        return self._checker.judge([rewording.sentences for rewording in rewordings], self._threshold)

    def confidences(self, rewordings: Sequence[Rewording]) -> list[float]:
        return [judgement.confidence for judgement in self.judgements(rewordings)]

    def admits(self, rewordings: Sequence[Rewording], context: Query) -> list[bool]:
        return [judgement.valid for judgement in self.judgements(rewordings)]


class NotRejected:
    """Lines of {"original", "edited"} refuse that edit, and lines of {"word", "substitute"} that swap anywhere."""

    name = "rejected edits"

    def __init__(self, path: Path) -> None:
        self._swaps: dict[str | None, list[frozenset[tuple[str, str]]]] = {}  # by original; None for any
        for number, line in json_lines(path):
            if line.get("valid") is True:
                continue
            keys = next((k for k in (("original", "edited"), ("word", "substitute")) if set(k) <= set(line)), None)
            if keys is None:
                raise InputError(f'{path}, line {number}: needs "original" and "edited", or "word" and "substitute"')
            original, swaps = _swaps(*(checked_text(line[key], f'{path}, line {number}: "{key}"') for key in keys))
            if swaps:
                self._swaps.setdefault(original if keys[0] == "original" else None, []).append(swaps)

    def admits(self, rewordings: Sequence[Rewording], context: Query) -> list[bool]:
        return [
            not any(rejected <= swaps for where in (original, None) for rejected in self._swaps.get(where, ()))
            for original, swaps in (_swaps(*rewording.sentences) for rewording in rewordings)
        ]


def _swaps(original: str, edited: str) -> tuple[str, frozenset[tuple[str, str]]]:
    original, edited = as_sentence(original), as_sentence(edited)
    found = frozenset((change.word.text, change.substitute.text) for change in changes(original, edited))
    return original.lower().rstrip(" .?!"), found
