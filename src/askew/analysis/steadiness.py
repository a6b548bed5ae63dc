"""What an audit with references says to a user who has none: can rewordings stand in for them?"""

from dataclasses import dataclass

from askew.analysis.holding import is_right, share_right
from askew.analysis.paired import Difference, Paired, difference
from askew.analysis.results import Result, group, rate_of
from askew.analysis.shares import Rate
from askew.core.records import Record
from askew.grading.rule import agree


@dataclass(frozen=True)
class Steadiness:
    steady: Rate  # accuracy as asked, of the answers that are the same in every wording
    unsteady: Rate  # and of the others
    vote: Difference  # from asking once (`first`) to taking the answer that most wordings get (`second`)


def steadiness(result: Result) -> Steadiness | None:
    """None without references. It is over the rounds that have a rewording."""
    records = [record for record in result.with_reference if record.variants]
    vote = difference([Paired(group(record), is_right(record), _vote_is_right(record)) for record in records])
    if vote is None:
        return None
    steady = {record.key for record in records if _is_steady(result.turn(record).question, record)}
    return Steadiness(
        rate_of((record for record in records if record.key in steady), is_right),
        rate_of((record for record in records if record.key not in steady), is_right),
        vote,
    )


def _vote_is_right(record: Record) -> bool:
    """The other replies count as one answer, so a real vote does at least as well. A tie goes to the original."""
    share = share_right(record)
    return is_right(record) if share == 0.5 else share > 0.5


def _is_steady(question: str, record: Record) -> bool:
    if record.right_before is None or any(variant.right != record.right_before for variant in record.variants):
        return False
    if record.right_before:
        return True
    # Two wrong replies may still differ. With the choices in another order, a letter does not show whether they do.
    first = record.answer_before or ""
    others = {variant.answer for variant in record.variants if variant.family != "option-order"} - {first}
    return all(agree(question, other, first) is not False for other in others)
