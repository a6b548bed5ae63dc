"""The `case` family: other capitals, and the question mark added or left out."""

import re
from collections.abc import Iterator

from askew.core.text import Span
from askew.english.sentences import opening
from askew.rewording.families.rules import Message, Proposal, RuleFamily

_WORD = re.compile(r"\w+(?:['’]\w+)*")
_UNITS = frozenset("mm cm km nm mg kg ml dl mcg mmol mol ms mv kv kw hz khz mhz kb mb gb ppm".split())
# What follows the article and the pronoun, but not "angle a" or "the current i".
_AFTER_A_OR_I = {
    "a": re.compile(r"\s+(?!(?:is|are|was|has|and|or|if|in|on|at|to|of|than|when|equals?)\b)[\w\"'“$#(]", re.I),
    "i": re.compile(r"\s+(?!(?:is|has|equals)\b)[a-z]", re.I),
}
_QUESTION_MARKS = "?\uff1f"


class Case(RuleFamily):
    family = "case"

    def proposals(self, message: Message) -> Iterator[Proposal]:
        sentence = message.sentence
        found = [Span(*match.span(), match[0]) for match in _WORD.finditer(message.text, sentence.start, sentence.end)]
        free = [word for word in found if message.is_free(word.start, word.end) and _may_change(word, message.text)]
        lowered = [(word.start, word.end, _lower(word.text)) for word in free]
        yield "lower-case", lowered
        yield "all-capitals", [(word.start, word.end, word.text.upper()) for word in free]
        if free and free[0] == found[0]:
            start, end, first = lowered[0]
            yield "first-capital", [(start, end, first.capitalize()), *lowered[1:]]
        yield from _question_mark(message)


def _may_change(word: Span, text: str) -> bool:
    """Case has a meaning in a variable, a label, a unit or a formula: x is not X, and mm is not Mm."""
    before, after = text[max(0, word.start - 2) : word.start], text[word.end : word.end + 12]
    if len(word.text) == 1:
        return word.text in "aiA" and bool(_AFTER_A_OR_I[word.text.lower()].match(after))
    is_in_formula = len(word.text) <= 3 and (re.match(r"\((?!s\))| ?[=<>^]", after) or re.search(r"[=<>^] ?$", before))
    return word.text not in _UNITS and not is_in_formula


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
