"""Multiple choice: choices that stand in a question's text."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from string import ascii_uppercase
from typing import NamedTuple

from askew.core.text import Span

# Such as "A.", "(b)", "[C]", "D:" or "1)". Only a capital may touch its text, and not as in "A.M."
_LABEL = re.compile(
    r"(?<![^\s?:,;\uff1a])(?:[(\[\uff08](?P<closed>[A-Za-z]|[A-Z]{2}|\d\d?)[)\]\uff09][.:]?"
    r"|(?P<open>[A-Za-z]|[A-Z]{2}|\d\d?)(?:[.):]|[ ][-–])(?=\s)"
    r"|(?P<tight>[A-Z])[.):、\uff0e\uff1a](?![A-Za-z]\.))[ \t]*"
)
_ANNOUNCED = re.compile(r"(?:\?|\b(?:options?|choices?|choose|select|pick|which)\b.*)\s*$", re.IGNORECASE)
_JOINER = re.compile(r"(?:[\s,;|/]|\bor\b)*+$")
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b(?:Mr|Ms|Dr|St|Mt|vs))(?<!\bMrs)[.?!](?=\s|$)|\?|\s(?=(?:Answer|Please|Reply|Respond)\b)"
)


class Choice(NamedTuple):
    label: str  # without its marks: "A", "b" or "1"
    start: int  # of the label
    text: Span


def letter(index: int) -> str:
    """A to Z, then AA, AB and so on, as in a spreadsheet."""
    return (letter(index // 26 - 1) if index >= 26 else "") + ascii_uppercase[index % 26]


_NEXT = {letter(at): letter(at + 1) for at in range(27 * 26 - 1)}
_NEXT |= {letter(at).lower(): letter(at + 1).lower() for at in range(25)} | {str(n): str(n + 1) for n in range(1, 99)}


def with_choices(question: str, choices: Sequence[str]) -> str:
    """Each choice takes one line."""
    return "\n".join([question, *(f"{letter(at)}. {' '.join(text.split())}" for at, text in enumerate(choices))])


def find_choices(question: str) -> list[Choice]:
    """At least two, labelled in order from A, a or 1: a line each, or side by side."""
    return list(_find(question))


@lru_cache(maxsize=256)
def _find(question: str) -> tuple[Choice, ...]:
    labels = list(_LABEL.finditer(question))
    # Lines come first, as a choice on a line of its own may mention other labels: "C. both (A) and (B)".
    candidates = [*_runs(label for label in labels if _starts_line(label))[::-1], *_runs(labels)[::-1]]
    for run in sorted(candidates, key=lambda run: _name(run[0]) == "1"):
        choices = _choices(question, run)
        if _offered(question, run, choices):
            return choices
    return ()


def _name(label: re.Match[str]) -> str:
    return label["closed"] or label["open"] or label["tight"]


def _starts_line(label: re.Match[str]) -> bool:
    before = label.string[max(label.start() - 12, 0) : label.start()]
    return not before.rpartition("\n")[2].strip(" \t-*•")


def _runs(labels: Iterable[re.Match[str]]) -> list[list[re.Match[str]]]:
    """Labels that count up from the first, and that are all in brackets or all without."""
    runs: list[list[re.Match[str]]] = []
    awaiting: dict[tuple[str | None, bool], list[re.Match[str]]] = {}
    for label in labels:
        name, closed = _name(label), bool(label["closed"])
        if name in ("A", "a", "1"):
            runs.append(run := [])
            awaiting = {key: other for key, other in awaiting.items() if (_name(other[0]), key[1]) != (name, closed)}
        elif (name, closed) in awaiting:
            run = awaiting.pop((name, closed))
        else:
            continue
        run.append(label)
        awaiting[_NEXT.get(name), closed] = run
    return [run for run in runs if len(run) > 1][-20:]  # choices come near the end; this bounds the time


def _choices(question: str, run: list[re.Match[str]]) -> tuple[Choice, ...]:
    texts: list[str] = []
    for label, following in zip(run, [*run[1:], None], strict=True):
        text, line_break, _ = question[label.end() : following and following.start()].partition("\n")
        if following and not line_break:
            text = text[: _end_before_joiner(text)]
        elif not following and not _starts_line(label):
            text = _last_in_line(text, texts)
        texts.append(text.rstrip())
    return tuple(
        Choice(_name(label), label.start(), Span(label.end(), label.end() + len(text), text))
        for label, text in zip(run, texts, strict=True)
    )


def _end_before_joiner(text: str) -> int:
    tail = max(len(text) - 20, 0)
    joiner = _JOINER.search(text, tail)
    return joiner.start() if joiner else len(text)


def _last_in_line(text: str, others: list[str]) -> str:
    """The last of several choices on a line ends with its sentence. It keeps a full stop if the others have one."""
    end = _SENTENCE_END.search(text)
    if not end or any(_SENTENCE_END.search(other.rstrip(".?!")) for other in others):
        return text
    return text[: end.end() if all(other.endswith(end[0]) for other in others) else end.start()]


def _offered(question: str, run: list[re.Match[str]], choices: tuple[Choice, ...]) -> bool:
    """Whether these are answers to choose from, and not numbered steps, several questions or a figure's parts."""
    texts = [choice.text.text for choice in choices]
    before = question[max(run[0].start() - 200, 0) : run[0].start()]
    if any(text in ("", "and") for text in texts):
        return False
    if choices[0].label in "a1" and all(text.endswith("?") for text in texts):
        return False
    if choices[0].label == "1":
        return bool(_ANNOUNCED.search(before))
    if _starts_line(run[0]) or not before.rstrip()[-1:].isalnum() or len(run) > 2:
        return True
    return "or" in question[choices[0].text.end : choices[1].start]  # "Is it (a) a cat or (b) a dog?"


def following_choices(references: Sequence[str], original: str, edited: str) -> tuple[str, ...]:
    """The references for a rewording: one that is a choice's label, alone or before its text, moves with it."""
    before, after = find_choices(original), find_choices(edited)
    old, new = ([choice.text.text.casefold() for choice in choices] for choices in (before, after))
    if old == new or sorted(old) != sorted(new):
        return tuple(references)
    # Both sorts are stable, so two choices with the same text keep their order.
    pairs = zip(*(sorted(side, key=lambda c: c.text.text.casefold()) for side in (before, after)), strict=True)
    moved = {}
    for was, now in pairs:
        moved[was.label.casefold(), ""] = moved[was.label.casefold(), was.text.text.casefold()] = now.label

    def follow(reference: str) -> str:
        parts = re.fullmatch(r"(\W*)(\w+)((?:[.):\]]+\s*(.*))?)", reference.strip())
        label = parts and moved.get((parts[2].casefold(), (parts[4] or "").casefold()))
        return f"{parts[1]}{label}{parts[3]}" if parts and label else reference

    return tuple(map(follow, references))
