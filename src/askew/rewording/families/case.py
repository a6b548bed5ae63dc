"""The `case` family: other capitals, and the question mark added or left out."""

import re
from collections.abc import Iterator

from askew.core.text import Span
from askew.english.sentences import opening
from askew.rewording.families.rules import Message, Proposal, RuleFamily

_WORD = re.compile(r"\w+(?:['’]\w+)*")
_QUESTION_MARKS = "?\uff1f"


class Case(RuleFamily):
    family = "case"

    def proposals(self, message: Message) -> Iterator[Proposal]:
        sentence = message.sentence
        found = [Span(*match.span(), match[0]) for match in _WORD.finditer(message.text, sentence.start, sentence.end)]
        free = [word for word in found if message.is_free(word.start, word.end) and _may_change(word.text)]
        lowered = [(word.start, word.end, _lower(word.text)) for word in free]
        yield "lower-case", lowered
        yield "all-capitals", [(word.start, word.end, word.text.upper()) for word in free]
        if free and free[0] == found[0]:
            start, end, first = lowered[0]
            yield "first-capital", [(start, end, first.capitalize()), *lowered[1:]]
        yield from _question_mark(message)


def _may_change(word: str) -> bool:
    """A lone letter may be a variable or a label, where x is not X."""
    return len(word) > 1 or word in "aiA"


def _lower(word: str) -> str:
    return "I" + word[1:].lower() if word[:2] in ("I'", "I’") else word.lower()


def _question_mark(message: Message) -> Iterator[Proposal]:
    text, sentence = message.text, message.sentence
    if text[sentence.end :].partition("\n")[0].strip():
        return  # the mark keeps the question apart from what follows on its line
    bare = sentence.start + len(sentence.text.rstrip(_QUESTION_MARKS + " "))
    if bare < sentence.end and message.is_free(bare, sentence.end):
        yield "no-question-mark", [(bare, sentence.end, "")]
    elif re.search(r"\bthank(?:s| you)\W*$", sentence.text, re.IGNORECASE):
        return
    elif sentence.text[-1].isalnum() and opening(sentence.text) not in ("request", "wish"):
        yield "question-mark", [(sentence.end, sentence.end, "?")]
    elif (
        re.search(r"\w\.$", sentence.text) and opening(sentence.text) == "question" and message.is_free(bare - 1, bare)
    ):
        yield "question-mark", [(bare - 1, bare, "?")]
