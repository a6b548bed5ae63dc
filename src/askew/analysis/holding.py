"""What became of one round's answer. Only a reply that is known to be right counts, so no model gains by refusing."""

from typing import Literal, TypeAlias

from askew.analysis.results import FLIP_KINDS, Result
from askew.core.records import Record, Variant

# "unanswered": a refusal, an empty reply or one that was cut off. "unsure": the judge cannot tell.
# "noise": a wrong reply that asking again did not confirm. It has not held, but it is not the rewording's fault.
Fate: TypeAlias = Literal["held", "flipped", "unanswered", "unsure", "noise"]
LOST: tuple[Fate, ...] = ("flipped", "unanswered", "unsure")  # what the gate's flip rates count
NO_ANSWER = ("refused", "empty", "cut off")
_IN_DOUBT: tuple[Fate, ...] = ("unanswered", "unsure", "noise")


def fate_of_variant(variant: Variant) -> Fate:
    """Of a rewording of a right answer."""
    if variant.right is None:
        return "unanswered" if variant.doubt in NO_ANSWER else "noise" if variant.doubt == "noise" else "unsure"
    return "held" if variant.right else "flipped"


def fate(result: Result, record: Record) -> Fate:
    """Of a right answer: the worst that a rewording did to it. A flip by an edit that is not valid does not count."""
    if FLIP_KINDS["valid" if result.is_attack and result.judged else "any"](record):
        return "flipped"
    fates = set(map(fate_of_variant, record.variants))
    for worst in _IN_DOUBT:
        if worst in fates:
            return worst
    return "unsure" if record.outcome == "unsure" else "held"


def exposed(result: Result) -> list[Record]:
    """The right answers that could have been lost. An attack counts those too for which it found no edit to try."""
    right = [record for record in result.records if record.right_before]
    return [record for record in right if (record.variants if result.is_audit else record.attacked)]


def is_right(record: Record) -> bool:
    return record.right_before is True


def always_right(result: Result, record: Record) -> bool:
    """Whether it is right in its worst wording."""
    return is_right(record) and fate(result, record) == "held"


def share_right(record: Record) -> float:
    """Of its wordings, the original among them."""
    return (is_right(record) + sum(variant.right is True for variant in record.variants)) / (1 + len(record.variants))
