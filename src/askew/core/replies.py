"""Written replies that did not end in the ordinary way. Each is a string, so that a reader need not know of them."""

from typing import Literal, TypeAlias

Ending: TypeAlias = Literal["cut off", "refused"]


class CutOff(str):
    """The token limit ended this reply."""


class Refusal(str):
    """The model or its server declined, and said so apart from the text, as a content filter does."""


def ending_of(reply: str) -> Ending | None:
    return "cut off" if isinstance(reply, CutOff) else "refused" if isinstance(reply, Refusal) else None


def with_ending(text: str, ending: Ending | None) -> str:
    """The reply again, from the two parts in which it is stored."""
    return CutOff(text) if ending == "cut off" else Refusal(text) if ending == "refused" else text
