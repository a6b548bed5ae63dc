"""A second opinion where a reply names several values, and the rules may have taken the wrong one for its answer."""

import re
from collections.abc import Sequence

from askew.grading.extraction import Answer
from askew.grading.findings import Finding, Odds, Pending
from askew.grading.grades import Grade
from askew.grading.questions import Question
from askew.grading.refusals import substance
from askew.grading.statements import statement

_MOST = 4  # rivals to weigh
_IMPLIED, _NOT_IMPLIED = 0.8, 0.2


def against_rivals(question: Question, answer: Answer, value: str, grade: Grade, rivals: dict[str, Grade]) -> Finding:
    """`grade` is for `value`. It gives way if the reply implies not that, but one of its rivals."""
    others = [rival for rival in rivals if rival != value][:_MOST]
    if all(rivals[rival].agrees == grade.agrees for rival in others) or answer.stated or answer.stressed:
        return grade

    def decide(odds: Sequence[Odds]) -> Grade:
        best = max(range(len(others)), key=lambda at: odds[at + 1].entails)
        return rivals[others[best]] if odds[0].entails < _NOT_IMPLIED < _IMPLIED < odds[best + 1].entails else grade

    premise = ", ".join(substance(answer.passages[0]))
    return Pending([(premise, _claim(question, text)) for text in (value, *others)], decide)


def _claim(question: Question, value: str) -> str:
    counted = re.match(r"(?i)how many (.+)", question.text)
    return f"{value} {counted[1]}." if counted else statement(question, value)
