"""A query as a chat."""

from typing import Literal, NamedTuple

from askew.dialog import Query
from askew.text import Utterance

DEFAULT_PROMPT = "Answer each question about the image in a few words."


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    text: str


def conversation(query: Query, prompt: str) -> list[Message]:
    """The prompt and the caption open the first message, after the photo; each turn is a message of its own."""
    messages = []
    for question, answer in (*query.history, (query.question, "")):
        messages += [Message("user", Utterance("question", None, question).punctuated()), Message("assistant", answer)]
    opening = [prompt, f"Caption: {query.caption}" if query.caption else "", messages[0].text]
    return [Message("user", "\n".join(filter(None, opening))), *messages[1:-1]]
