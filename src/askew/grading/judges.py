"""Who decides whether a written answer agrees with a reference."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from askew.core.errors import InputError, ModelError, describe
from askew.core.replies import CutOff, Refusal, ending_of
from askew.core.secrets import hide
from askew.grading import rule
from askew.grading.asking import ask
from askew.grading.comparison import no_answer
from askew.grading.default import grade_by_default
from askew.grading.extraction import without_reasoning
from askew.grading.findings import unsure
from askew.grading.grades import CUT_OFF, EMPTY, REFUSED, Case, Grade
from askew.grading.questions import read_question
from askew.grading.sameness import as_reference, in_common_terms
from askew.models.contract import Caller, Model, Remote, awaited
from askew.models.loading import load_model
from askew.models.python import named_object
from askew.storage.cache import digest, file_digest
from askew.storage.fingerprints import code_digest

Agree = Callable[[str, str, str], bool | None]  # of a question, a reply and a reference; None for unsure
Grader = Callable[[Sequence[Case]], list[Grade]]

DEFAULT = "default"
VERSION = "1"  # of the default judge. Raise it when verdicts change, so that no run mixes old and new ones.
_KEPT = 20_000  # grades in memory


@dataclass(frozen=True)
class Judge:
    name: str
    grader: Grader
    remote: Remote | None = None
    fingerprint: str | None = None  # of a judge's code or weights: a run does not resume under another
    compares_replies: bool = False  # whether it is also asked if a new reply says what the first one said
    _known: dict[tuple[Case, str | None], Grade] = field(default_factory=dict, repr=False, compare=False)

    def grade(self, cases: Sequence[Case]) -> list[Grade]:
        if len(self._known) > _KEPT:
            self._known.clear()
        keys = [(case._replace(references=tuple(case.references)), ending_of(case.reply)) for case in cases]
        if new := [key for key in dict.fromkeys(keys) if key not in self._known]:
            self._known.update(zip(new, self.grader([case for case, _ in new]), strict=True))
        return [self._known[key] for key in keys]

    def grade_rewordings(self, original: Case, first: Grade, reworded: Sequence[Case]) -> list[Grade]:
        """The replies to rewordings of `original`, whose own grade is `first`. Without references, its reply is one.

        Each case has the original question, unless its choices are in another order.
        A reply that says what the first one said gets the first one's verdict.
        """
        cases = [case._replace(references=case.references or (as_reference(original, case),)) for case in reworded]
        new = [case for case in cases if not _repeats(original, case)]
        graded = iter(self._held_to_first(original, first, new))
        return [first if _repeats(original, case) else next(graded) for case in cases]

    def _held_to_first(self, original: Case, first: Grade, cases: Sequence[Case]) -> list[Grade]:
        grades = self.grade(cases)
        if not self.compares_replies or first.agrees is None:
            return grades
        changed = [at for at, g in enumerate(grades) if g.agrees != first.agrees and g.doubt in (None, "cannot tell")]
        forth = self.grade([in_common_terms(original, cases[at]) for at in changed])
        back = self.grade([in_common_terms(cases[at], original) for at in changed])
        for at, *both in zip(changed, forth, back, strict=True):
            said = {grade.agrees for grade in both}
            # A right answer is kept by a reply that says more or less; a wrong one only by the very same.
            if said == {True} or (first.agrees and True in said):
                grades[at] = Grade(first.agrees, "The reply says what the first one said.")
            elif first.agrees and said == {None} and grades[at].agrees is False and self.name == DEFAULT:
                grades[at] = unsure("There is no telling whether the reply says something else than the first one.")
        return grades

    def same(self, question: str, pairs: Sequence[tuple[str, str]]) -> list[bool | None]:
        """Whether two answers to the question say the same thing."""
        return [grade.agrees for grade in self.grade([Case(question, one, (other,)) for one, other in pairs])]


def _repeats(original: Case, case: Case) -> bool:
    return case[:2] == original[:2] and ending_of(case.reply) == ending_of(original.reply)


def load_judge(judge: str | Model | Agree | None, device: str = "auto", *, from_server: bool = False) -> Judge:
    """`device` is for the judge's own network. `from_server` says that the replies are a server's."""
    if judge is None or judge == DEFAULT:
        return Judge(DEFAULT, partial(grade_by_default, device=device), fingerprint=VERSION, compares_replies=True)
    if judge == "rule":
        return Judge("rule", partial(_by_rule, from_server=from_server))
    if isinstance(judge, str) and judge.startswith(("hf:", "openai:")):
        judge = load_model(judge, prompt="")
    if isinstance(judge, Model):
        known_by = digest([repr(sorted(judge.settings.items())), judge.details.get("source")])
        return Judge(judge.name, _of_answers(partial(ask, Caller(judge))), judge.remote, known_by, True)
    if isinstance(judge, str):
        if ":" not in judge:
            raise InputError(f"there is no judge {judge}; give default, rule, hf:NAME, openai:NAME or file.py:name")
        module, function = named_object(judge)
        name, known_by = judge.rpartition("/")[2], file_digest(Path(module.__file__)) if module.__file__ else ""
    else:
        function, name, known_by = judge, getattr(judge, "__qualname__", type(judge).__qualname__), code_digest(judge)
    return Judge(name, _of_answers(partial(_each, _checked(function))), fingerprint=known_by)


def agrees(question: str, reply: str, references: str | Sequence[str]) -> bool | None:
    """Whether a reply gives the answer of any one reference, by the default judge.

    Args:
        question: As the model saw it, with its choices if it has any.
        reply: The whole reply, with any reasoning.
        references: The right answer, or several of which any will do. A choice may be given by label or by text.

    Returns:
        True or False; or None if the reply is empty, declines to answer, or there is no telling.
    """
    given = (references,) if isinstance(references, str) else tuple(references or ())
    if not given or not all(isinstance(text, str) for text in (question, reply, *given)):
        raise InputError("agrees takes a question, a reply and at least one reference, each a string")
    return grade_by_default([Case(question, reply, given)], "auto")[0].agrees


def _of_answers(grader: Grader) -> Grader:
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


def _by_rule(cases: Sequence[Case], from_server: bool) -> list[Grade]:
    """The first release took a server's reasoning out of its reply, and that of no other model."""

    def read(text: str) -> str:
        return re.sub(r"(?s)^\s*<think>.*?(</think>|$)", "", text).strip() if from_server else text

    def grade(case: Case) -> Grade:
        reply = read(case.reply)
        if isinstance(case.reply, Refusal) or rule.is_refusal(reply):
            return REFUSED if reply.strip() or isinstance(case.reply, Refusal) else EMPTY
        return _each(rule.agree, [Case(case.question, reply, tuple(map(read, case.references)) or (reply,))])[0]

    return [_unless_cut_off(case, grade(case)) for case in cases]


def _unless_cut_off(case: Case, grade: Grade) -> Grade:
    return CUT_OFF if isinstance(case.reply, CutOff) and not grade.agrees and grade != REFUSED else grade


def _each(agree: Agree, cases: Sequence[Case]) -> list[Grade]:
    grades = []
    for question, reply, references in cases:
        verdicts = [agree(question, reply, reference) for reference in references]
        if not any(verdicts) and None in verdicts:
            grades.append(unsure("The judge cannot tell."))
        else:
            grades.append(Grade(any(verdicts), f"It agrees with {'a' if any(verdicts) else 'no'} reference."))
    return grades


def _checked(function: Any) -> Agree:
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
