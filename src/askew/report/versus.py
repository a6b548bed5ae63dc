"""The table of paired differences between runs."""

from collections.abc import Sequence
from typing import NamedTuple

from askew.analysis.compare import SUBJECTS, Comparison, compare, p_text
from askew.analysis.paired import Difference
from askew.report.comparison import Row, Rows
from askew.report.tables import BRACKETS, Table, cell, figure

_AS_ASKED = ("r@1", "mrr", "answered")  # the figures that no rewording bears on


class Line(NamedTuple):
    attack: str
    model: str
    subject: str
    found: Difference


def versus(rows: Rows, _: Sequence[str] = ()) -> Table:
    """Each model against the first under the same attack or, for one model, each attack against the first."""
    by_attack = len({row.attack for row in rows}) < len(rows)
    found = []
    for row in rows:
        first = next(other for other in rows if other.attack == row.attack or not by_attack)
        if row.result is not first.result:
            found += lines(Comparison(first.result, row.result), row)
    return table(found, rows)


def lines(both: Comparison, row: Row) -> list[Line]:
    figures = both.figures if both.first.is_audit or both.second.is_audit else compare(both.first, both.second)
    if "any" in figures and figures["any"] == figures.get("valid"):  # as under strict, where every flip is valid
        del figures["any"]
    found = [
        Line("none" if name in _AS_ASKED else row.attack, row.result.name, SUBJECTS[name], difference)
        for name, difference in figures.items()
    ]
    return found + [
        Line(row.attack, row.result.name, f"rewordings held: {name}", one) for name, one in both.families.items()
    ]


def table(found: Sequence[Line], rows: Rows) -> Table:
    """A model's accuracy as asked is the same under every attack on the same rounds, so it stands once."""
    kind = "Audit" if all(row.result.is_audit for row in rows) else "Attack"
    cells = [
        [
            attack,
            model,
            subject,
            "more than noise" if difference.beyond_noise else "could be noise",
            f"{difference.change.rounds:,}",
            figure(difference.first),
            figure(difference.second),
            cell(difference.change, signed=True),
            p_text(difference.p).removeprefix("p ").removeprefix("= "),
        ]
        for attack, model, subject, difference in dict.fromkeys(found)
    ]
    header = [kind, "Model", "Figure", "Verdict", "Rounds", "The first, %", "This, %", "Difference", "p"]
    note = (
        f"Paired, on the rounds that both share. What flips or holds is counted only where both are right. {BRACKETS} "
        "No correction is made for the number of rows: of 20 that do not differ, about one will seem to."
    )
    return Table("", header, cells, note, labels=4)
