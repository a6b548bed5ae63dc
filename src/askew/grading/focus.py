"""The part of an answer that answers, and what it adds to the question's own words."""

import re
from functools import lru_cache

from askew.grading.extraction import Answer
from askew.grading.questions import Question
from askew.grading.refusals import substance
from askew.grading.sentences import affirmed, conclusion
from askew.grading.terms import missing, terms

# What follows one of these is the setting or a comparison, unless nothing comes before it.
_ASIDE = re.compile(
    r"(?i)(?:\b(?:next to|beside|behind|near|in front of|against|surrounded by|adjoining|while|whereas|related to|past"
    r"|far from|just (?:before|after)|similar to|resembl\w+|as \w+ as|(?:bit|little|lot|somewhat|much|shaped) like)\b"
    r"|, (?=with |(?:stand|sitt|ly|rest)ing))[^,]*"
)
_COMMITS = re.compile(r"(?i)\bi(?:'d| would)? (?:say|think|believe|guess|go with)\b|\bmy (?:\w+ )?(?:guess|pick|bet)\b")


def without_asides(clause: str) -> str:
    return _ASIDE.sub("", clause)


def asks_for_setting(question: Question) -> bool:
    return question.lists or question.asks("where|background") or bool(_ASIDE.search(question.text))


def new_terms(question: Question, text: str) -> list[str]:
    """Those that the question does not supply. Its alternatives, as in "red or green", count as new."""
    return [term for term in terms(text) if term not in question.terms or term in question.alternatives]


@lru_cache(maxsize=4096)
def focus(question: Question, answer: Answer) -> str:
    """The clause that answers, without what it denies and what it says of the setting."""
    for passage in answer.passages:
        clauses = substance(passage)
        if len(clauses) < 2 and len(passage.split()) <= 3 and not re.search(r"(?i)\bnot\b|n't", passage):
            return passage
        parts = [part for clause in clauses if new_terms(question, part := affirmed(clause, question.text))]
        if parts:
            return _without_setting(question, _answering(question, parts, answer, conclusion(passage)))
    return answer.passages[0]


def _answering(question: Question, parts: list[str], answer: Answer, ending: str) -> str:
    """One in bold, one that commits, a bare opening, one that repeats the question, a conclusion, or else the first."""

    def echo(part: str) -> float:
        """The question's last word tends to be its verb, and counts a little more."""
        lacking = missing(question.terms, terms(part))
        return len(question.terms) - len(lacking) + 0.1 * (question.terms[-1] not in lacking)

    stressed = [part for part in parts if any(bold in part for bold in answer.stressed[:1])]
    committed = [part for part in parts if _COMMITS.search(part)][-1:]
    bare = [part for part in parts[:1] if len(part.split()) <= 3]
    echoes = [part for part in parts if question.terms and 2 * echo(part) > len(question.terms)]
    concludes = re.match(r"(?i)(?:it|this|that|they|he|she|the|i)\b", ending) and new_terms(question, ending)
    return (stressed or committed or bare or echoes or [affirmed(ending, question.text)] * bool(concludes) or parts)[0]


def _without_setting(question: Question, clause: str) -> str:
    asked = set(question.terms) & set(terms(clause))
    for mark in _ASIDE.finditer(clause):
        before = clause[: mark.start()]
        has_place = not question.asks("where") or re.search(r"(?i)\b(?:on|in|under|at) \w", before)
        if has_place and not question.lists and new_terms(question, before) and asked <= set(terms(before)):
            return before.rstrip(", ")
    return clause
