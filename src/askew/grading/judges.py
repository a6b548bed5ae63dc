"""Who decides whether a written answer agrees with a reference."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from askew.core.dialog import Query
from askew.core.errors import ModelError, describe
from askew.core.text import words
from askew.grading.grades import Case, Grade
from askew.grading.rule import agree, is_refusal
from askew.models.contract import Caller, Model, Remote
from askew.models.loading import load_model
from askew.models.python import named_object

Agree = Callable[[str, str, str], bool | None]  # of a question, a reply and a reference; None for unsure

_ASK = (
    "Question: {}\nReference answer: {}\nCandidate answer: {}\n\n"
    "Does the candidate answer the question in the same way as the reference? Reply with yes, no or unsure."
)


@dataclass(frozen=True)
class Judge:
    name: str
    function: Agree
    remote: Remote | None = None
    fingerprint: str | None = None  # of a judge's code or weights: a run does not resume under another

    def grade(self, cases: Sequence[Case]) -> list[Grade]:
        return [self._grade(*case) for case in cases]

    def grade_rewordings(self, original: Case, first: Grade, reworded: Sequence[Case]) -> list[Grade]:
        """The replies to rewordings of `original`, whose own grade is `first`. Without references, its reply is one.

        Each case has the original question, unless its choices are in another order.
        """
        return self.grade([case._replace(references=case.references or (original.reply,)) for case in reworded])

    def same(self, question: str, pairs: Sequence[tuple[str, str]]) -> list[bool | None]:
        """Whether two answers to the question say the same thing."""
        return [self.function(question, one, other) for one, other in pairs]

    def _grade(self, question: str, reply: str, references: tuple[str, ...]) -> Grade:
        """A refusal is never right and never wrong."""
        if is_refusal(reply):
            return Grade(None, "The reply declines to answer.", "refused")
        verdicts = [self.function(question, reply, reference) for reference in references or (reply,)]
        if not any(verdicts) and None in verdicts:
            return Grade(None, "The judge cannot tell.", "cannot tell")
        return Grade(any(verdicts), f"It agrees with {'a' if any(verdicts) else 'no'} reference.")


def load_judge(judge: str | Model | Agree | None, device: str = "auto") -> Judge:
    """`device` is for the judge's own network."""
    if judge is None or judge == "rule":
        return Judge("rule", agree)
    if isinstance(judge, str) and judge.startswith(("hf:", "openai:")):
        judge = load_model(judge, prompt="")
    if isinstance(judge, Model):
        return Judge(judge.name, _asking(Caller(judge)), judge.remote)
    if isinstance(judge, str):
        return Judge(judge.rpartition("/")[2], _checked(named_object(judge)[1]))
    return Judge(getattr(judge, "__qualname__", type(judge).__qualname__), _checked(judge))


def _asking(caller: Caller) -> Agree:
    @lru_cache(maxsize=10_000)
    def ask(question: str, reply: str, reference: str) -> bool | None:
        [verdict] = caller.answers([Query(None, None, "", (), _ASK.format(question, reference, reply), ())])
        return {"yes": True, "no": False}.get(next((word.text.lower() for word in words(verdict)), ""))

    return ask


def _checked(function: Any) -> Agree:
    def ask(question: str, reply: str, reference: str) -> bool | None:
        try:
            verdict = function(question, reply, reference)
        except Exception as error:  # a user's code may raise anything
            raise ModelError(f"the judge raised {describe(error)}") from error
        if verdict not in (True, False, None):
            raise ModelError(f"the judge returned {verdict!r:.40}, not True, False or None")
        return None if verdict is None else bool(verdict)

    return ask
