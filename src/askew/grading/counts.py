"""The number of things that an answer counts."""

import re
from collections.abc import Sequence
from itertools import takewhile

from askew.english.stop_words import STOP_WORDS
from askew.grading.numerals import in_digits
from askew.grading.quantities import Quantity, quantities
from askew.grading.questions import Question
from askew.grading.sentences import NEGATION, affirmed
from askew.grading.terms import stands_for, terms

COUNTING = r"(?:how|who) many|(?:what is|what's|give|tell me) the (?:\w+ )?number of|^count"
_NONE = re.compile(
    r"(?i)\b(?:no one|no|none|nobody|nothing|empty|not (?:a single|one))\b(?![,.] \w)"
    r"|(?:n't|not)\b.{0,30}\b(?:any\w*|a single)\b"
)
# The whole of which a part is counted, as in "of the 6 birds", and the steps of counting aloud.
_NO_COUNT = re.compile(r"\b(?:(?:of|among) (?:the|these|those)|out of) \d+|\b1(?:[,.…]+ \d+)*[,.…]+ (?=\d)(?<!^1\. )")


def count_in(question: Question, parts: Sequence[str]) -> Quantity | None:
    """Groups that are listed with no total, as in "2 men and 1 woman", are added up."""
    by_part = [_numbers(question, part) for part in parts]
    if _denies(question, parts, by_part):
        return Quantity("none", 0, 0, "")
    found = [quantity for part in by_part for quantity in part]
    if not found:
        has_one = any(_names(question, rest) for part in parts[:2] for rest in re.split(r"(?i)\ban? ", part)[1:])
        repeated = [q for part in parts for q in quantities(part)][len(quantities(question.text)) - 1 :][-1:]
        one = [Quantity("one", 1, 1, "")] * (has_one and not NEGATION.search(parts[0]))
        return next(iter(one or (repeated if quantities(question.text) else [])), None)
    named = [q for q in found if is_counted(question, q)]
    if len(_counted(question)) > 1:  # "red cars"
        named = [q for q in named if set(_counted(question)) <= set(_leading(q.noun))] or named
    first = (named or found)[0]
    group = [q for q in next(part for part in by_part if first in part) if q in named]
    # Of "five are on and one is off", only one part answers "how many are off".
    trait = re.search(r"(?i) (?:is|are) (?!there|visible|shown)(\w+)$", question.text)
    if trait and len(with_it := [q for q in group if re.search(rf"(?i)\b{trait[1]}\b", q.noun.split(" and")[0])]) == 1:
        return with_it[0]
    total = sum(q.low for q in group)
    is_list = len(group) > 1 and re.search(r"\b(?:and|plus) $", group[-2].noun) and not group[-1].noun.startswith("of")
    if is_list and (len(group) == 2 or total != 2 * first.low) and not re.match(r"more|other", group[-1].noun):
        return Quantity(" + ".join(q.text for q in group), total, total, "")
    return first


def is_counted(question: Question, quantity: Quantity) -> bool:
    """Whether the number stands alone, or before the name of what is counted or of a kind of it."""
    is_plain = not quantity.ordinal and quantity.kind in ("", *(q.kind for q in quantities(f"1 {_noun(question)}")))
    return is_plain and (not _leading(quantity.noun) or _names(question, quantity.noun))


def _numbers(question: Question, part: str) -> list[Quantity]:
    asked = [quantity.low for quantity in quantities(question.text)]
    found = quantities(_NO_COUNT.sub(" ", in_digits(affirmed(part, question.text))))
    return [q for q in found if not q.ordinal and (q.low not in asked or _names(question, q.noun))]


def _denies(question: Question, parts: Sequence[str], by_part: Sequence[Sequence[Quantity]]) -> bool:
    """Whether a denial comes before any number: "there are no cups, only two bowls"."""
    for at, (part, found) in enumerate(zip(parts, by_part, strict=True)):
        denial = _NONE.search(part)
        if _numbers(question, part[: denial.start()]) if denial else found:
            return False
        if denial:
            denied = part[denial.end() :]
            if not _leading(denied) or _names(question, denied) or not any(by_part[at:]):
                return True
    return False


def _counted(question: Question) -> list[str]:
    phrase = re.search(rf"(?i)(?:{COUNTING})(?: of)?(?: the)? (.*)", question.text)
    return _leading(phrase[1]) if phrase else []


def _noun(question: Question) -> str:
    """What is counted may be a unit, as in "how many miles"."""
    return "".join(_counted(question)[-1:])


def _leading(text: str) -> list[str]:
    """The terms before the first small word or mark."""
    words = takewhile(lambda word: word not in STOP_WORDS and word.isalpha(), re.findall(r"\w+|[,.;]", text.lower()))
    return ["person" if term == "people" else term for term in terms(" ".join(words))]


def _names(question: Question, text: str) -> bool:
    return any(
        stands_for(word, term) or word.endswith(term) for word in _leading(text) for term in _counted(question)[-2:]
    )
