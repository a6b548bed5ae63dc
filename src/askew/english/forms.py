"""Word forms: lemmas, inflections and the indefinite article."""

import re
from functools import lru_cache
from typing import Literal

import lemminflect

from askew.english.tagging import coarse

_VOWEL_SOUND = re.compile(r"[aeiou]|hour|honest|honou?r|heir|8|1[18]\b|x-|(?:suv|rv|lcd|mri|hdtv|nfl)s?\b")
_CONSONANT_SOUND = re.compile(r"uni(?![dmn])|u[bcfklrst][aeiou]|eu|ewe|onc?e\b|u-|u[ks]b?\b")
_PLURAL = frozenset("people police cattle folks clothes scissors".split())
_EITHER = frozenset("sheep deer fish moose bison elk aircraft watercraft series species buffalo shrimp".split())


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


def base_forms(word: str, coarse_tag: str) -> tuple[str, ...]:
    return lemmas(word).get(coarse_tag, ())


def inflection(word: str, tag: str) -> str:
    """The Penn tag of the word's form. The dictionary overrules a tagger, which often takes a plural for a singular."""
    if tag.startswith("NN"):
        return {"plural": "NNS", "singular": "NN", None: "NNS" if tag == "NNS" else "NN"}[number(word)]
    return "VB" if tag == "VBP" else tag


def inflect(phrase: str, coarse_tag: str, tag: str) -> str | None:
    """The word or phrase in that form, or None if it has none."""
    parts = phrase.split()
    at = 0 if coarse_tag == "VERB" else -1  # "looks at", but "cell phones"
    head = parts[at]
    if (tag in ("JJ", "RB") and degree(head) == "JJ") or (tag == "NNS" and number(head) == "plural"):
        return phrase
    bases = base_forms(head, coarse_tag)
    if not bases:  # a word that the dictionary lacks is taken to be regular
        if tag not in ("NN", "NNS") or head.endswith("s"):
            return None
        parts[at] = lemminflect.getAllInflectionsOOV(head, "NOUN")[tag][0]
        return " ".join(parts)
    table = forms(head if head in bases else bases[0], coarse_tag)
    found = table.get(tag) or (table.get("VBD") if tag == "VBN" else None)
    if not found:
        return None
    parts[at] = found[0]
    return " ".join(parts)


def has_form(phrase: str, coarse_tag: str, tag: str) -> bool:
    """Whether the dictionary lets the word or phrase stand in that form. It cannot deny a word that it lacks."""
    head = phrase.split()[0 if coarse_tag == "VERB" else -1]
    if not lemmas(head):
        return True
    if coarse_tag == "NOUN":
        return bool(base_forms(head, "NOUN")) and number(head) in (None, "plural" if tag == "NNS" else "singular")
    tags = ("VBN", "VBD") if tag in ("VBN", "VBD") else (tag,)
    return any(head in forms(base, coarse_tag).get(t, ()) for base in base_forms(head, coarse_tag) for t in tags)


def degree(word: str) -> str:
    """JJR for "bigger", JJS for "biggest", and JJ for any other word."""
    tables = [forms(base, "ADJ") for base in base_forms(word, "ADJ") if base != word]
    return next((tag for table in tables for tag in ("JJR", "JJS") if word in table.get(tag, ())), "JJ")


def readings(word: str, tag: str) -> list[tuple[str, str]]:
    """The coarse tags and forms that a word tagged so may have. Taggers take many predicates for nouns."""
    kind, known = coarse(tag), lemmas(word)
    found = [(kind, inflection(word, tag))] if kind != tag and (kind in known or not known) else []
    if word.endswith("ing") and any(base != word for base in known.get("VERB", ())):
        found.append(("VERB", "VBG"))
    if tag in ("VBN", "VBD", "VBG") or ("ADJ" in known and (not found or kind == "NOUN")):
        found.append(("ADJ", degree(word)))
    if not found:
        found = [(k, inflection(word, t)) for k, t in (("NOUN", "NN"), ("ADV", "RB")) if k in known]
    return list(dict.fromkeys(found))
