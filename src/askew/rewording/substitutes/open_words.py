"""The words that may give way to a synonym."""

from collections.abc import Sequence

from askew.core.text import Span, Utterance, words
from askew.rewording.protected import asking_sentence, protected_spans
from askew.rewording.transformation import Word, WordSwap


def open_words(utterance: Utterance, terms: Sequence[str] = ()) -> list[Span]:
    """Those outside protected text. In a question of several sentences, only those of the sentence that asks."""
    text = utterance.text
    start, end, _ = asking_sentence(text) if utterance.field == "question" else (0, len(text), text)
    closed = {at for span in protected_spans(text, terms) for at in range(span.start, span.end)}
    return [word for word in words(text) if start <= word.start < end and closed.isdisjoint(range(*word[:2]))]


class OpenWordSwap(WordSwap):
    def words(self, utterances: Sequence[Utterance]) -> list[Word]:
        allowed = {Word(utterance, span) for utterance in utterances for span in open_words(utterance)}
        return [word for word in super().words(utterances) if word in allowed]
