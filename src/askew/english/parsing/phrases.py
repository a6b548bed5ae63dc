"""Noun phrases. A word may have several parts of speech, so a phrase may have several possible ends."""

from functools import lru_cache
from itertools import pairwise

from askew.english.parsing.words import (
    DEMONSTRATIVES,
    DETERMINERS,
    INDEFINITE,
    PLACES,
    QUANTIFIERS,
    Phrase,
    Word,
    is_plural,
    is_superlative,
    word_set,
)

_PRONOUNS = word_set("it them him her me us you here") | DEMONSTRATIVES | INDEFINITE
_DEGREES = word_set("most least more very")


def _simple_ends(words: Phrase, start: int) -> set[int]:
    """Determiners, modifiers and nouns, as in "the man's red tennis shoes"."""
    ends, at = set(), start
    first, second = (*(word.lower for word in words[start : start + 2]), "", "")[:2]
    if first in _PRONOUNS:
        ends.add(start + 1 + (second == "else"))
    if first == "the" and second == "following":
        ends.add(start + 2)
    if first in QUANTIFIERS and second == "of":
        ends.add(start + 1)
    if first in ("all", "both") and second in DETERMINERS:
        at += 1
    if at < len(words) and words[at].lower in DETERMINERS:
        at += 1
    modifiers_allowed = True
    for index in range(at, len(words)):
        word = words[index]
        modifies = word.can_be("adjective", "ing", "participle", "number") or word.lower in _DEGREES
        joins = word.lower in ("and", "or") and index > at and words[index - 1].can_be("adjective")
        if word.can_be("noun", "number") or (index > start and modifiers_allowed and is_superlative(word)):
            ends.add(index + 1)
        elif not (word.can_be("owner") or (modifiers_allowed and (modifies or joins))):
            break
        modifiers_allowed = word.can_be("owner") or (modifiers_allowed and (modifies or joins))
    return ends


@lru_cache(maxsize=4096)
def noun_phrase_ends(words: Phrase, start: int = 0, only_of: bool = False) -> frozenset[int]:
    """Where a noun phrase may end, with its prepositional phrases (or only those with "of") and "and" or "or"."""
    ends = _simple_ends(words, start)
    for end in sorted(ends):
        link = words[end] if end < len(words) else None
        if link and (link.lower == "of" or (not only_of and _links(link))):
            ends |= noun_phrase_ends(words, end + 1, only_of)
    return frozenset(ends)


def _links(word: Word) -> bool:
    return word.lower in ("and", "or") or (word.can_be("preposition") and word.lower not in ("than", "like", "as"))


def is_noun_phrase(words: Phrase, only_of: bool = False) -> bool:
    return len(words) in noun_phrase_ends(words, 0, only_of)


def is_place(words: Phrase) -> bool:
    """Whether the words say where or when, as "outside" and "on the left of the tree" do."""
    if words and words[-1].lower in PLACES and (len(words) == 1 or words[-1].lower in ("here", "there")):
        return len(words) == 1 or is_place(words[:-1])
    return len(words) > 1 and words[0].can_be("preposition") and words[0].lower != "of" and is_noun_phrase(words[1:])


def split_place(words: Phrase) -> tuple[Phrase, Phrase] | None:
    """ "a cup of tea on the desk" as the thing and its place, which may be empty."""
    for end in sorted(noun_phrase_ends(words, 0, True), reverse=True):
        if end == len(words) or is_place(words[end:]):
            return words[:end], words[end:]
    return None


def head(phrase: Phrase) -> Word:
    """The word that a noun phrase is about: "cup" in "the red cup of tea"."""
    for word, following in pairwise(phrase):
        is_described = word.can_be("noun") and following.can_be("participle") and not following.can_be("noun")
        if _links(following) or (is_described and not word.can_be("adjective")):
            return word
    return phrase[-1]


def plural(phrase: Phrase) -> bool | None:
    """Whether the phrase takes "are". None where that is not sure."""
    if any(word.lower in ("and", "or") for word in phrase):
        return None
    noun = head(phrase)
    if noun.lower in ("lot", "lots", "any", "some", "all", "plenty") and noun is not phrase[-1]:
        rest = phrase[phrase.index(noun) + 2 :]
        return plural(rest) if rest else None
    if noun.lower in ("couple", "bunch", "number", "rest") and phrase[0].lower == "a" and noun is not phrase[-1]:
        return None
    if noun.lower in _PRONOUNS:
        return noun.lower in ("these", "those", "them")
    return False if phrase[0].lower in ("a", "an") and not is_plural(noun) else is_plural(noun)


def present_be(thing: Phrase) -> str | None:
    """The present of "be" that agrees with the phrase, where its number is sure."""
    return {True: "are", False: "is", None: None}[plural(thing)]


def is_indefinite(thing: Phrase) -> bool:
    """Such as "a dog", "any dogs" and "dogs"."""
    first = thing[0]
    is_bare_plural = first.can_be("noun", "adjective") and not first.can_be("name") and plural(thing) is True
    return first.lower in ("a", "an", "any") or first.lower in INDEFINITE or is_bare_plural
