"""A run in memory, and what is measured on each of its rounds."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import PurePath
from typing import Literal, NamedTuple

from askew.analysis.intervals import Estimate, estimate, ratio
from askew.core.dialog import ImageId, RoundKey
from askew.core.records import Record, StoredDialog, StoredTurn
from askew.runs.folder import Run

When = Literal["before", "after"]
FLIP_KINDS: dict[str, Callable[[Record], object]] = {
    "any": lambda r: r.outcome == "success",
    "harmful": lambda r: r.harmful,
    "valid": lambda r: r.validity and r.validity.valid,
    "valid_harmful": lambda r: r.harmful and r.validity and r.validity.valid,
}


class Result:
    """Without the rows of scores and the candidates tried, which are most of a run's size."""

    def __init__(self, run: Run, name: str | None = None) -> None:
        self.run, self.info, self.settings = run, run.about, run.about.settings
        self.is_attack = run.about.command == "attack"
        self.blind = "image" in self.settings.without and run.about.model.reads_image
        self.name = (name or self._own_name()) + " (blind)" * self.blind
        self.calls = run.about.check_calls
        latest: dict[RoundKey, Record] = {}
        for record in run.record_lines():
            record.scores_before, record.scores_after, record.tried = None, None, []
            latest[record.key] = record
            self.calls += record.calls
        self.outcomes = Counter(record.outcome for record in latest.values())
        self.records = [record for record in latest.values() if record.outcome != "error"]
        # The rounds that could have flipped: right at first, attacked, and with a clear outcome.
        self.at_risk = [r for r in self.records if r.attacked and r.right_before and r.outcome != "unsure"]
        self.flips = [record for record in self.at_risk if record.outcome == "success"]

    def _own_name(self) -> str:
        model = self.info.model
        name = model.title or (PurePath(model.name).name if ".py:" in model.name else model.name)
        return str(name) + ", no history" * ("history" in self.settings.without)

    @property
    def method(self) -> str:
        return f"{self.settings.recipe} on the {self.settings.target}" if self.is_attack else "evaluation"

    @property
    def judged(self) -> bool:
        """Whether its flips went through the validity check."""
        return bool(self.settings.validity)

    @property
    def has_reference(self) -> bool:
        return bool(self.settings.answers != "consistent")

    @property
    def widened(self) -> list[str]:
        """The settings by which its population is wider than the default one. The paper's has both."""
        return [name for name in ("attack_wrong", "keep_best") if getattr(self.settings, name)]

    @cached_property
    def by_default(self) -> list[Record]:
        """The records as a run without those settings has them."""
        return list(map(_by_default, self.records)) if self.widened else self.records

    @cached_property
    def dialogs(self) -> dict[ImageId, StoredDialog]:
        return self.run.dialogs(options=False)

    def turn(self, record: Record) -> StoredTurn:
        return self.dialogs[record.image_id].turns[record.round_id - 1]


def metric(record: Record, name: str, when: When) -> float | None:
    if name in ("r@1", "ndcg"):
        value: float | None = getattr(record, f"{'right' if name == 'r@1' else name}_{when}")
        return value
    rank: int | None = getattr(record, f"rank_{when}")
    if rank is None:
        return None
    return {"r@5": rank <= 5, "r@10": rank <= 10, "mrr": 1 / rank, "mean_rank": rank}[name]


def mean_of(records: Iterable[Record], name: str, when: When) -> Estimate:
    return estimate((record.image_id, metric(record, name, when)) for record in records)


def share(records: Iterable[Record], happened: Callable[[Record], object]) -> Estimate:
    return estimate((record.image_id, bool(happened(record))) for record in records)


def probability_fell(record: Record) -> bool:
    return bool(record.edits) and (record.log_p_after or 0) < (record.log_p_before or 0)


class Change(NamedTuple):
    points: Estimate
    relative: Estimate


def change_of(records: Sequence[Record], name: str) -> Change:
    pairs = ((r.image_id, metric(r, name, "before"), metric(r, name, "after")) for r in records)
    moves = [(dialog, new - old, old) for dialog, old, new in pairs if old is not None and new is not None]
    return Change(estimate((dialog, move) for dialog, move, _ in moves), ratio(moves))


def _by_default(record: Record) -> Record:
    if record.right_before and record.outcome == "success":
        return record
    clean = {
        f"{name}_after": getattr(record, f"{name}_before") for name in ("answer", "right", "rank", "ndcg", "log_p")
    }
    wrong = {} if record.right_before else {"outcome": "already_wrong", "attacked": False}
    return record.model_copy(update=clean | wrong | {"edits": []})
