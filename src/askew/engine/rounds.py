"""From a dialog's rounds to their records. A failure of the model costs only the round that it happens in."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from askew.attacks.free_answers import AnswerGoal
from askew.attacks.goals import Goal, MarginGoal, RankingGoal
from askew.attacks.verdicts import clean_record
from askew.core.dialog import Query, Round
from askew.core.errors import ModelError
from askew.core.metrics import Scores
from askew.core.records import Record
from askew.core.settings import AttackSettings, Setup
from askew.grading.judges import Judge
from askew.models.contract import Caller, Model

Attack = Callable[[Round, Query, Goal], Record]
Reply = Scores | str


class Task(NamedTuple):
    """Rounds of one dialog."""

    rounds: Sequence[Round]
    clean: Mapping[int, Reply]  # by round, the replies that an earlier run already has


def failed(round_: Round, why: str) -> Record:
    return Record(image_id=round_.dialog.image_id, round_id=round_.round_id, outcome="error", error=why)


def _may_be_right(round_: Round, clean: Reply | None) -> bool:
    return not isinstance(clean, np.ndarray) or round_.turn.options[int(clean.argmax())] == round_.turn.answer


@dataclass(frozen=True)
class Worker:
    caller: Caller
    setup: Setup
    judge: Judge
    attack: Attack | None = None
    settings: AttackSettings | None = None  # with the recipe's own choices filled in
    prepare: Callable[[list[tuple[Query, bool]]], None] | None = None

    def query(self, round_: Round) -> Query:
        query = round_.query(self.setup.without)
        return query if self.setup.answers == "ranked" else replace(query, options=())

    def replies(self, queries: list[Query]) -> Sequence[Reply]:
        return self.caller.scores(queries) if self.setup.answers == "ranked" else self.caller.answers(queries)

    def records(self, task: Task) -> Iterator[Record]:
        # A server spreads one ranking over all its connections already.
        size = 1 if self.caller.model.remote and self.setup.answers == "ranked" else self.caller.model.batch_size
        for start in range(0, len(task.rounds), size):
            batch = task.rounds[start : start + size]
            queries = {round_.round_id: self.query(round_) for round_ in batch}
            unknown = {number: query for number, query in queries.items() if number not in task.clean}
            clean = {**task.clean, **self._together(unknown)}
            if self.prepare and len(batch) > 1:
                self.prepare([(queries[r.round_id], _may_be_right(r, clean.get(r.round_id))) for r in batch])
            for round_ in batch:
                calls = self.caller.calls - (len(unknown) > 1 and round_.round_id in unknown)
                record = self._record(round_, queries[round_.round_id], clean.get(round_.round_id))
                record.calls = self.caller.calls - calls
                yield record

    def _together(self, queries: dict[int, Query]) -> dict[int, Reply]:
        """The clean replies in one batch. If that fails, each round tries alone, which shows whose fault it was."""
        try:
            return dict(zip(queries, self.replies(list(queries.values())), strict=True)) if len(queries) > 1 else {}
        except ModelError:
            return {}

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
            return failed(round_, str(error))

    def _goal(self, round_: Round, query: Query, clean: Reply) -> Goal:
        if isinstance(clean, str):
            own = self.setup.answers == "consistent"
            return AnswerGoal(round_, query, self.caller, clean, self.judge, own_reference=own)
        goal = MarginGoal if self.settings and self.settings.loss == "margin" else RankingGoal
        return goal(round_, self.caller, clean, bool(self.settings and self.settings.attack_wrong))


def assemble(model: Model, setup: Setup, judge: Judge, attack: AttackSettings | None) -> Worker:
    if attack is None:
        return Worker(Caller(model), setup, judge)
    from askew.attacks.attack import attack_round, prepare_rounds  # brings in torch, which an evaluation may not need
    from askew.attacks.recipes import Recipe

    recipe = Recipe(attack, model.details.get("device", "auto"))
    method = partial(attack_round, recipe=recipe, seed=setup.seed, vocabulary=model.vocabulary)
    return Worker(Caller(model), setup, judge, method, recipe.settings, partial(prepare_rounds, recipe=recipe))
