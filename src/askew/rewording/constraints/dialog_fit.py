"""A substitute has to keep to the dialog's subject: at a tennis match, the "court" is no "courtroom"."""

import re
from collections.abc import Sequence

from askew.core.dialog import Query
from askew.core.text import Rewording
from askew.pretrained.encoder import Encoder
from askew.validity.changes import Change, changes

MOST_LOST = 0.1  # of the cosine between the sentence and its context


class DialogFit:
    name = "dialog fit"

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    def admits(self, rewordings: Sequence[Rewording], context: Query) -> list[bool]:
        turns = (f"{question.rstrip('?')}? {answer.rstrip('.')}." for question, answer in context.history)
        # The caption alone as well, since a long dialog drowns it.
        texts = [text for text in dict.fromkeys([context.caption, " ".join([context.caption, *turns])]) if text]
        pairs = [[pair for change in changes(*r.sentences) for pair in _pairs(change, texts)] for r in rewordings]
        # In one batch, since most edits share their contexts, and those are the long texts.
        asked = list(dict.fromkeys(pair for own in pairs for both in own for pair in both))
        cosine = dict(zip(asked, self._encoder.cosines(asked), strict=True))
        return [all(cosine[before] - cosine[after] <= MOST_LOST for before, after in own) for own in pairs]


def _pairs(change: Change, texts: list[str]) -> list[tuple[tuple[str, str], tuple[str, str]]]:
    """Each context with the sentence before the change, and with the one after it."""
    # Without both words, or merely repeating the dialog's own would count as fitting it.
    either = "|".join(re.escape(span.text) for span in (change.word, change.substitute))
    contexts = [re.sub(rf"\b({either})s?\b", "", text, flags=re.IGNORECASE) for text in texts]
    return [((context, change.before), (context, change.after)) for context in contexts]
