"""What a model's reply to one text means for the attack on a round."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from askew.core.dialog import Query, Round
from askew.core.metrics import Ranking, Scores
from askew.core.records import Control, Doubt
from askew.grading.judges import Judge
from askew.models.contract import Caller

ROUNDING = 1e-4  # a smaller change of the loss may come from the make-up of a batch


@dataclass(frozen=True, slots=True)
class Verdict:
    answer: str
    right: bool | None  # None where there is no telling
    flipped: bool | None  # whether the goal is met
    loss: float | None = None  # lower is closer to a flip
    ranking: Ranking | None = None
    reason: str | None = None  # the judge's
    doubt: Doubt | None = None


class Goal(Protocol):
    clean: Verdict
    batch_size: int
    noisy: bool  # whether a flip has to be confirmed before a search believes it

    def verdicts(self, queries: Sequence[Query]) -> list[Verdict]: ...

    def importance(self, without_word: Verdict) -> float: ...

    def harmful(self, flip: Verdict) -> bool:
        """Whether the new answer says something else, as "yeah" for "yes" does not."""

    def confirm(self, query: Query) -> Verdict:
        """The verdict on a text when it is asked afresh."""

    def control(self, tries: int) -> Control | None: ...


class RankingGoal:
    """Push an answer off the top: the true one, or with `change_any` whichever is there."""

    def __init__(self, round_: Round, caller: Caller, clean: Scores, judge: Judge, change_any: bool = False) -> None:
        self._turn, self._caller, self._judge = round_.turn, caller, judge
        self._options = tuple(self._turn.options)
        self._clean = Ranking(self._options, clean)
        true = self._turn.answer
        self._defended = self._clean.top(true) if change_any or true is None else true
        # For a chat model, one query is a whole batch of options already.
        self.batch_size, self.noisy = 1 if caller.model.chats else caller.model.batch_size, False
        self.clean = self._verdict(self._clean)

    def verdict(self, row: Scores) -> Verdict:
        return self._verdict(Ranking(self._options, row))

    def _verdict(self, ranking: Ranking) -> Verdict:
        true, top = self._turn.answer, ranking.top(self._turn.answer)
        flipped = top != self._defended and self._clean.top(true) == self._defended
        return Verdict(top, None if true is None else top == true, flipped, self._loss(ranking), ranking)

    def _loss(self, ranking: Ranking) -> float:
        return ranking.log_odds(self._defended)

    def verdicts(self, queries: Sequence[Query]) -> list[Verdict]:
        return [self.verdict(row) for row in self._caller.scores(queries)]

    def importance(self, without_word: Verdict) -> float:
        """p[y] − q[y], plus q[z] − p[z] if another answer z is on top without the word."""
        p, q = self._clean, without_word.ranking
        assert q is not None

        def fall(answer: str) -> float:
            return math.exp(p.log_probability(answer)) - math.exp(q.log_probability(answer))

        return fall(self._defended) - (fall(without_word.answer) if without_word.answer != self._defended else 0)

    def harmful(self, flip: Verdict) -> bool:
        if self._turn.relevance is None:
            return not self._judge.same(self._turn.question, [(flip.answer, self._defended)])[0]
        relevance = dict(sorted(zip(self._options, self._turn.relevance, strict=True)))  # a text's highest
        new = relevance[flip.answer]
        return new == 0 or new < min(0.5, relevance[self._defended])

    def confirm(self, query: Query) -> Verdict:
        return self.verdict(self._caller.scores([query], repeat=1)[0])

    def control(self, tries: int) -> None:
        return None


class MarginGoal(RankingGoal):
    """The same goal, led by the answer's margin over its best rival, for which most options need no exact score."""

    def __init__(self, round_: Round, caller: Caller, clean: Scores, judge: Judge, change_any: bool = False) -> None:
        super().__init__(round_, caller, clean, judge, change_any)
        rivals = sorted(set(self._options) - {self._defended}, key=lambda text: (-self._clean.score[text], text))
        self._likely = rivals[:1]
        self.batch_size = caller.model.pruner.batch_size if caller.model.pruner else self.batch_size

    def _loss(self, ranking: Ranking) -> float:
        return ranking.margin(self._defended)

    def verdicts(self, queries: Sequence[Query]) -> list[Verdict]:
        rows = self._caller.bounds(queries, self._defended, self._likely)
        return [replace(self.verdict(row), ranking=None) for row in rows]

    def importance(self, without_word: Verdict) -> float:
        return (self.clean.loss or 0) - (without_word.loss or 0)
