"""A model, a judge and the run's setup together: how a round is put to the model, and its reply judged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from askew.attacks.free_answers import AnswerGoal
from askew.attacks.goals import Goal, MarginGoal, RankingGoal
from askew.core.dialog import Query, Round, RoundKey
from askew.core.errors import ModelError
from askew.core.metrics import Scores
from askew.core.records import Record
from askew.core.settings import Setup
from askew.core.text import Rewording
from askew.grading.judges import Judge
from askew.models.contract import Caller

Reply = Scores | str


class Task(NamedTuple):
    """Rounds that one process does together."""

    rounds: Sequence[Round]
    clean: Mapping[RoundKey, Reply]  # the replies that an earlier run already has
    suite: Mapping[RoundKey, Sequence[Rewording]]  # an audit's rewordings


def failed(round_: Round, why: str) -> Record:
    return Record(
        image_id=round_.dialog.image_id, round_id=round_.round_id, id=round_.turn.id, outcome="error", error=why
    )


@dataclass(frozen=True)
class Asker:
    caller: Caller
    setup: Setup
    judge: Judge

    @property
    def ranked(self) -> bool:
        return self.setup.answers == "ranked"

    def query(self, round_: Round) -> Query:
        return round_.query(self.setup.without) if self.ranked else round_.written_query(self.setup.without)

    def replies(self, queries: Sequence[Query]) -> Sequence[Reply]:
        return self.caller.scores(queries) if self.ranked else self.caller.answers(queries)

    def together(self, queries: Sequence[Query]) -> Sequence[Reply]:
        """Several rounds' replies in one batch. If that fails, there are none: each round then tries alone."""
        try:
            return self.replies(queries)
        except ModelError:
            return []

    def goal(self, round_: Round, query: Query, clean: Reply, *, margin: bool = False, any_top: bool = False) -> Goal:
        if isinstance(clean, str):
            own = self.setup.answers == "consistent"
            return AnswerGoal(round_, query, self.caller, clean, self.judge, own_reference=own)
        return (MarginGoal if margin else RankingGoal)(round_, self.caller, clean, self.judge, any_top)
