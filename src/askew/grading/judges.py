"""Who decides whether a written answer agrees with a reference."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from askew.core.dialog import Query
from askew.core.errors import ModelError, describe
from askew.core.text import words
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

    def right(self, question: str, reply: str, references: tuple[str, ...]) -> bool | None:
        """Whether the reply agrees with any of them. A refusal is never right and never wrong."""
        if is_refusal(reply):
            return None
        verdicts = [self.function(question, reply, reference) for reference in references]
        return True if any(verdicts) else None if None in verdicts or not verdicts else False


def load_judge(judge: str | Model | Agree | None) -> Judge:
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
