"""The strict recipe's substitutes: several sources together, each word made to fit its place."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Protocol

from askew.core.text import Edit, Span, Utterance, match_case
from askew.english import wordnet
from askew.english.forms import article, base_forms, inflect, readings
from askew.english.stop_words import STOP_WORDS
from askew.english.synonyms import everyday_synonyms
from askew.english.tagging import Tagger
from askew.english.variants import plain_spelling, regional_words, spellings
from askew.rewording.substitutes.source import replacements

RARE_SENSE = 0.04  # of a word's uses


class Source(Protocol):
    def substitutes(self, sentence: str, word: Span) -> list[str]: ...

    def prepare(self, words: Sequence[tuple[Utterance, Span]]) -> None: ...


class FittedSubstitutes:
    def __init__(self, sources: Sequence[Source], tagger: Tagger) -> None:
        self._sources, self._tagger = sources, tagger
        self.edits = lru_cache(maxsize=1024)(self._edits)  # a batch of rounds is checked ahead of its searches

    def prepare(self, words: Sequence[tuple[Utterance, Span]]) -> None:
        for source in self._sources:
            source.prepare(words)

    def _edits(self, utterance: Utterance, word: Span) -> list[Edit]:
        sentence, original = utterance.punctuated(), word.text.lower()
        proposed = [other.lower() for source in self._sources for other in source.substitutes(sentence, word)]
        found = spellings(original) + [other for other in proposed if plain_spelling(other) == plain_spelling(original)]
        tag = self._tagger.tag_before(sentence, word.end)
        found += everyday_synonyms(original, tag)
        for kind, form in readings(original, tag):
            bases = sorted({original, *base_forms(original, kind)})
            regional = [other for base in bases for other in regional_words(base)] if kind == "NOUN" else []
            known = [other for other in (*proposed, *_thesaurus(original, kind)) if wordnet.senses(other, kind)]
            for other in (inflect(other, kind, form) for other in regional + known):
                if other and other not in STOP_WORDS and not {other, *base_forms(other, kind)}.intersection(bases):
                    found.append(other)
        return fitted_edits(utterance, word, found)


def fitted_edits(utterance: Utterance, word: Span, substitutes: list[str]) -> list[Edit]:
    return [_with_article(utterance, edit) for edit in replacements(utterance, word, substitutes)]


def _thesaurus(word: str, kind: str) -> Iterator[str]:
    """The words of its usual senses, and of the senses next to them."""
    for number, share in wordnet.senses(word, kind).items():
        if share >= RARE_SENSE:
            own = wordnet.sense(number)
            for near in (number, *own.similar, *own.broader):
                for other in wordnet.sense(near).words:
                    # The sense has to be a usual one for the substitute too: a "machine" is seldom a car.
                    if wordnet.senses(other, kind).get(near, 0) >= RARE_SENSE and (near == number or " " not in other):
                        yield other


def _with_article(utterance: Utterance, edit: Edit) -> Edit:
    """The edit, grown to take in the "a" or "an" before it if that has to change."""
    before = re.search(r"\b(an?)(\s+)$", utterance.text[: edit.start], re.IGNORECASE)
    if not before or before[1].lower() == article(edit.after):
        return edit
    shouted = edit.before.isupper() and before[1].isupper()
    mended = match_case(article(edit.after), edit.before if shouted else before[1])
    return utterance.edit(before.start(), edit.end, mended + before[2] + edit.after)
