"""Takes the words that ask out of a message, and puts other words in their place in the same style."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from askew.core.text import Span, tokens
from askew.english.parsing.words import QUESTION_WORDS, Phrase, read_words
from askew.rewording.families.form.draft import Draft
from askew.rewording.protected import asking_sentence, protected_spans

# A longer sentence seldom has only one reading, and the limit bounds the time.
_MOST_WORDS = 30
_MOST_CHARACTERS = 400

_OPENING = re.compile(
    r"(?:(?:hi|hello|hey|ok|okay|so|and|also|um|oh|well|alright|please(?=,| (?:can|could|what|how|is)\b)),? +)*", re.I
)
_CLOSING = re.compile(r"(?P<tail>(?:,? (?:please|thanks|thank you))*)(?P<mark> ?[?.!]*)$", re.I)
_CONTRACTED = {"'s": "is", "'re": "are"}


@dataclass(frozen=True)
class Sentence:
    before: str  # the message up to the words, with any "ok, so"
    words: Phrase  # the first is in lower case
    tail: str  # such as ", please"
    mark: str  # the final punctuation
    after: str
    original: str  # the words as they were written
    says_please: bool

    def message_with(self, draft: Draft, was_question: bool) -> str:
        text, mark = draft.text, self.mark
        if self.original.isupper():
            text = text.upper()
        elif self.original[0].isupper():
            text = text[0].upper() + text[1:]
        elif self.original.islower():
            text = text.lower()
        if not draft.is_question and ("?" in mark or (was_question and not mark)):
            mark = "."  # without one, a chat adapter would add a question mark
        elif draft.is_question and not was_question and mark and "?" not in mark:
            mark = "?"
        return f"{self.before}{text}{self.tail}{mark}{self.after}"


def read_sentence(message: str, terms: Sequence[str]) -> Sentence | None:
    """None where the sentence that asks is too long, or starts with protected text."""
    asking = asking_sentence(message)
    if len(asking.text) > _MOST_CHARACTERS or "\n" in asking.text:
        return None
    opening, closing = _OPENING.match(asking.text), _CLOSING.search(asking.text)
    assert opening and closing  # both match the empty string
    start, end = asking.start + opening.end(), asking.start + closing.start()
    protected = [span for span in protected_spans(message, terms) if span.start < end and start < span.end]
    if start >= end or any(span.start <= start or span.end > end for span in protected):
        return None
    original = message[start:end]
    spans, names = _spans(message, start, end, protected)
    if len(spans) > _MOST_WORDS:
        return None
    spans[0] = spans[0]._replace(text=spans[0].text.lower())
    says_please = "please" in asking.text.lower()
    words = read_words(spans, names)
    return Sentence(
        message[:start], words, closing["tail"], closing["mark"], message[asking.end :], original, says_please
    )


def _spans(message: str, start: int, end: int, protected: Sequence[Span]) -> tuple[list[Span], frozenset[Span]]:
    """A span a word, and those that are protected. "what's" makes two words; "man's" and "New York" make one."""
    spans: list[Span] = []
    for token in tokens(message[start:end]):
        token = Span(start + token.start, start + token.end, token.text)
        last = spans[-1] if spans else None
        verb = _CONTRACTED.get(token.text.lower().replace("’", "'"))
        if last and verb and last.text.lower() in QUESTION_WORDS:
            spans.append(token._replace(text=verb))
        elif last and (
            any(span.start < last.end and token.start < span.end for span in protected)
            or (last.end == token.start and token.text != ",")
        ):
            spans[-1] = Span(last.start, token.end, message[last.start : token.end])
        else:
            spans.append(token)
    return spans, frozenset(s for s in spans if any(p.start < s.end and s.start < p.end for p in protected))
