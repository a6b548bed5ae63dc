"""The plainest method: each round is asked once, as it is. An attack and an audit build on it."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from askew.attacks.cost import Cost
from askew.attacks.verdicts import clean_record
from askew.core.dialog import Query, Round, RoundKey, by_dialog
from askew.core.errors import ModelError
from askew.core.records import Record
from askew.core.settings import Setup
from askew.engine.asking import Asker, Reply, Task, failed
from askew.models.contract import Model
from askew.runs.folder import Run
from askew.runs.info import Command


class Description(NamedTuple):
    """What a method adds to the parts of run.json with these names."""

    settings: dict[str, Any]
    files: dict[str, str | None]
    fingerprints: dict[str, Any]


class Evaluation:
    """What is done with each round. It is pickled for workers, after `settle` and before any `records`."""

    command: ClassVar[Command] = "eval"
    rewords: ClassVar[bool] = False
    in_threads: ClassVar[bool] = True  # whether several tasks may run at once in one process, to keep a server busy

    def check(self, rounds: Sequence[Round], setup: Setup) -> None:
        """Refuse what does not fit, before anything is sent."""

    def settle(self, rounds: Sequence[Round], model: Model, setup: Setup, begun: Run | None) -> Description:
        """Make every choice that is still open. `begun` is the run that is resumed, if there is one."""
        return Description({}, {}, {})

    def store(self, folder: Path) -> None:
        """Put its own files into the run folder."""

    def finish(self) -> None:
        """Let go of what only the rounds needed, before the run is summed up."""

    def costs(self, rounds: Sequence[Round], asker: Asker) -> Iterator[Cost]:
        """For each round, in queries."""
        return (Cost(1, 1, 1) for _ in rounds)

    def answered(self, asker: Asker, round_: Round, record: Record) -> list[tuple[Query, str]]:
        """The rewordings that a record has asked, each with its answer, so that a resume can ask them again."""
        return []

    def tasks(self, rounds: Sequence[Round], model: Model, clean: Mapping[RoundKey, Reply]) -> Iterator[Task]:
        for _, members in by_dialog(rounds):
            yield Task(members, {round_.key: clean[round_.key] for round_ in members if round_.key in clean}, {})

    def own_tasks(self, rounds: Sequence[Round], model: Model, clean: Mapping[RoundKey, Reply]) -> Iterator[Task]:
        """The tasks of a process that does all the rounds itself, one after another."""
        return self.tasks(rounds, model, clean)

    def records(self, asker: Asker, task: Task) -> Iterator[Record]:
        """A failure of the model costs only the round that it happens in."""
        caller = asker.caller
        # A server spreads one ranking over all its connections already.
        size = 1 if caller.model.remote and asker.ranked else caller.model.batch_size
        for batch in _batches(task.rounds, size):
            queries = {round_.key: asker.query(round_) for round_ in batch}
            clean = {key: task.clean[key] for key in queries if key in task.clean}
            ahead = [round_ for round_ in batch if round_.key not in clean and len(batch) > 1]
            # The model gets a dialog at a time, as it does in a worker, so that its scores round the same way.
            for keys in ([round_.key for round_ in members] for _, members in by_dialog(ahead)):
                clean |= zip(keys, asker.together([queries[key] for key in keys]), strict=False)
            self._prepare(asker, [(round_, queries[round_.key], clean.get(round_.key)) for round_ in batch])
            for round_ in batch:
                calls, query = caller.calls - (len(batch) > 1 and round_.key not in task.clean), queries[round_.key]
                try:
                    reply = clean[round_.key] if round_.key in clean else asker.replies([query])[0]
                    record = self._record(asker, round_, query, reply)
                except ModelError as error:
                    record = failed(round_, str(error))
                record.calls = caller.calls - calls
                yield record

    def _prepare(self, asker: Asker, batch: Sequence[tuple[Round, Query, Reply | None]]) -> None:
        """Work that is quicker for several rounds at once."""

    def _record(self, asker: Asker, round_: Round, query: Query, clean: Reply) -> Record:
        goal = asker.goal(round_, query, clean)
        record = clean_record(round_, goal.clean)
        if asker.setup.answers == "consistent" and goal.clean.right:  # without an edit, that is all to measure
            record.control = goal.control(1)
        return record


def _batches(rounds: Sequence[Round], size: int) -> Iterator[list[Round]]:
    """Of at most `size` rounds. Only a dialog that is longer than that is split."""
    batch: list[Round] = []
    for _, members in by_dialog(rounds):
        for part in (members[at : at + size] for at in range(0, len(members), size)):
            if len(batch) + len(part) > size:
                yield batch
                batch = []
            batch += part
    if batch:
        yield batch
