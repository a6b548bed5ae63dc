"""Results by the data's own categories, for any kind of run."""

from collections import defaultdict
from dataclasses import dataclass

from askew.analysis.audit import Holding, holding
from askew.analysis.holding import always_right, exposed, is_right
from askew.analysis.results import Result, rate_of
from askew.analysis.shares import Rate
from askew.core.records import Record

NO_CATEGORY = "(none)"


@dataclass(frozen=True)
class Category:
    rounds: int
    accuracy: Rate | None  # as asked; None without references
    worst: Rate | None  # right in every wording that was asked; None also for an evaluation
    holding: Holding | None  # None for an evaluation


def categories(result: Result) -> dict[str, Category]:
    """The largest first. Empty if the data has no categories."""
    parts = defaultdict(list)
    for record in result.records:
        parts[result.turn(record).category or NO_CATEGORY].append(record)
    if set(parts) <= {NO_CATEGORY}:
        return {}
    rewords = result.is_attack or result.is_audit
    referenced, right = ({record.key for record in some} for some in (result.with_reference, exposed(result)))

    def figures(records: list[Record]) -> Category:
        measured = [record for record in records if record.key in referenced]
        return Category(
            len(records),
            rate_of(measured, is_right) if measured else None,
            rate_of(measured, lambda record: always_right(result, record)) if measured and rewords else None,
            holding(result, [record for record in records if record.key in right]) if rewords else None,
        )

    return {name: figures(parts[name]) for name in sorted(parts, key=lambda name: (-len(parts[name]), name))}
