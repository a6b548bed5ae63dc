"""The part of an answer that answers, and what it adds to the question's own words."""

import re
from collections.abc import Sequence
from functools import lru_cache

from askew.grading.extraction import Answer
from askew.grading.questions import AUXILIARY, Question
from askew.grading.refusals import substance
from askew.grading.sentences import affirmed, conclusion
from askew.grading.terms import has_opposite, is_concrete, is_kind_of, missing, terms

# What follows one of these is the setting or a comparison, unless nothing comes before it.
_ASIDE = re.compile(
    r"(?i)(?:\b(?:next to|beside|behind|near|in front of|against|surrounded by|adjoining|while|whereas|past"
    r"|(?:connected|attached|adjacent|close) to|(?:that|which) (?:opens|leads|looks) (?:on|in)?to|overlooking"
    r"|related to|followed by|ahead of|far from|(?:just|shortly) (?:before|after)|similar to|resembl\w+|as \w+ as"
    r"|(?:bit|little|lot|somewhat|much|shaped) like)\b"
    r"|, (?=(?:with|above|below|beneath|under) |(?:stand|sitt|ly|rest)ing))[^,]*"
)
_RELATED = re.compile(r"(?i)(?<=\w)\"?, (?:(?:an?|the) (?:\w+ ){1,2}(?:of|to)|(?:\w+ )?(?:below|above|after|before)) ")
_COMMITS = re.compile(
    r"(?i)\b(?:i(?:'d| would|'ll| will|'m going to|'m gonna)? (?:say|think|believe|guess|reckon|go with)"
    r"|i'm going with|my (?:\w+ )?(?:guess|pick|bet|take|conclusion|response) (?:is|would be))(?: that)?:? (?=\S)"
)
# Answers that have no content word.
_SMALL = re.compile(
    r"(?i)(?:^|\bit(?:'s| is) )(nothing|none|nobody|many|few|both|all|up|down|behind|above|below|(?:not )?likely)[.!]?$"
)
_TALK = re.compile(r"(?i)\b(?:i|me|my|you|your|we|photo|image|picture|question)\b")


def is_chatty(text: str) -> bool:
    """Whether it has more than its answer, so that some of its words may be only its manner."""
    return len(substance(text)) > 1 or bool(_TALK.search(text))


def committed_words(clauses: Sequence[str]) -> list[str]:
    """The single words that end a clause such as "I'd say three"."""
    return [rest for part in clauses for rest in _COMMITS.split(part)[1:] if re.fullmatch(r"\w+[.!]?", rest)]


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
        if short := committed_words(clauses):
            return short[-1]  # it may be a small word, such as "down"
        if small := next(filter(None, map(_SMALL.search, clauses[:2])), None):
            return small[1]
        parts = [part for clause in clauses if new_terms(question, part := affirmed(clause, question.text))]
        if parts:
            return _without_setting(question, _answering(question, parts, answer, conclusion(passage)))
    return " ".join(substance(answer.passages[0])) or answer.passages[0]


def in_common(question: Question, one: Answer, other: Answer) -> str:
    """What two wordy answers both name, if they differ only in their manner. Empty if they have rival answers."""
    given, wanted = (
        new_terms(question, " ".join(affirmed(part, question.text) for part in substance(answer.passages[0])))
        for answer in (one, other)
    )
    common = [term for term in wanted if term in given]
    only_given, only_wanted = _own(question, one, wanted), _own(question, other, given)
    # In the same words but for one or two, those are the answer, whatever they name.
    is_swap = bool(only_given and only_wanted) and 2 * len(common) >= max(len(given), len(wanted))
    has_rivals = any(only_wanted.values()) and (any(only_given.values()) or not any(map(is_concrete, common)))
    is_in_passing = any(only_given.values()) and missing(common, terms(focus(question, one))) == common
    return "" if is_swap or has_rivals or is_in_passing or has_opposite(wanted, given) else ", ".join(common)


