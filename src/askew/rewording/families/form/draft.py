"""What a rule writes: a sentence that has no capital or final punctuation yet."""

from collections.abc import Iterable
from typing import NamedTuple

from askew.english.parsing.words import Word, word_set

Part = str | Word | Iterable[Word | str]

# Nouns for the photo itself.
PICTURES = word_set(
    "picture photo photograph image pic scene shot frame screenshot chart graph plot diagram figure map scan x-ray "
    "radiograph document infographic illustration"
)


class Draft(NamedTuple):
    rule: str
    text: str
    is_question: bool


def question(rule: str, *parts: Part) -> Draft:
    return Draft(rule, _joined(parts), True)


def request(rule: str, *parts: Part) -> Draft:
    return Draft(rule, _joined(parts), False)


def _joined(parts: Iterable[Part]) -> str:
    texts = (
        part if isinstance(part, str) else part.text if isinstance(part, Word) else _joined(part) for part in parts
    )
    return "".join(text if text == "," else f" {text}" for text in texts if text).lstrip()
