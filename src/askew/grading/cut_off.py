"""Which verdicts stand on a reply that the token limit ended."""

import re

from askew.core.replies import CutOff
from askew.grading.extraction import answer_in
from askew.grading.grades import Case, Grade
from askew.grading.questions import Question, read_question
from askew.grading.sentences import sentences
from askew.grading.yes_no import outright

_THINKING = re.compile(r"(?i)\b(?:let me|let's|first|step|i need to|wait|hmm)\b")


def is_unfinished(case: Case, grade: Grade) -> bool:
    """Whether the rest of the reply might have changed its grade. Only an answer that was given can be wrong."""
    if not isinstance(case.reply, CutOff) or grade.doubt == "refused":
        return False
    if grade.agrees is None:
        return True
    if _has_answered(read_question(case.question), case.reply):
        return False
    return not grade.agrees or bool(_THINKING.search(answer_in(case.reply).text)) or case.reply[-1:].isdigit()


def _has_answered(question: Question, reply: str) -> bool:
    """Whether it has stated its answer or opens with it, and has gone on past it."""
    answer = answer_in(reply)
    first, *rest = sentences(answer.passages[0]) or [""]
    is_complete = bool(rest) or bool(re.search(r"\D[.!]$", first))
    if answer.stated and re.search(r"(?i)answer", reply):
        return is_complete or not reply.rstrip().endswith(answer.stated[-1])
    if _THINKING.search(answer.text):
        return False
    if question.choices:
        return bool(re.match(r"\(?[A-Za-z][.):]", first)) and len(answer.text.split("\n")) == 1
    if question.closed and outright(re.sub(r"\w+$", "x", first)) is not None:  # its last word may be half of one
        return True
    return is_complete and len(first.split()) <= 3
