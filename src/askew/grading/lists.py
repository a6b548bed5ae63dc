"""Comparing two lists of what is there. Neither is likely to name everything."""

import re

from askew.english.meanings import COLOURS
from askew.grading.findings import quoted
from askew.grading.focus import new_terms
from askew.grading.grades import Grade
from askew.grading.questions import Question
from askew.grading.refusals import substance
from askew.grading.sentences import affirmed
from askew.grading.terms import missing


def compare_lists(question: Question, answer: str, reference: str) -> Grade | None:
    """None unless the question asks what is there, and both list things, and have one in common."""
    given, wanted = _items(question, answer), _items(question, reference)
    if not question.lists or min(len(given), len(wanted)) < 2:
        return None
    shared = [(a, b) for a in given for b in wanted if not missing(wanted[b][-1:], given[a][-1:])]
    for a, b in shared:
        for is_detail in (COLOURS.__contains__, str.isdigit):
            own, theirs = set(filter(is_detail, given[a])), set(filter(is_detail, wanted[b]))
            if own and theirs and not own & theirs:
                return Grade(False, f"The reply has {quoted(a)}, not {quoted(b)}.")
    return Grade(True, f"Both lists have {quoted(shared[0][1])}, and they do not clash.") if shared else None


def _items(question: Question, text: str) -> dict[str, list[str]]:
    """Each with its terms, up to the place where it is said to be."""
    items = [item for part in substance(text) for item in re.split(r"(?i),|\band\b", affirmed(part, question.text))]
    found = {item: new_terms(question, re.split(r"(?i)(?<=\w\w\w) (?:next to|near|with) ", item)[0]) for item in items}
    return {item: terms for item, terms in found.items() if 0 < len(terms) <= 4}
