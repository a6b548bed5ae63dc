"""Tables with a row for each of several runs. The paper's are among them."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from askew.analysis.intervals import Estimate, estimate, ratio
from askew.analysis.results import FLIP_KINDS, Result, When, change_of, mean_of, probability_fell, share
from askew.analysis.summary import HISTORY_PARTS, plain_mean
from askew.core.records import Record
from askew.core.text import Field
from askew.report import breakdown
from askew.report.tables import BRACKETS, NAMES, NOT_AVAILABLE, PARTS, Table, cell, figure, with_interval

COUNTINGS = (
    "By default only right answers are attacked, and a failed attack changes nothing. The paper's counting attacks "
    "wrong answers too, and keeps the best attempt of a failed attack."
)
ROUNDS_SHOWN = 3


class Row(NamedTuple):
    attack: str
    result: Result

    @property
    def labels(self) -> list[str]:
        return [self.attack, self.result.name]


Rows = Sequence[Row]
_LABELS = ["Attack", "Model"]


def _countings(rows: Rows) -> Iterator[tuple[list[str], list[Record]]]:
    for row in rows:
        yield [*row.labels, "default"], row.result.by_default
        if widened := row.result.widened:
            yield [*row.labels, "paper's" if widened[1:] else widened[0].replace("_", " ")], row.result.records


def _names(rows: Rows) -> dict[str, str]:
    """A written answer has no rank."""
    return NAMES if any(row.result.settings.answers == "ranked" for row in rows) else NAMES | {"r@1": "Right"}


def right(result: Result, when: When) -> Estimate:
    """Over all rounds that have a reference, so a refusal is no right answer."""
    measured = {record.key for record in result.with_reference}
    return share((r for r in result.by_default if r.key in measured), lambda r: getattr(r, f"right_{when}"))


def accuracy(rows: Rows, metrics: Sequence[str]) -> Table:
    names = _names(rows)
    header = [*_LABELS, "Counting", *(f"{names[m]}{part}" for m in metrics for part in ("", " after", " Δ, %"))]
    found = []
    for labels, records in _countings(rows):
        for name in metrics:
            before, after = mean_of(records, name, "before"), mean_of(records, name, "after")
            labels += [cell(before), cell(after), cell(change_of(records, name).relative, signed=True)]
        flips = [record for record in records if record.outcome == "success"]
        changed, similar = plain_mean(r.changed_share for r in flips), plain_mean(r.similarity for r in flips)
        queries = plain_mean(record.queries.total for record in records if record.attacked)
        found.append([*labels, figure(changed), figure(similar), figure(queries, 1)])
    note = f"Δ is relative to the figure before. {BRACKETS} {COUNTINGS}"
    return Table("", [*header, "Words changed, %", "Similarity, %", "Queries"], found, note, labels=3)


def change(rows: Rows, metrics: Sequence[str]) -> Table:
    found = [
        [
            *labels,
            f"{sum(record.outcome == 'success' for record in records):,}",
            cell(share(records, FLIP_KINDS["any"])),
            *(cell(change_of(records, name).relative, signed=True) for name in metrics),
        ]
        for labels, records in _countings(rows)
    ]
    names = _names(rows)
    header = [*_LABELS, "Counting", "Successes", "Of all rounds, %", *(f"{names[name]} Δ, %" for name in metrics)]
    return Table("", header, found, f"Δ is relative to the figure before. {BRACKETS} {COUNTINGS}", labels=3)


def flips(rows: Rows, _: Sequence[str] = ()) -> Table:
    found = []
    for row in (row for row in rows if not row.result.is_audit):
        result = row.result
        before = [cell(mean_of(result.by_default, "mrr", "before")), cell(right(result, "before"))]
        rates = [share(result.at_risk if result.judged or kind == "any" else (), FLIP_KINDS[kind]) for kind in _KINDS]
        attack = [cell(right(result, "after")), f"{len(result.at_risk):,}", *map(cell, rates)]
        found.append([*row.labels, *before, *(attack if result.is_attack else [NOT_AVAILABLE] * len(attack))])
    header = [*_LABELS, "MRR", "Right, %", "After, %", "Attacked", "Flipped, %", "Validly, %", "And harmfully, %"]
    return Table("", header, found, f"Flips are shares of the right answers attacked. {BRACKETS}", labels=2)


_KINDS = ("any", "valid", "valid_harmful")


def perplexity(rows: Rows, _: Sequence[str] = ()) -> Table:
    def of(records: Sequence[Record], value: Callable[[Record], float]) -> Estimate:
        mean, interval, count = estimate((record.image_id, value(record)) for record in records)
        ends = interval and (_exp(-interval[1]), _exp(-interval[0]))
        return Estimate(None if mean is None else _exp(-mean), ends, count)

    def rise(records: Sequence[Record]) -> str:
        factor, ends, count = of(records, lambda r: (r.log_p_after or 0) - (r.log_p_before or 0))
        return cell(Estimate(factor and factor - 1, ends and (ends[0] - 1, ends[1] - 1), count), signed=True)

    found = []
    for row in rows:
        ranked = [record for record in row.result.records if record.log_p_before is not None]
        levels = of(ranked, lambda r: r.log_p_before or 0), of(ranked, lambda r: r.log_p_after or 0)
        found.append(
            [
                row.attack,
                row.result.name + ", reads no history" * (not any(record.responsive for record in ranked)),
                cell(share(row.result.at_risk, FLIP_KINDS["any"])),
                cell(share(ranked, probability_fell)),
                *(with_interval(level.mean, level.interval, 1) for level in levels),
                rise(ranked),
                rise([record for record in ranked if record.answer_before == record.answer_after]),
            ]
        )
    header = [*_LABELS, "Flipped, %", "p fell, %", "Perplexity", "After", "Δ, %", "Δ where the top held, %"]
    return Table("", header, found, f"p and the perplexity are those of the true answer. {BRACKETS}", labels=2)


def _exp(value: float) -> float:
    return math.exp(min(value, 700))


def history(rows: Rows, _: Sequence[str] = ()) -> Table:
    def parts(records: Sequence[Record], part: Field) -> list[str]:
        edited = [record for record in records if record.edits]
        per_word = ratio(
            (r.image_id, bool(r.edits) and r.edits[0].field == part, r.changeable.get(part, 0)) for r in records
        )
        return [PARTS[part], cell(share(edited, lambda r: r.edits[0].field == part)), cell(per_word)]

    found = [[*row.labels, *parts(row.result.records, part)] for row in rows for part in HISTORY_PARTS]
    return Table(
        "", [*_LABELS, "Part", "Share of edits, %", "Per word that could change, %"], found, BRACKETS, labels=3
    )


def edits(rows: Rows, _: Sequence[str] = ()) -> Table:
    found = [[*row.labels, *line] for row in rows for line in breakdown.edit_rows(row.result)]
    note = f"Of right answers that flipped. Valid is the automatic check's verdict, not people's. {BRACKETS}"
    return Table("", [*_LABELS, *breakdown.EDITS_HEADER], found, note, labels=3)


def answers(rows: Rows, _: Sequence[str] = ()) -> Table:
    found = [[*row.labels, *line] for row in rows for line in breakdown.answer_rows(row.result)]
    return Table("", [*_LABELS, *breakdown.ANSWERS_HEADER], found, BRACKETS, labels=4, quotes=True)


def examples(rows: Rows, _: Sequence[str] = ()) -> Table:
    """The rounds on which the runs' edits differ most."""
    flipped = Counter(key for key, _ in {(r.key, tuple(r.edits)) for row in rows for r in row.result.flips})
    found = []
    for key in sorted(flipped, key=lambda key: (-flipped[key], repr(key)))[:ROUNDS_SHOWN]:
        records = [(row, record) for row in rows for record in row.result.at_risk if record.key == key]
        for row, record in records:
            rewording = row.result.dialogs[record.image_id].rewording(record)
            if record is records[0][1]:
                found.append(
                    [f"Dialog {key[0]}, round {key[1]}", rewording.original.text, record.answer_before or "", ""]
                )
            label = row.attack if len({row.result.name for row in rows}) == 1 else ", ".join(row.labels)
            flip = [rewording.text, record.answer_after or "", figure(record.similarity)]
            found.append([label, *(flip if record.outcome == "success" else ["(no flip)", "", ""])])
    return Table("", ["", "Text", "Answer", "Similarity, %"], found, labels=3, quotes=True)
