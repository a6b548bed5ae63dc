"""Comparing dates, whatever their order and form."""

import re
from typing import NamedTuple

from askew.grading.findings import compared
from askew.grading.grades import Grade
from askew.grading.numerals import in_digits
from askew.grading.questions import Question

_MONTHS = "january february march april may june july august september october november december".split()
_MONTH = "|".join(f"{name}|{name[:3]}" for name in _MONTHS) + "|sept"
_DAY = r"\d\d?(?!\d|:)"
_WRITTEN = re.compile(
    rf"\b(?:(?P<before>{_DAY})(?:st|nd|rd|th)?(?: of)? )?(?P<month>{_MONTH})\b\.?"
    rf"(?: (?:the )?(?P<after>{_DAY})(?:st|nd|rd|th)?)?(?:(?: ?,| of)? ?(?P<year>\d{{4}}))?"
)
_NUMERIC = re.compile(r"\b(\d{4}|\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d?)\b")


class Date(NamedTuple):
    year: int | None
    month: int
    day: int | None

    def fits(self, other: "Date") -> bool:
        return all(None in (own, theirs) or own == theirs for own, theirs in zip(self, other, strict=True))


def compare_dates(question: Question, answer: str, reference: str) -> Grade | None:
    """None unless the reference has a date, and the answer a date or a year. What one leaves out does not clash."""
    wanted, given = _dates(reference), _dates(answer)
    if not wanted:
        return None
    # Of "packed on one day and expires on another", the part that has the question's word.
    pieces = [piece for piece in re.split(r" and (?=[a-z])|; |\n", answer) if _dates(piece)]
    near = [piece for piece in pieces if any(term[:5] in piece.lower() for term in question.terms[:1])]
    given = _dates(" ".join(near)) or given
    name = next(iter(wanted.values()))
    for date, text in given.items():
        if any(date.fits(other) for other in wanted):
            return compared(True, text, name)
    if given:
        return compared(False, next(iter(given.values())), name)
    years = re.findall(r"\b\d{4}\b", answer)
    return compared(any(str(date.year) == years[0] for date in wanted), years[0], name) if years else None


def _dates(text: str) -> dict[Date, str]:
    text, found = in_digits(text), {}
    for match in _WRITTEN.finditer(text):
        day, year = match["before"] or match["after"], match["year"]
        if day or year:
            month = [name[:3] for name in _MONTHS].index(match["month"][:3]) + 1
            found[Date(int(year) if year else None, month, int(day) if day else None)] = match[0].title()
    for match in _NUMERIC.finditer(text):
        first, second, third = int(match[1]), int(match[3]), int(match[4])
        if first > 31:
            found[Date(first, second, third)] = match[0]
        else:  # the day may come first or second
            year = third + 2000 * (third < 100)
            found |= {Date(year, second, first): match[0], Date(year, first, second): match[0]}
    return {date: text for date, text in found.items() if date.month <= 12}
