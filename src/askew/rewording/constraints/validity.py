"""The word check as a constraint and as a validator."""

from collections.abc import Sequence

from askew.core.dialog import Query
from askew.core.records import Judgement
from askew.core.text import Rewording
from askew.validity.checker import Checker

REMEMBERED = 20_000  # verdicts; the proposals of one batch of rounds are a few thousand


class Validity:
    name = "validity"

    def __init__(self, checker: Checker, threshold: float, hurried: bool = False) -> None:
        self._checker, self._threshold, self._hurried = checker, threshold, hurried
        self._known: dict[tuple[str, str], Judgement] = {}

    def judgements(self, rewordings: Sequence[Rewording]) -> list[Judgement]:
        if len(self._known) > REMEMBERED:
            self._known.clear()
        pairs = [rewording.sentences for rewording in rewordings]
        new = [pair for pair in dict.fromkeys(pairs) if pair not in self._known]
        self._known.update(zip(new, self._checker.judge(new, self._threshold, self._hurried), strict=True))
        return [self._known[pair] for pair in pairs]

    def confidences(self, rewordings: Sequence[Rewording]) -> list[float]:
        return [judgement.confidence for judgement in self.judgements(rewordings)]

    def admits(self, rewordings: Sequence[Rewording], context: Query) -> list[bool]:
        return [judgement.valid for judgement in self.judgements(rewordings)]
