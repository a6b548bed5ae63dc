"""Comparing the quantity that answers a question. A reply may have other numbers besides."""

import re

from askew.english.stop_words import STOP_WORDS
from askew.grading.extraction import Answer
from askew.grading.findings import compared
from askew.grading.grades import Grade
from askew.grading.quantities import Quantity, quantities
from askew.grading.questions import Question
from askew.grading.refusals import substance
from askew.grading.sentences import NEGATION, affirmed, conclusion
from askew.grading.terms import stands_for, terms

_COUNTING = r"(?:how|who) many|number of|count"
_MEASURING = rf"{_COUNTING}|how (?:much|old|long|tall|high|far|big|wide|heavy|fast|deep)|what (?:\w+ )?(?:time|year|number|percent\w*)|price|cost|total"
_TOTAL = re.compile(
    r"(?i)(?:\b(?:total(?:s|ing|ling)?|altogether|in all|makes|making|gives|giving|leaves|leaving|comes to|equals|sum)\b|=)"
)
_ZERO = Quantity("none", 0, 0, "")


def compare_amounts(question: Question, answer: Answer, reference: Answer) -> Grade | None:
    """None if the reference is no quantity, or the reply has none."""
    rest = [t for t in terms(reference.passages[0]) if t not in question.terms and not t[0].isdigit()]
    wanted = amount(question, reference)
    if wanted is None or not (question.asks(_MEASURING) or _is_bare(reference.passages[0], wanted, rest)):
        return None
    if len(quantities(reference.passages[0])) > 1 and not question.asks(_MEASURING):
        return None
    given = amount(question, answer, wanted)
    return given and compared(given.equals(wanted), given.text, wanted.text)


def _is_bare(reference: str, quantity: Quantity, rest: list[str]) -> bool:
    """Whether the number is all that the reference says, as it is not in "Apollo 11" or "two dogs"."""
    spent = set(
        terms(
            f"{quantity.text} {quantity.noun if quantity.unit else ''} degrees percent hundred thousand million billion"
        )
    )
    return bool(quantities(reference)) and all(term in spent or quantities(term) or term == "clock" for term in rest)


def amount(question: Question, answer: Answer, like: Quantity | None = None) -> Quantity | None:
    """The quantity that answers. Of several, one of the same kind as `like` is preferred."""
    counting = question.asks(_COUNTING)
    for passage in answer.passages:
        parts = substance(passage)
        totals = [part for part in parts if _TOTAL.search(part) and not (question.asks("total") and "=" not in part)]
        places = [[_after_total(part) for part in totals[-1:]], [conclusion(passage)], parts]
        if len(answer.stressed) == 1 and passage == answer.text:
            places.insert(0, list(answer.stressed))
        for place in places:
            if found := _first(question, place, like, counting, last_resort=place is parts):
                return found
    return None


def _after_total(clause: str) -> str:
    """In "2 and 3 make a total of 5" the total follows its mark, and in "5 in total" it stands before it."""
    *before, after = _TOTAL.split(clause)
    return (
        after
        if quantities(after) and (len(before) > 1 or not re.search(r"(?i)\d.*(?:in total|altogether|in all)", clause))
        else re.split(r",", before[-1].rstrip(", "))[-1]
    )


def _first(
    question: Question, parts: list[str], like: Quantity | None, counting: bool, last_resort: bool
) -> Quantity | None:
    clock = question.asks("time|clock|watch|when") and not counting
    by_part = [[q for q in quantities(affirmed(part, question.text), clock)] for part in parts]
    found = [q for part in by_part for q in part]
    for asked in quantities(question.text):  # each number of the question may be repeated once
        echo = next((q for q in found if q.equals(asked)), None)
        if echo and (len(found) > 1 or not last_resort):
            found.remove(echo)
    if counting:
        found = [q for q in found if not q.ordinal]
        if last_resort and (none := _none(question, parts, by_part)):
            return none
    if like and not like.ordinal:
        found = [q for q in found if not q.ordinal] or found
    if like:
        found = [q for q in found if _is_year(q) == _is_year(like)] or found
        found = [q for q in found if q.kind == like.kind != ""] or found
    if counting and found:
        return _count(question, found, by_part)
    if not found and counting and last_resort and any(_one_of(question, part) for part in parts[:2]):
        return Quantity("one", 1, 1, "")
    return next(iter(found), None)


def _is_year(quantity: Quantity) -> bool:
    return bool(re.search(r"(?<![\d,.])(?:1\d|20)\d\d(?![\d,.])", quantity.text)) and not quantity.unit


def _none(question: Question, parts: list[str], by_part: list[list[Quantity]]) -> Quantity | None:
    """A denial that comes before any number: "there are no cups, only two bowls"."""
    for part, found in zip(parts, by_part, strict=True):
        denial = re.search(
            r"(?i)\b(?:no|none|nobody|nothing|empty|not (?:a single|one))\b(?![,.] \w)|(?:n't|not|cannot)\b.*\b(?:any\w*|a single)\b",
            part,
        )
        before = quantities(part[: denial.start()]) if denial else found
        if any(not any(q.equals(asked) for asked in quantities(question.text)) for q in before):
            return None
        if denial and (
            not found or _names_counted(question, part[denial.end() :]) or not terms(part[denial.end() :].split(",")[0])
        ):
            return _ZERO
    return None


def _counted(question: Question) -> list[str]:
    phrase = re.search(rf"(?i)(?:{_COUNTING})(?: of)?(?: the)? (.*)", question.text)
    return _leading(phrase[1]) if phrase else []


def _leading(text: str) -> list[str]:
    """The terms before the first small word."""
    words = re.findall(r"[a-z]+", text.lower())
    return terms(" ".join(words[: next((at for at, w in enumerate(words) if w in STOP_WORDS), len(words))]))


def _names_counted(question: Question, text: str) -> bool:
    counted = ["person" if term == "people" else term for term in _counted(question)]
    said = ["person" if term == "people" else term for term in _leading(text)]
    return any(stands_for(word, term) for word in said for term in counted[-1:])


def _one_of(question: Question, part: str) -> bool:
    return not NEGATION.search(part) and any(
        _names_counted(question, rest) for rest in re.split(r"(?i)\ban? ", part)[1:]
    )


def _count(question: Question, found: list[Quantity], by_part: list[list[Quantity]]) -> Quantity:
    """The number of what is counted. Groups that are listed with no total, as "2 men and 1 woman", are added up."""
    counted = _counted(question)
    exact = [q for q in found if counted and set(counted) <= set(_leading(q.noun))]
    named = (exact if len(counted) > 1 else []) or [q for q in found if _names_counted(question, q.noun)]
    first = found[0]
    if named and first not in named and (_leading(first.noun) or first.unit):
        first = named[0]
    group = [q for q in next(part for part in by_part if first in part) if q in found]
    group = [
        q for q in group if q in named or (first.noun and not _leading(q.noun) and not re.match(r"of|are|is", q.noun))
    ]
    total = sum(q.low for q in group)
    is_listed = len(group) > 1 and group[0] == first and re.search(r"\b(?:and|plus) $", group[-2].noun)
    if (is_listed and total != 2 * first.low) or (is_listed and len(group) == 2):
        return Quantity(" + ".join(q.text for q in group), total, total, "")
    return first