def _own(question: Question, answer: Answer, others: list[str]) -> dict[str, bool]:
    """The terms of its focus that the other answer lacks, and whether a photo could show each."""
    said = focus(question, answer)
    actions = terms(" ".join(re.findall(r"(?i)(?:^|\b(?:is|are)|'s|'re) ?(\w+ing)\b", said)))
    return {term: is_concrete(term) or term in actions for term in missing(new_terms(question, said), others)}


def _answering(question: Question, parts: list[str], answer: Answer, ending: str) -> str:
    """One in bold, one that commits, a bare opening, one that repeats the question, a conclusion, or else the first."""

    def echo(part: str) -> float:
        """The question's last word tends to be its verb, and counts a little more."""
        lacking = missing(question.terms, terms(part))
        return len(question.terms) - len(lacking) + 0.1 * (question.terms[-1] not in lacking)

    stressed = [part for part in parts if any(bold in part for bold in answer.stressed[:1])]
    committed = [rest for part in parts for rest in _COMMITS.split(part)[1:] if new_terms(question, rest)][-1:]
    bare = [
        part
        for part in parts[:1]
        if len(part.split()) <= 3 and not _TALK.search(part) and not part.endswith((":", "!"))
    ]
    echoes = [part for part in parts if question.terms and 2 * echo(part) > len(question.terms)]
    concludes = re.match(r"(?i)(?:it|this|that|they|he|she|the|i)\b", ending) and new_terms(question, ending)
    plain = [part for part in parts if not _TALK.search(part) or any(map(is_concrete, new_terms(question, part)))]
    plain.sort(key=lambda part: part.endswith("!") and bool(_TALK.search(part)))
    concluded = [affirmed(ending, question.text)] * bool(concludes)
    return (stressed or committed or bare or echoes or concluded or plain or parts)[0]


def _without_setting(question: Question, clause: str) -> str:
    asked = set(question.terms) & set(terms(clause))
    for mark in _ASIDE.finditer(clause):
        before = clause[: mark.start()]
        has_place = not question.asks("where") or re.search(r"(?i)\b(?:on|in|under|at) \w", before)
        if has_place and not question.lists and new_terms(question, before) and asked <= set(terms(before)):
            return before.rstrip(", ")
    return clause


def before_relative(question: Question, clause: str) -> str:
    """What a clause names before it relates that to another thing, as in "Haydn, a teacher of Beethoven"."""
    head, *rest = _RELATED.split(clause, maxsplit=1)
    return head if rest and new_terms(question, head) and not question.asks("where") else ""


def rival_opening(question: Question, clause: str) -> str:
    """The "a canvas bag" of "a canvas bag with leather handles", if it has a thing of the kind that is asked for."""
    head, mark, _ = clause.partition(" with ")
    kinds = ["material", "fabric"] if question.asks("made (?:of|from|out)|material") else question.terms[:1]
    is_rival = any(is_kind_of(term, kind) for term in new_terms(question, head) for kind in kinds)
    return head if mark and is_rival and not question.lists else ""


def bare_opening(question: Question, clause: str) -> str:
    """The "a cello" of "a cello, which is related to the violin". Empty for a list, or where there is no such comma."""
    head, comma, rest = clause.partition(", ")
    is_list = question.lists or re.search(r"(?i)\b(?:and|or|probably|maybe|likely|specifically|namely)\b", rest)
    goes_on = re.search(rf"(?i)\b(?:{AUXILIARY}|be|it|that|this|they|he|she|i|we)\b", rest.replace("which is", ""))
    is_thing = len(head.split()) <= 4 and any(map(is_concrete, new_terms(question, head))) and not _TALK.search(head)
    is_lead_in = re.match(r"(?i)(?:in|on|at|from|by|with|given|after|\w+ing|\w+ly|\w+ed)\b", head)
    return head if comma and is_thing and not (is_list or goes_on or is_lead_in or question.asks("where")) else ""
