"""From a dialog's rounds to their records. A failure of the model costs only the round that it happens in."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from askew.attacks.free_answers import AnswerGoal
from askew.attacks.goals import Goal, RankingGoal
from askew.attacks.verdicts import clean_record
from askew.dialog import Query, Round
from askew.errors import ModelError
from askew.metrics import Scores
from askew.models.contract import Caller
from askew.models.judge import Judge
from askew.records import Record
from askew.settings import Setup

Attack = Callable[[Round, Query, Goal], Record]
Reply = Scores | str


@dataclass(frozen=True)
class Worker:
    caller: Caller
    setup: Setup
    judge: Judge
    attack: Attack | None
    change_any: bool

    def query(self, round_: Round) -> Query:
        query = round_.query(self.setup.without)
        return query if self.setup.answers == "ranked" else replace(query, options=())

    def replies(self, queries: list[Query]) -> Sequence[Reply]:
        return self.caller.scores(queries) if self.setup.answers == "ranked" else self.caller.answers(queries)

    def records(self, rounds: Sequence[Round]) -> Iterator[Record]:
        # A server spreads one ranking over all its connections already.
        size = 1 if self.caller.model.remote and self.setup.answers == "ranked" else self.caller.model.batch_size
        for start in range(0, len(rounds), size):
            batch = rounds[start : start + size]
            queries = [self.query(round_) for round_ in batch]
            for round_, query, clean in zip(batch, queries, self._together(queries), strict=True):
                calls = self.caller.calls - (len(batch) > 1)
                record = self._record(round_, query, clean)
                record.calls = self.caller.calls - calls
                yield record

    def _together(self, queries: list[Query]) -> Sequence[Reply | None]:
        """The clean replies in one batch. If that fails, each round tries alone, which shows whose fault it was."""
        if len(queries) > 1:
            try:
                return self.replies(queries)
            except ModelError:
                pass
        return [None] * len(queries)

    def _record(self, round_: Round, query: Query, clean: Reply | None) -> Record:
        try:
            goal = self._goal(round_, query, self.replies([query])[0] if clean is None else clean)
            if self.attack:
                return self.attack(round_, query, goal)
            record = clean_record(round_, goal.clean)
            if self.setup.answers == "consistent" and goal.clean.right:  # without an edit, that is all to measure
                record.control = goal.control(1)
            return record
        except ModelError as error:
            return Record(image_id=round_.dialog.image_id, round_id=round_.round_id, outcome="error", error=str(error))

    def _goal(self, round_: Round, query: Query, clean: Reply) -> Goal:
        if isinstance(clean, str):
            own = self.setup.answers == "consistent"
            return AnswerGoal(round_, query, self.caller, clean, self.judge, own_reference=own)
        return RankingGoal(round_, self.caller, clean, self.change_any)
