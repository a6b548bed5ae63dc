"""Word forms: lemmas, inflections and the indefinite article."""

import re
from functools import lru_cache
from typing import Literal

import lemminflect

_VOWEL_SOUND = re.compile(r"[aeiou]|hour|honest|honou?r|heir|8|1[18]\b|x-|(?:suv|rv|lcd|mri|hdtv|nfl)s?\b")
_CONSONANT_SOUND = re.compile(r"uni(?![dmn])|u[bcfklrst][aeiou]|eu|ewe|onc?e\b|u-|u[ks]b?\b")
_PLURAL = frozenset("people police cattle folks clothes scissors".split())
_EITHER = frozenset("sheep deer fish moose bison elk aircraft series species buffalo shrimp".split())


def article(word: str) -> str:
    """The indefinite article that goes before the word."""
    word = word.lower()
    return "an" if _VOWEL_SOUND.match(word) and not _CONSONANT_SOUND.match(word) else "a"


@lru_cache(maxsize=100_000)
def lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """By coarse tag; empty for a word that is not in the dictionary."""
    found: dict[str, tuple[str, ...]] = lemminflect.getAllLemmas(word.lower())
    return found


@lru_cache(maxsize=100_000)
def forms(lemma: str, coarse_tag: str) -> dict[str, tuple[str, ...]]:
    """By Penn tag."""
    found: dict[str, tuple[str, ...]] = lemminflect.getAllInflections(lemma, coarse_tag)
    return found


def number(noun: str) -> Literal["singular", "plural"] | None:
    """None where the form does not tell."""
    if noun in _PLURAL:
        return "plural"
    bases = lemmas(noun).get("NOUN", ())
    if not bases or noun in _EITHER:
        return None
    return "plural" if any(base != noun for base in bases) else "singular"
