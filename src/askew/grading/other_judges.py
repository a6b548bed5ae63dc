"""The rule, a user's function and a model, each as a grader of cases."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from askew.core.errors import ModelError, describe
from askew.core.replies import CutOff, Refusal
from askew.core.secrets import hide
from askew.grading import rule
from askew.grading.comparison import no_answer
from askew.grading.extraction import without_reasoning
from askew.grading.findings import unsure
from askew.grading.grades import CUT_OFF, EMPTY, REFUSED, Case, Grade
from askew.grading.questions import read_question
from askew.models.contract import awaited

Agree = Callable[[str, str, str], bool | None]  # of a question, a reply and a reference; None for unsure
Grader = Callable[[Sequence[Case]], list[Grade]]


def of_answers(grader: Grader) -> Grader:
    """A user's judge sees only replies that give an answer, and sees them without their reasoning."""

    def grade(cases: Sequence[Case]) -> list[Grade]:
        known = [no_answer(read_question(case.question), case.reply) for case in cases]
        known = [
            g or (None if c.references else Grade(True, "There is no reference."))
            for c, g in zip(cases, known, strict=True)
        ]
        asked = [
            Case(case.question, without_reasoning(case.reply), tuple(map(without_reasoning, case.references)))
            for case, grade in zip(cases, known, strict=True)
            if grade is None
        ]
        graded = iter(grader(asked))
        return [grade or _unless_cut_off(case, next(graded)) for case, grade in zip(cases, known, strict=True)]

    return grade


def by_rule(cases: Sequence[Case], from_server: bool) -> list[Grade]:
    """The first release took a server's reasoning out of its reply, and that of no other model."""

    def read(text: str) -> str:
        return re.sub(r"(?s)^\s*<think>.*?(</think>|$)", "", text).strip() if from_server else text

    def grade(case: Case) -> Grade:
        reply = read(case.reply)
        if isinstance(case.reply, Refusal) or rule.is_refusal(reply):
            return REFUSED if reply.strip() or isinstance(case.reply, Refusal) else EMPTY
        return by_function(rule.agree, [Case(case.question, reply, tuple(map(read, case.references)) or (reply,))])[0]

    return [_unless_cut_off(case, grade(case)) for case in cases]


def _unless_cut_off(case: Case, grade: Grade) -> Grade:
    return CUT_OFF if isinstance(case.reply, CutOff) and not grade.agrees and grade != REFUSED else grade


def by_function(agree: Agree, cases: Sequence[Case]) -> list[Grade]:
    grades = []
    for question, reply, references in cases:
        verdicts = [agree(question, reply, reference) for reference in references]
        if not any(verdicts) and None in verdicts:
            grades.append(unsure("The judge cannot tell."))
        else:
            grades.append(Grade(any(verdicts), f"It agrees with {'a' if any(verdicts) else 'no'} reference."))
    return grades


def checked(function: Any) -> Agree:
    def ask(question: str, reply: str, reference: str) -> bool | None:
        try:
            verdict = awaited(function(question, reply, reference))
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a user's code may raise anything, or call sys.exit()
            raise ModelError(f"the judge raised {hide(describe(error))}") from error
        if verdict not in (True, False, None):
            raise ModelError(f"the judge returned {verdict!r:.40}, not True, False or None")
        return None if verdict is None else bool(verdict)

    return ask
