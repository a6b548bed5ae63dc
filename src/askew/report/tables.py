"""Tables, and how figures are written in them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from askew.analysis.intervals import Estimate

NAMES = {"r@1": "R@1", "r@5": "R@5", "r@10": "R@10", "mrr": "MRR", "ndcg": "NDCG", "mean_rank": "Mean rank"}
PARTS = {"caption": "Caption", "history_question": "Earlier question", "history_answer": "Earlier answer"}
BRACKETS = "In brackets: 95% intervals over photos, or over dialogs where there is no photo."
NOT_AVAILABLE = "n/a"


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""
    labels: int = 1  # how many columns, from the left, hold text
    quotes: bool = False  # whether it shows words from the user's dialogs
    name: str = ""  # of its files, if not the title

    def applicable(self) -> "Table":
        """Without the columns and the rows that have no figure."""
        columns = range(len(self.header))
        kept = [at for at in columns if at < self.labels or any(row[at] != NOT_AVAILABLE for row in self.rows)]
        rows = [[row[at] for at in kept] for row in self.rows]
        rows = [row for row in rows if set(row[self.labels :]) != {NOT_AVAILABLE}]
        return replace(self, header=[self.header[at] for at in kept], rows=rows)


def figure(value: float | None, scale: float = 100, form: str = ".1f", unit: str = "") -> str:
    return NOT_AVAILABLE if value is None else f"{value * scale:{form}}{unit}"


def percent(value: float | None) -> str:
    return figure(value, unit="%")


def with_interval(value: float | None, interval: Sequence[float] | None, scale: float = 100, form: str = ".1f") -> str:
    bounds = f" [{figure(interval[0], scale, form)}, {figure(interval[1], scale, form)}]" if interval else ""
    return figure(value, scale, form) + bounds


def cell(found: Estimate, *, signed: bool = False) -> str:
    """As a percentage, or in points."""
    return with_interval(found.mean, found.interval, form="+.1f" if signed else ".1f")


Share = Mapping[str, Any]  # as summary.json has one: "rate" and "interval", and mostly "count" and "of"


def share_cell(share: Share | None) -> str:
    return with_interval(share["rate"], share["interval"]) if share else NOT_AVAILABLE


def count_cell(share: Share | None) -> str:
    return f"{share['count']:,} of {share['of']:,}" if share else NOT_AVAILABLE


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
