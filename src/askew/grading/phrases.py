"""Comparing answers that name a thing, a place, a person or an action."""

import re
from collections.abc import Callable, Sequence

from askew.english.meanings import Relation
from askew.grading.extraction import Answer
from askew.grading.findings import Finding, Odds, Pending, compared, quoted, unsure
from askew.grading.grades import Grade
from askew.grading.names import is_name, names_agree
from askew.grading.questions import Question
from askew.grading.refusals import substance
from askew.grading.sentences import NEGATION, affirmed, conclusion, sentences
from askew.grading.statements import statement
from askew.grading.terms import contains, is_kind_of, missing, terms

_PLACES = {
    "on": "on top of|on|atop|upon|above|over",
    "under": "under|underneath|below|beneath",
    "in": "inside|in|within",
    "outside": "outside",
    "behind": "behind|in back of",
    "in front of": "in front of",
    "beside": "next to|beside|near|alongside|close to|by",
}
_PLACE = re.compile(
    rf"(?i)\b(in front of|in back of|{'|'.join(_PLACES.values())})(?: of)? (?:the|an?|his|her|its|their) ((?:\w+ ?){{1,3}})"
)
_SCENERY = re.compile(r"(?i),? \b(?:next to|beside|behind|near|in front of|against|surrounded by|not far from)\b")
_NOTHING = re.compile(
    r"(?i)\b(?:nothing|none|nobody|no one|empty|(?:n't|not)\b.*\bany\w*)\b|n't\b.*\bany|^(?:there (?:is|are) )?no\b"
)
_SURE = 0.5


def compare_phrases(question: Question, answer: Answer, reference: Answer) -> Finding:
    target = core(question, reference)
    wanted = _new_terms(question, target)
    passage = (
        answer.stated
        if _new_terms(question, answer.stated) or (len(answer.stated.split()) < 3 and answer.stated)
        else answer.text
    )
    main = core(question, answer._replace(text=passage))
    parts = [part if NEGATION.search(target) else affirmed(part, question.text) for part in substance(passage)] or [
        passage
    ]

    def grade(agrees: bool, said: str = main) -> Grade:
        return compared(agrees, quoted(said), quoted(target))

    if _says_nothing(question, reference) or (_says_nothing(question, answer) and not contains(passage, target)):
        return grade(_says_nothing(question, reference) == _says_nothing(question, answer), sentences(passage)[0])
    if _other_place(main, target):
        return grade(False)
    if not wanted:  # such as "down", or a word of the question
        return grade(contains(" ".join(parts), target))
    if _has(question, main, target, wanted):
        return grade(True)
    mention = next((part for part in parts if _has(question, part, target, wanted)), None)
    if is_name(target):
        if mention or contains(passage if NEGATION.search(question.text) else " ".join(parts), target):
            return grade(True, mention or target)
        if (known := names_agree(" ".join(parts), target)) is not None:
            return grade(known)
    if mention is None and not missing(wanted, terms(" ".join(parts))):
        mention = " ".join(part for part in parts if missing(wanted, terms(part)) != wanted)
    said, claim = statement(question, main), statement(question, target)
    if mention is not None:
        whole = " ".join(
            dict.fromkeys([*(s for s in sentences(passage)[:2]), *(s for s in sentences(passage) if mention[:30] in s)])
        )
        return Pending([(said, claim), (statement(question, whole), claim)], lambda odds: _aside(odds, grade, mention))

    given = _new_terms(question, main)
    shared = [term for term in wanted if not missing([term], given)]
    is_part = bool(given) and not missing(given, _new_terms(question, " ".join(substance(reference.passages[0]))))

    def decide(odds: Sequence[Odds]) -> Grade:
        forward, backward = odds
        if forward.entails > _SURE:
            return grade(True)
        if forward.contradicts > _SURE and not (is_part and shared and backward.entails > _SURE):
            return grade(False)
        if shared and (is_part or wanted[-1] in shared or 2 * len(shared) >= len(wanted)):
            return grade(True)
        if backward.entails > 0.9 and given and not any(is_kind_of(term, word) for term in wanted for word in given):
            return grade(True)
        return grade(False) if given or not terms(passage) else unsure("The reply only repeats the question.")

    return Pending([(said, claim), (claim, said)], decide)


