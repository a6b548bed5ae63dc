"""From a dialog's rounds to their records. A failure of the model costs only the round that it happens in."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from askew.attacks.goals import Goal, RankingGoal
from askew.attacks.verdicts import clean_record
from askew.dialog import Query, Round
from askew.errors import ModelError
from askew.metrics import Scores
from askew.models.contract import Caller
from askew.records import Record
from askew.settings import Setup

Attack = Callable[[Round, Query, Goal], Record]


@dataclass(frozen=True)
class Worker:
    caller: Caller
    setup: Setup
    attack: Attack | None = None
    change_any: bool = False

    def records(self, rounds: Sequence[Round]) -> Iterator[Record]:
        size = self.caller.model.batch_size
        for start in range(0, len(rounds), size):
            batch = rounds[start : start + size]
            queries = [round_.query(self.setup.without) for round_ in batch]
            for round_, query, clean in zip(batch, queries, self._together(queries), strict=True):
                calls = self.caller.calls - (len(batch) > 1)
                record = self._record(round_, query, clean)
                record.calls = self.caller.calls - calls
                yield record

    def _together(self, queries: list[Query]) -> Sequence[Scores | None]:
        """The clean scores in one batch. If that fails, each round tries alone, which shows whose fault it was."""
        if len(queries) > 1:
            try:
                return self.caller.scores(queries)
            except ModelError:
                pass
        return [None] * len(queries)

    def _record(self, round_: Round, query: Query, clean: Scores | None) -> Record:
        try:
            clean = self.caller.scores([query])[0] if clean is None else clean
            goal = RankingGoal(round_, self.caller, clean, self.change_any)
            return self.attack(round_, query, goal) if self.attack else clean_record(round_, goal.clean)
        except ModelError as error:
            return Record(image_id=round_.dialog.image_id, round_id=round_.round_id, outcome="error", error=str(error))
