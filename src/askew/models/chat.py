"""A query as a chat."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from askew.core.choices import find_choices
from askew.core.dialog import Query
from askew.core.text import Utterance, Verbatim

DEFAULT_PROMPT = "Answer each question about the image in a few words."


class Wording(NamedTuple):
    prompt: str
    system: str | None = None  # None keeps a logged conversation's own


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    text: str


def as_sent(query: Query) -> str:
    """VisDial strips question marks, and a chat model would take a question without one for broken text."""
    return _punctuated(query.question)


def _punctuated(question: str) -> str:
    """No mark goes after the last choice, nor after an instruction that follows the question."""
    if isinstance(question, Verbatim) or "?" in question or "\uff1f" in question or find_choices(question):
        return question
    return Utterance("question", None, question).punctuated()


def conversation(query: Query, wording: Wording) -> list[Message]:
    """The prompt and the caption open the first message, after the photo; each turn is a message of its own."""
    messages = []
    for question, answer in query.history:
        messages += [Message("user", _punctuated(question)), Message("assistant", answer)]
    messages.append(Message("user", as_sent(query)))
    opening = [wording.prompt, f"Caption: {query.caption}" if query.caption else "", messages[0].text]
    system = query.system if wording.system is None else wording.system
    return [Message("system", system)] * bool(system) + [
        Message("user", "\n".join(filter(None, opening))),
        *messages[1:],
    ]


def shared_length(a: Sequence[int], b: Sequence[int]) -> int:
    """How many tokens two renderings of a chat have in common at their start."""
    return next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