def _aside(odds: Sequence[Odds], grade: Callable[..., Grade], mention: str) -> Grade:
    """The reference is mentioned, though not where the reply answers. It counts unless that answer is another."""
    main, whole = odds
    return grade(False) if main.contradicts > _SURE and whole.entails < _SURE else grade(True, mention)


def core(question: Question, answer: Answer) -> str:
    """The clause that answers, without what it denies and what it says of the surroundings."""
    for passage in answer.passages:
        parts = [
            part if NEGATION.match(part) and len(substance(passage)) == 1 else affirmed(part, question.text)
            for part in substance(passage)
        ]
        if len(passage.split()) <= 3 and len(parts) < 2:
            return passage
        parts = [part for part in parts if _new_terms(question, part)]
        if not parts:
            continue
        ending = affirmed(conclusion(passage), question.text)
        echoes = [part for part in parts if 2 * len(missing(question.terms, terms(part))) < len(question.terms)]
        stressed = [part for part in parts if any(bold in part for bold in answer.stressed[:1])]
        is_ending = (
            _new_terms(question, ending)
            and re.match(r"(?i)(?:it|this|that|they|he|she|the|i)\b", ending)
            and not echoes
        )
        best = (
            parts[0]
            if len(parts[0].split()) <= 3 and not stressed
            else (stressed or [ending] * bool(is_ending) or echoes or parts)[0]
        )
        near = _SCENERY.split(best)[0]
        return (
            near
            if _new_terms(question, near)
            and not question.asks("where")
            and not missing(set(question.terms) & set(terms(best)), terms(near))
            else best
        )
    return answer.passages[0]


def _new_terms(question: Question, text: str) -> list[str]:
    """Those that the question does not supply. Where it offers alternatives, it supplies the answer too."""
    offered = re.search(r"(?i)((?:\w+,? (?:an? |the )?){1,2})or ((?:\w+ ?){1,3})", question.text)
    supplied = set(question.terms)
    if offered:
        left, right = terms(offered[1]), terms(offered[2])
        supplied -= {*left[-1:], *right} | set(terms(" ".join(re.findall(r"(\w+),", question.text))))
    return [term for term in terms(text) if term not in supplied]


def _has(question: Question, text: str, target: str, wanted: list[str]) -> bool:
    given = _new_terms(question, text)
    if any(Relation(a, b).opposite >= 0.2 for a in wanted if a not in given for b in given if b not in wanted):
        return False
    return (contains(text, target) or not missing(wanted, given)) and not _other_place(text, target)


def _says_nothing(question: Question, answer: Answer) -> bool:
    parts = substance(answer.passages[0])
    if not parts or not (denial := _NOTHING.search(parts[0])) or (is_name(parts[0]) and len(parts[0].split()) > 1):
        return False
    return (
        not _new_terms(question, parts[0][: denial.start()])
        and len(_new_terms(question, parts[0])) <= 1 + (len(parts) == 1)
        and not re.search(r"(?i)\bbut\b|^no,|empty \w", " ".join(parts[:2]))
    )


def _other_place(text: str, target: str) -> bool:
    """Whether the two place something differently by the same landmark: on the table, and under it."""

    def places(side: str) -> list[tuple[str, set[str]]]:
        return [
            (next(name for name, forms in _PLACES.items() if word.lower() in forms.split("|")), set(terms(landmark)))
            for word, landmark in _PLACE.findall(side)
        ]

    pairs = [{own, theirs} for own, mark in places(text) for theirs, other in places(target) if mark & other]
    loose = [{"in", "on"}] * (not re.search(r"(?i)\b(?:inside|on top)\b", f"{text} {target}")) + [
        {"beside", "in front of"}
    ]
    return bool(pairs) and all(len(pair) == 2 and pair not in loose for pair in pairs)
