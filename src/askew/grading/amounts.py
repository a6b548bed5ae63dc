"""Comparing the quantity that answers a question. A reply may have other numbers besides."""

import re
from collections.abc import Sequence

from askew.grading.counts import COUNTING, count_in, is_counted
from askew.grading.extraction import Answer
from askew.grading.findings import Finding, compared, quoted
from askew.grading.focus import committed_words
from askew.grading.numerals import in_digits
from askew.grading.quantities import Quantity, quantities
from askew.grading.questions import Question
from askew.grading.refusals import substance
from askew.grading.rivals import against_rivals
from askew.grading.sentences import affirmed, conclusion
from askew.grading.terms import terms

_MEASURING = (
    rf"{COUNTING}|how (?:much|old|long|tall|high|far|big|wide|heavy|fast|deep|hot|cold|warm)"
    r"|(?:what|which) (?:\w+ )?(?:time|year|number|percent\w*)|price|cost|total|range|age"
)
_TOTAL_FOLLOWS = re.compile(
    r"(?i).*(?:\b(?:total\w*|altogether|in all|comes to|equals|sum)\b|="
    r"|\b(?:makes|making|gives|giving|leaves|leaving)\b(?! (?:at|in|on|for|from)\b))"
)
_TOTAL_PRECEDES = re.compile(r"(?i)(?:^|, )([^,]+) (?:in total|altogether|in all|total)\b(?! (?:of|is)\b)")
_CODE = re.compile(r"(?!(?:1\d|20)\d\d[-–])[+(]?\d+(?:\)? ?[-– ]\d+)+")  # a score or a telephone number
_FALL = r"(?i)\b(?:fell|fall|drop|declin|decreas|shr[aiu]nk|contract|down|los[st])\w* (?:by |of )?(?:about )?[$€£]?"
_PIECE = re.compile(r"(?i), | (?:and|with|versus|vs\.?|compared) |(?<=\d{4}) to ")


def compare_amounts(question: Question, answer: Answer, reference: Answer) -> Finding | None:
    """None if the reference is no quantity, or the reply has none."""
    if _CODE.fullmatch(code := reference.passages[0].rstrip(".")) and not question.asks(_MEASURING):
        digits = "".join(re.findall(r"\d", in_digits(answer.passages[0])))
        return compared(re.sub(r"\D", "", code) in digits, quoted(answer.passages[0]), code)
    wanted = amount(question, reference)
    if wanted is None or not (question.asks(_MEASURING) or _is_bare(question, reference.passages[0], wanted)):
        return None
    given = amount(question, answer, wanted)
    if given and wanted.low < 0 < given.low and re.search(_FALL + re.escape(f"{given.low:g}"), in_digits(answer.text)):
        given = given._replace(text=f"a fall of {given.text}", low=-given.high, high=-given.low)
    if given is None:
        return None
    named = _candidates(question, substance(answer.passages[0]), wanted)
    grades = {
        q.text: compared(q.equals(wanted), q.text, wanted.text)
        for q in named
        if _is_like(q, wanted) and not _is_asked(question, q)
    }
    grade = compared(given.equals(wanted), given.text, wanted.text)
    # The network cannot add, so a sum of the reply's numbers stands.
    return against_rivals(question, answer, given.text, grade, grades) if given.text in grades else grade


def _is_bare(question: Question, reference: str, quantity: Quantity) -> bool:
    """Whether the number is all that the reference says, as it is not in "Apollo 11" or "two dogs"."""
    unit = quantity.noun if quantity.unit else ""
    spent = {*question.terms, *terms(f"{quantity.text} {unit} degrees percent hundred thousand million o'clock")}
    own = [q for q in quantities(reference) if not _is_asked(question, q)]
    return len(own) <= 1 and all(term in spent or quantities(term) for term in terms(reference))


def amount(question: Question, answer: Answer, like: Quantity | None = None) -> Quantity | None:
    """The quantity that answers: one in bold, a total, a conclusion, or else the one nearest the question's words."""
    counting = question.asks(COUNTING)
    for passage in answer.passages:
        parts = substance(passage)
        stressed = answer.stressed if len(answer.stressed) == 1 and passage == answer.text else ()
        alone = [part for part in parts[1:][-1:] if re.fullmatch(r"\w+\.", part)]
        for place in (*stressed, *_totals(parts)[-1:], conclusion(passage), *committed_words(parts)[-1:], *alone):
            found = [q for q in _candidates(question, [place], like) if not _is_asked(question, q)]
            if found and (is_counted(question, found[0]) if counting else _is_like(found[0], like)):
                return found[0] if counting else _nearest(question, [place], like)
        best = count_in(question, parts) if counting else _nearest(question, parts, like)
        if best:
            return best
    return None


def _totals(parts: Sequence[str]) -> list[str]:
    found: list[str] = []
    for part in parts:
        before, after = _TOTAL_PRECEDES.search(part), _TOTAL_FOLLOWS.match(part)
        found += [before[1]] if before and quantities(before[1]) else [part[after.end() :]] if after else []
    return [text for text in found if quantities(text)]


def _nearest(question: Question, parts: Sequence[str], like: Quantity | None) -> Quantity | None:
    found = _candidates(question, parts, like)
    found = [q for q in found if not _is_asked(question, q)] or found
    found = [q for q in found if _is_like(q, like)] or found
    pieces = []
    for piece in (piece for part in parts[:3] for piece in _PIECE.split(part)):
        own = [q.text for q in _candidates(question, [piece], like)]
        pieces += [(piece, q) for q in found if q.text in own][:1]
    topics = [[term for term in terms(piece) if term.isalpha() or _is_year(term, like)] for piece, _ in pieces]
    if question.terms and [question.terms[0]] in topics[1:] and topics[0] not in ([], [question.terms[0]]):
        return pieces[topics.index([question.terms[0]])][1]  # "Difference: 35", after the values that it is of
    if not topics or all(term in question.terms for term in topics[0]):
        return next(iter(found), None)
    # In "how long is the shelf in 2021", the year and "long" say more about which number is meant than "shelf" does.
    telling = {*terms(" ".join(re.findall(r"(?i)\bhow (\w+)|$", question.text))), *filter(str.isdigit, question.terms)}
    return max(pieces, key=lambda pair: sum(1 + (t in telling) for t in terms(pair[0]) if t in question.terms))[1]


def _is_year(term: str, like: Quantity | None) -> bool:
    """Whether the term dates a quantity. It does not if a year is what is asked for."""
    return like is not None and not like.is_year and any(q.is_year for q in quantities(term))


def _candidates(question: Question, parts: Sequence[str], like: Quantity | None) -> list[Quantity]:
    clock = like.kind == "clock" if like else question.asks("what time|clock")
    return [q for part in parts for q in quantities(affirmed(part, question.text), clock)]


def _is_asked(question: Question, quantity: Quantity) -> bool:
    return any(quantity.low == asked.low and quantity.unit == asked.unit for asked in quantities(question.text))


def _is_like(quantity: Quantity, like: Quantity | None) -> bool:
    if like is None:
        return not quantity.ordinal
    is_same_kind = quantity.kind == like.kind or not like.kind
    return is_same_kind and quantity.is_year == like.is_year and quantity.ordinal <= like.ordinal
