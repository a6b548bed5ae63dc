"""Whether a text has a phrase, by its words alone."""

import re

from askew.grading.extraction import Answer
from askew.grading.focus import new_terms
from askew.grading.names import is_name
from askew.grading.places import places_differ
from askew.grading.questions import Question
from askew.grading.refusals import substance
from askew.grading.terms import (
    contains,
    has_opposite,
    has_synonym,
    is_slip,
    missing,
)

_NOTHING = re.compile(
    r"(?i)\b(?:nothing|none|nobody|no one|(?<!n't )(?<!not )empty\W*$)|(?:n't|\bnot)\b.{0,30}\bany\w*"
    r"|\bthere(?:'s| is| are) no\b|^no\b(?!,)"
)


def has_all(question: Question, text: str, target: str) -> bool:
    """Whether the text has all that the target adds to the question, in the same or other words."""
    given, wanted = new_terms(question, text), new_terms(question, target)
    if has_opposite(wanted, given) or places_differ(text, target):
        return False
    if is_name(target) and len(wanted) > 1:  # the words of a name have no synonyms: "United Kingdom", "United States"
        has_terms = all(term in given or any(is_slip(word, term) for word in given) for term in wanted)
    else:
        has_terms = not missing(wanted, given)
    return has_terms or contains(text, target) or has_synonym(text, target)


def has_small_word(text: str, target: str) -> bool:
    """The letter A and the month of May are not there in "it may be a dog"."""
    word = target.strip(' ."')
    if len(word) == 1 or word.lower() in ("may", "can", "will"):
        return bool(re.search(rf"(?i)(?<![\w']){re.escape(word)}(?![\w']| (?!and|on|in|of|is)[a-z])", text))
    return contains(re.sub(r"(?i)wards?\b", "", text), target)


def says_nothing(question: Question, answer: Answer) -> bool:
    """Whether the answer is that there is no such thing. "No parking" is not, if the question is what a sign says."""
    first, *rest = substance(answer.passages[0]) or [""]
    denial = _NOTHING.search(first)
    if (
        denial is None
        or new_terms(question, first[: denial.start()])
        or re.search(r"(?i)\b(?:except|besides)\b", first)
    ):
        return False
    turns = bool(rest) and re.match(r"(?i)but|however", rest[0])
    return not turns and len(new_terms(question, first.partition(",")[0])) <= (not question.reads)
