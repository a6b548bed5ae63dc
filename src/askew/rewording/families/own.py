"""The `own` family: the user's rewordings, from the data's paraphrases or from a function. Nothing checks them."""

from collections.abc import Callable, Iterable, Sequence

from askew.core.dialog import Query, Round
from askew.core.text import Rewording, Utterance
from askew.rewording.transformation import FromFunction, Item

OwnFunction = Callable[[str], Iterable[str] | str | None]


class Own:
    family = "own"

    def __init__(self, rounds: Iterable[Round] = (), function: OwnFunction | None = None) -> None:
        self._function = function and FromFunction(function)
        self._paraphrases: dict[tuple[object, ...], list[str]] = {}
        for round_ in rounds:
            if round_.turn.paraphrases:
                self._paraphrases.setdefault(_key(round_.context), []).extend(round_.turn.paraphrases)

    def propose(self, items: Sequence[Item]) -> list[list[Rewording]]:
        made = self._function.propose(items) if self._function else [[] for _ in items]
        return [list(dict.fromkeys(self._given(*item) + more)) for item, more in zip(items, made, strict=True)]

    def _given(self, utterance: Utterance, context: Query) -> list[Rewording]:
        texts = self._paraphrases.get(_key(context), []) if utterance.field == "question" else []
        new = (text for text in texts if text.strip() and text != utterance.text)
        return [Rewording.to(utterance, text, self.family, "paraphrase") for text in new]


def _key(context: Query) -> tuple[object, ...]:
    return context.image_id, len(context.history), context.question
