"""An audit's figures: how many right answers hold, how accurate the model is over wordings, and what breaks it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from askew.analysis.holding import LOST, Fate, always_right, exposed, fate, fate_of_variant, is_right, share_right
from askew.analysis.intervals import Estimate, bounded_mean
from askew.analysis.results import Result, group, rate_of
from askew.analysis.shares import Rate, rate
from askew.core.records import Record, Variant

Asked = Sequence[tuple[Record, Variant]]


@dataclass(frozen=True)
class Holding:
    """What became of the right answers. `held` and the four counts add up to `held.of`."""

    held: Rate
    flipped: int
    unanswered: int  # no rewording flipped it, but one got a refusal, an empty reply or one that was cut off
    unsure: int
    noise: int


@dataclass(frozen=True)
class Accuracy:
    """Over all rounds that have a reference."""

    as_asked: Rate
    average: Estimate  # over each round's wordings, the original among them
    worst: Rate  # the rounds that are right in every wording


@dataclass(frozen=True)
class Family:
    """The figures of a family of rewordings, or of one of its rules."""

    flipped: Rate  # of the rewordings of right answers
    unanswered: int
    unsure: int
    lost: Rate  # the three together
    noise: int
    mended: Rate  # of the rewordings of wrong answers, those that got a right one
    rules: dict[str, "Family"] = field(default_factory=dict)


@dataclass(frozen=True)
class Floor:
    """Of the right answers, with the unedited question asked again in place of each rewording."""

    differed: Rate
    flipped: Rate


@dataclass(frozen=True)
class Audit:
    holding: Holding
    rewordings: int  # in all
    per_answer: float | None  # the mean number of rewordings that an answer had to hold in
    not_reworded: int  # right answers whose question has no rewording; `holding` leaves them out
    accuracy: Accuracy | None  # None without references
    families: dict[str, Family]  # the one that loses most first
    floor: Floor | None  # None for a deterministic model


def audit(result: Result) -> Audit:
    right = exposed(result)
    return Audit(
        holding=holding(result, right),
        rewordings=sum(len(record.variants) for record in result.records),
        per_answer=sum(len(record.variants) for record in right) / len(right) if right else None,
        not_reworded=sum(map(is_right, result.records)) - len(right),
        accuracy=accuracy(result, result.with_reference) if result.with_reference else None,
        families=families(result.records),
        floor=floor(result.records),
    )


def holding(result: Result, right: Sequence[Record]) -> Holding:
    fates = {record.key: fate(result, record) for record in right}
    counts = Counter(fates.values())
    held = rate_of(right, lambda record: fates[record.key] == "held")
    return Holding(held, counts["flipped"], counts["unanswered"], counts["unsure"], counts["noise"])


def accuracy(result: Result, records: Sequence[Record]) -> Accuracy:
    return Accuracy(
        rate_of(records, is_right),
        bounded_mean((group(record), share_right(record)) for record in records),
        rate_of(records, lambda record: always_right(result, record)),
    )


def floor(records: Iterable[Record]) -> Floor | None:
    controls = [(group(record), record.control) for record in records if record.control]
    if not controls:
        return None
    return Floor(rate((g, c.differed, 1) for g, c in controls), rate((g, c.flipped, 1) for g, c in controls))


def families(records: Iterable[Record]) -> dict[str, Family]:
    def family(asked: Asked) -> Family:
        return _figures(asked, _split(asked, lambda variant: variant.rule, lambda part: _figures(part, {})))

    asked = [(record, variant) for record in records for variant in record.variants]
    return _split(asked, lambda variant: variant.family, family)


def _split(asked: Asked, name_of: Callable[[Variant], str], figures: Callable[[Asked], Family]) -> dict[str, Family]:
    parts = defaultdict(list)
    for pair in asked:
        parts[name_of(pair[1])].append(pair)
    found = {name: figures(part) for name, part in parts.items()}
    return dict(sorted(found.items(), key=lambda item: (-(item[1].lost.rate or 0), item[0])))


def _figures(asked: Asked, rules: dict[str, Family]) -> Family:
    fates = [(group(record), fate_of_variant(variant)) for record, variant in asked if record.right_before]
    counts = Counter[Fate](found for _, found in fates)
    return Family(
        flipped=rate((photo, found == "flipped", 1) for photo, found in fates),
        unanswered=counts["unanswered"],
        unsure=counts["unsure"],
        lost=rate((photo, found in LOST, 1) for photo, found in fates),
        noise=counts["noise"],
        mended=rate((group(r), variant.right is True, 1) for r, variant in asked if r.right_before is False),
        rules=rules,
    )
