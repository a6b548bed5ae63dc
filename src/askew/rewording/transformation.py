"""Where rewordings come from. No transformation sees the model under test."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from askew.core.dialog import Query
from askew.core.errors import InputError, describe
from askew.core.text import Rewording, Span, Utterance, words
from askew.english.stop_words import STOP_WORDS
from askew.rewording.substitutes.source import Substitutes

Item = tuple[Utterance, Query]  # a text to reword, and the round that it belongs to


class Transformation(Protocol):
    """To add one, write a class with these two members, or for users a plain function from a text to its rewordings."""

    @property
    def family(self) -> str: ...

    def propose(self, items: Sequence[Item]) -> list[list[Rewording]]:
        """For each item, its rewordings. The items come together so that a network can read them in one batch."""


class Word(NamedTuple):
    utterance: Utterance
    span: Span


@dataclass(frozen=True)
class WordSwap:
    """One word for another. A search can also ask it word by word, and so spare the words that it never reaches."""

    substitutes: Substitutes
    spare_stop_words: bool = True
    family: str = "synonym"

    def words(self, utterances: Sequence[Utterance]) -> list[Word]:
        return [
            Word(utterance, span)
            for utterance in utterances
            for span in words(utterance.text)
            if not (self.spare_stop_words and span.text.lower() in STOP_WORDS)
        ]

    def at(self, word: Word) -> list[Rewording]:
        return [Rewording(word.utterance, (edit,), self.family) for edit in self.substitutes.edits(*word)]

    def propose(self, items: Sequence[Item]) -> list[list[Rewording]]:
        found = [self.words([utterance]) for utterance, _ in items]
        self.substitutes.prepare([word for some in found for word in some])
        return [[rewording for word in some for rewording in self.at(word)] for some in found]


@dataclass(frozen=True)
class FromFunction:
    """A user's function from a text to its rewordings."""

    function: Callable[[str], Iterable[str] | str | None]
    family: str = "own"

    def propose(self, items: Sequence[Item]) -> list[list[Rewording]]:
        return [self._rewordings(utterance) for utterance, _ in items]

    def _rewordings(self, utterance: Utterance) -> list[Rewording]:
        name = getattr(self.function, "__name__", type(self.function).__name__)
        try:
            found = self.function(utterance.text) or []
            texts = [found] if isinstance(found, str) else list(found)
        except Exception as error:  # a user's code may raise anything
            raise InputError(f"the transformation {name} raised {describe(error)} on {utterance.text!r:.80}") from error
        if odd := [text for text in texts if not isinstance(text, str)]:
            raise InputError(f"the transformation {name} gave {odd[0]!r:.40}, not a rewording as a string")
        # A set has another order in each process.
        texts = sorted(texts) if isinstance(found, set | frozenset) else texts
        new = (text for text in dict.fromkeys(texts) if text.strip() and text != utterance.text)
        return [Rewording.to(utterance, text, self.family, name) for text in new]
