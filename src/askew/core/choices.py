"""Multiple choice: choices that stand in a question's text."""

import re
from collections.abc import Sequence
from string import ascii_uppercase
from typing import NamedTuple

from askew.core.text import Span

# Such as "A.", "(b)", "C:" or "1)", after a space or at the start of a line.
_LABEL = re.compile(r"(?<![^\s?:])(?:\((?P<closed>[A-Za-z]|\d\d?)\)|(?P<open>[A-Za-z]|\d\d?)[.):](?=\s))\s*")


class Choice(NamedTuple):
    label: str  # without its marks: "A", "b" or "1"
    start: int  # of the label
    text: Span


def with_choices(question: str, choices: Sequence[str]) -> str:
    return "\n".join([question, *(f"{letter}. {text}" for letter, text in zip(ascii_uppercase, choices, strict=False))])


def find_choices(question: str) -> list[Choice]:
    """At least two, labelled in order from A, a or 1. Each ends at the next label or at the end of its line."""
    runs: list[list[re.Match[str]]] = []
    for label in _LABEL.finditer(question):
        if _name(label) in ("A", "a", "1"):
            runs.append([label])
        elif run := next((run for run in reversed(runs) if _following(_name(run[-1])) == _name(label)), None):
            run.append(label)
    labels = max(reversed(runs), key=len, default=[])
    found = []
    for label, end in zip(labels, [*(label.start() for label in labels[1:]), len(question)], strict=False):
        text = question[label.end() : end].partition("\n")[0].rstrip(" \t\r,;")
        found.append(Choice(_name(label), label.start(), Span(label.end(), label.end() + len(text), text)))
    return found if len(found) > 1 and all(choice.text.text for choice in found) else []


def _name(label: re.Match[str]) -> str:
    return label["closed"] or label["open"]


def _following(name: str) -> str:
    return str(int(name) + 1) if name.isdigit() else chr(ord(name) + 1)


def following_choices(references: Sequence[str], original: str, edited: str) -> tuple[str, ...]:
    """The references for a rewording: one that is a choice's label moves with that choice."""
    now = {choice.text.text: choice.label for choice in find_choices(edited)}
    moved = {choice.label.lower(): now.get(choice.text.text, choice.label) for choice in find_choices(original)}
    return tuple(moved.get(reference.strip("(). ").lower(), reference) for reference in references)
