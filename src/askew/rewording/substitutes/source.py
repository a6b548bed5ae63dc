"""Where substitutes for a word come from. None of them depends on the model under test."""

from collections.abc import Sequence
from typing import Protocol

from askew.core.text import Edit, Span, Utterance, match_case


class Substitutes(Protocol):
    def edits(self, utterance: Utterance, word: Span) -> list[Edit]:
        """Ways to replace this word of the original utterance."""

    def prepare(self, words: Sequence[tuple[Utterance, Span]]) -> None:
        """Announce the words that `edits` will be called for, so that their substitutes are found in one batch."""


def replacements(utterance: Utterance, word: Span, substitutes: list[str]) -> list[Edit]:
    """Each distinct substitute in the word's own case."""
    distinct = dict.fromkeys(substitute.lower() for substitute in substitutes)
    distinct.pop(word.text.lower(), None)
    return [utterance.edit(word.start, word.end, match_case(substitute, word.text)) for substitute in distinct]
