"""What a message asks for."""

import re
from functools import lru_cache
from typing import NamedTuple

from askew.core.choices import find_choices
from askew.grading.extraction import plain
from askew.grading.sentences import split_sentences
from askew.grading.terms import terms

AUXILIARY = r"(?:is|are|was|were|am|do|does|did|has|have|had|can|could|will|would|should|might|may|must)"
WH = r"(?:whats?|which|who|whom|whose|where|when|why|how)"
_FORMAT = re.compile(
    r"^(?:please |(?:can|could) you |just |only )*(?:answer|reply|respond|keep it|be brief|think|explain your|output"
    r"|(?:give|put|write|use|provide|return|say|choose|select|pick)\b.*\b(?:answers?|words?|letter|option|yes or no))\b"
    r"|^(?:yes or no|one word|options|choices|how are you|can you help|thank)|^\W*\w+ words? only",
    re.I,
)
_REQUEST = re.compile(
    r"^.{0,60}?\b(?:tell me|let me know|(?:do|would) you know|(?:can|could) you (?:tell|say|check|confirm)(?: me)?"
    r"|(?:want|like|need) to know|wonder(?:ing)?|check|curious),? "
    rf"(?:(?P<whether>if|whether) |(?={WH}\b|{AUXILIARY}\b))",
    re.I,
)
_OPENING = re.compile(rf"(?:^|[,:;] |\b(?:and|so|but|ok) )(?=(?:{WH}|{AUXILIARY}(?:n't)?)\b)", re.I)
_OPEN = re.compile(rf"\b(?:{WH}(?! about)|describe|name|list|count|explain|identify|tell me)\b", re.I)
_CLOSED = re.compile(
    rf"(?:{AUXILIARY}(?:n't)?|any\w*)\b"
    r"(?! you (?:please )?(?:describe|name|list|count|explain|identify|read|elaborate|give|tell))",
    re.I,
)
_DISCURSIVE = re.compile(
    r"\b(?:describe|description|explain|elaborate|analy[sz]e|summari[sz]e|why|in detail|write|tell me about"
    r"|what (?:do|can) you see|happening|going on|(?:what|how)\b.*\b(?:might|could|should|would|can))\b",
    re.I,
)
_INVENTORY = (
    r"what(?:'s| else)?(?: is| are)? (?:on|in|inside|there|around)|what (?:else )?(?:do|can) you see|list|wearing"
    r"|(?:what|which) (?:\w+ )?(?:objects|items|things|foods|animals|toppings|ingredients|furniture)"
)


class Question(NamedTuple):
    text: str  # the sentence that asks, without the courtesies that lead up to it
    choices: tuple[tuple[str, str], ...]  # each with its label
    closed: bool  # whether yes or no may answer it
    terms: tuple[str, ...]
    alternatives: tuple[str, ...]  # the terms that it offers, as in "red or green"

    def asks(self, pattern: str) -> bool:
        return bool(re.search(rf"\b(?:{pattern})\b", self.text, re.I))

    @property
    def lists(self) -> bool:
        """Whether it asks what is there, which may be several things."""
        return self.asks(_INVENTORY)

    @property
    def reads(self) -> bool:
        """Whether it asks what some text says."""
        return not self.closed and self.asks(r"what (?:does|do)\b.* (?:say|read)|what\b.* (?:says|written|text)|^read")

    @property
    def discursive(self) -> bool:
        """Whether it has many right answers, as a request for a description has."""
        return not self.closed and bool(_DISCURSIVE.search(self.text))


@lru_cache(maxsize=4096)
def read_question(message: str) -> Question:
    choices = find_choices(message)
    rest = f"{message[: choices[0].start]}\n{message[choices[-1].text.end :]}" if choices else message
    found = split_sentences(plain(rest)) or [""]
    text = max(reversed(found), key=_how_surely_it_asks)[-600:]
    text = re.sub(r"(?i)\s*[,(]\s*(?:please )?(?:answer|reply|yes or no|in one word)\b.*", "", text).rstrip("?.!: ")
    request = _REQUEST.match(text)
    if request:
        text = text[request.end() :]
    elif (opening := _OPENING.search(text)) and not _OPEN.search(text[: opening.end()]):
        text = text[opening.end() :]
    closed = bool((request and request["whether"]) or _CLOSED.match(text) or not _OPEN.search(text))
    labelled = tuple((choice.label, plain(choice.text.text)) for choice in choices)
    return Question(text, labelled, closed, tuple(terms(text)), _alternatives(text))


def _alternatives(text: str) -> tuple[str, ...]:
    # In "which side is the bus on, left or right", they follow the question.
    text = re.sub(rf"(?i)^(?:\w+ )?{WH}\b(?=[^,]*(?:\b{AUXILIARY}|'s)\b)(?:(?! or )[^,:])*[,:]", "", text)
    *before, after = re.split(r"(?i),? or (?!not\b)", text)
    if not before:
        return ()
    earlier = [term for part in re.split(",", " , ".join(before)) for term in terms(part)[-1:]]
    return (*earlier, *terms(after)[:2])


def _how_surely_it_asks(sentence: str) -> int:
    if _FORMAT.search(sentence) and not re.search(r"[:,] \w.*\?", sentence):
        return -1
    opens = _REQUEST.match(sentence) or _OPEN.match(sentence) or re.match(rf"(?i){AUXILIARY}\b", sentence)
    return 2 * ("?" in sentence) + bool(opens or _OPENING.search(sentence))
