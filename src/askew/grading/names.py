"""Comparing proper names, which no network of this size knows: people, places, titles and brands."""

import re

from askew.english.forms import lemmas
from askew.english.stop_words import STOP_WORDS
from askew.grading.questions import Question
from askew.grading.terms import is_slip, missing, spelled, terms

_SMALL = STOP_WORDS | {"de", "da", "du", "van", "von"}
_RUN = re.compile(r"\b[A-ZÀ-Þ][\w'.-]*(?: (?:(?:of|de|da|van|von|the) )?[A-ZÀ-Þ][\w'.-]*)*")


def is_name(text: str) -> bool:
    """Whether every content word has a capital. A single word may only be the start of a sentence."""
    words = [word for word in re.findall(r"[^\W\d_][\w'.-]*", text) if word.lower() not in _SMALL]
    return bool(words) and all(word[0].isupper() for word in words) and (len(words) > 1 or not text.endswith("."))


def names_agree(question: Question, text: str, name: str) -> bool | None:
    """For a text that lacks the name in full. None where no rule is sure."""
    wanted = _words(name)
    runs = [words for run in _RUN.findall(text) if (words := _words(run)) and missing(terms(run), question.terms)]
    if any(_abbreviates(said, wanted) or _abbreviates(wanted, said) or _is_short_for(said, wanted) for said in runs):
        return True
    own = [term for term in terms(name) if term not in question.terms]
    has_other_name = not text.isupper() and missing(
        terms(" ".join(re.findall(r"(?<=[a-z,] )[A-Z]\w+", text))), question.terms
    )
    may_be_a_common_word = len(wanted) == 1 or name.isupper()
    shares_a_word = any(term in terms(text) for term in own)
    return None if shares_a_word or (may_be_a_common_word and not has_other_name) else False


def _words(name: str) -> list[str]:
    spaced = re.sub(r"\b([A-Z])\.(?=[A-Z]\.? ?[A-Z][a-z]|[A-Z][a-z])", r"\1. ", name)
    return [word for word in spelled(spaced) if word not in STOP_WORDS or len(word) == 1 < len(name.split()) - 1]


def _abbreviates(short: list[str], long: list[str]) -> bool:
    initials = "".join(word[0] for word in long)
    return len(short) == 1 and len(initials) > 1 and initials in (short[0], short[0][:-1])


def _is_short_for(said: list[str], wanted: list[str]) -> bool:
    """The same last name, alone or with a first name that is one of the other's, or an initial or short form of it."""
    if said == wanted[:1] and len(said[0]) > 6 and not lemmas(said[0]):  # known by one name, as Michelangelo is
        return True
    if len(wanted) < 2 or not (said[-1] == wanted[-1] or is_slip(said[-1], wanted[-1])):
        return False
    pairs = [(own, theirs) for own in said[:-1] for theirs in wanted[:-1]]
    return not pairs or any(own.startswith(theirs[:3]) or theirs.startswith(own[:3]) for own, theirs in pairs)
