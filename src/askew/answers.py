"""When two answers say the same thing."""

from askew.text import words


def agree(question: str, reply: str, reference: str) -> bool | None:
    return [w.text.lower() for w in words(reply)][:1] == [w.text.lower() for w in words(reference)][:1]
