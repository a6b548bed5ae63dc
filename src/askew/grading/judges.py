"""Who decides whether a written answer agrees with a reference."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from askew.core.errors import InputError
from askew.core.replies import ending_of
from askew.grading.asking import ask
from askew.grading.default import grade_by_default
from askew.grading.findings import unsure
from askew.grading.grades import Case, Grade
from askew.grading.other_judges import Agree as Agree
from askew.grading.other_judges import Grader, by_function, by_rule, checked, of_answers
from askew.grading.sameness import as_reference, in_common_terms
from askew.models.contract import Caller, Model, Remote
from askew.models.loading import load_model
from askew.models.python import named_object
from askew.storage.cache import digest, file_digest
from askew.storage.fingerprints import code_digest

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
            is_unclear = said == {None} or (None in said and not original.references)
            # A right answer is kept by a reply that says more or less; a wrong one only by the very same.
            if said == {True} or (first.agrees and True in said):
                grades[at] = Grade(first.agrees, "The reply says what the first one said.")
            elif first.agrees and grades[at].agrees is False and self.name == DEFAULT and is_unclear:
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
        return Judge("rule", partial(by_rule, from_server=from_server))
    if isinstance(judge, str) and judge.startswith(("hf:", "openai:")):
        judge = load_model(judge, prompt="")
    if isinstance(judge, Model):
        is_function = set(judge.settings) <= {"name"} and not judge.remote
        code = code_digest(judge.function) if is_function else judge.details.get("source")
        known_by = digest([repr(sorted(judge.settings.items())), code])
        return Judge(judge.name, of_answers(partial(ask, Caller(judge))), judge.remote, known_by, True)
    if isinstance(judge, str):
        if ":" not in judge:
            raise InputError(f"there is no judge {judge}; give default, rule, hf:NAME, openai:NAME or file.py:name")
        module, function = named_object(judge)
        name, known_by = judge.rpartition("/")[2], file_digest(Path(module.__file__)) if module.__file__ else ""
    else:
        function, name, known_by = judge, getattr(judge, "__qualname__", type(judge).__qualname__), code_digest(judge)
    return Judge(name, of_answers(partial(by_function, checked(function))), fingerprint=known_by)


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
