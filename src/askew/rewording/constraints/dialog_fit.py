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
        return [all(self._fits(change, texts) for change in changes(*r.sentences)) for r in rewordings]

    def _fits(self, change: Change, texts: list[str]) -> bool:
        # Without both words, or merely repeating the dialog's own would count as fitting it.
        either = "|".join(re.escape(span.text) for span in (change.word, change.substitute))
        contexts = [re.sub(rf"\b({either})s?\b", "", text, flags=re.IGNORECASE) for text in texts]
        cosines = self._encoder.cosines([(text, side) for text in contexts for side in (change.before, change.after)])
        return all(before - after <= MOST_LOST for before, after in zip(cosines[::2], cosines[1::2], strict=True))
