"""A user's own verdicts as a constraint."""

from collections.abc import Sequence
from pathlib import Path

from askew.core.dialog import Query
from askew.core.errors import InputError
from askew.core.text import Rewording
from askew.storage.files import checked_text, json_lines
from askew.validity.changes import as_sentence, changes, only_swaps

Swaps = frozenset[tuple[str, str]]


class NotRejected:
    """Lines of {"original", "edited"} refuse that rewording, and lines of {"word", "substitute"} that swap anywhere.

    Words that a line swaps are also refused in that question beside other edits. A rewrite refuses no other rewrite.
    """

    name = "rejected edits"

    def __init__(self, path: Path) -> None:
        self._pairs: set[tuple[str, str]] = set()
        self._swaps: dict[str | None, list[Swaps]] = {}  # by original; None for any
        self._phrases: dict[str, list[Swaps]] = {}  # such as "tv set" for "tv", which only a word attack builds on
        for number, line in json_lines(path):
            if line.get("valid") is True:
                continue
            keys = next((k for k in (("original", "edited"), ("word", "substitute")) if set(k) <= set(line)), None)
            if keys is None:
                raise InputError(f'{path}, line {number}: needs "original" and "edited", or "word" and "substitute"')
            before, after = (checked_text(line[key], f'{path}, line {number}: "{key}"') for key in keys)
            swaps = _swaps(before, after)
            if keys[0] == "original":
                self._pairs.add(_pair(before, after))
            if swaps and keys[0] == "word":
                self._swaps.setdefault(None, []).append(swaps)
            elif swaps:
                (self._swaps if only_swaps(before, after) else self._phrases).setdefault(_plain(before), []).append(
                    swaps
                )

    def admits(self, rewordings: Sequence[Rewording], context: Query) -> list[bool]:
        return [not self._rejected(rewording) for rewording in rewordings]

    def _rejected(self, rewording: Rewording) -> bool:
        before, after = rewording.original.text, rewording.text
        if _pair(before, after) in self._pairs:
            return True
        lines = [*self._swaps.get(None, ()), *self._swaps.get(_plain(before), ())]
        lines += self._phrases.get(_plain(before), []) if rewording.family == "synonym" else []
        swaps = _swaps(before, after) if lines else frozenset()
        return any(rejected <= swaps for rejected in lines)


def _plain(text: str) -> str:
    return as_sentence(text).lower().rstrip(" .?!")


def _pair(original: str, edited: str) -> tuple[str, str]:
    """Capitals and the final mark count only where nothing else differs."""
    before, after = _plain(original), _plain(edited)
    return (original, edited) if before == after else (before, after)


def _swaps(original: str, edited: str) -> Swaps:
    found = changes(as_sentence(original), as_sentence(edited))
    return frozenset((change.word.text, change.substitute.text) for change in found)
