"""What a page has on it, in the order in which it is read."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from askew.analysis.checks import Check
from askew.report.examples import Example
from askew.report.plots import Plot
from askew.report.tables import Table


class Card(NamedTuple):
    label: str
    value: str
    detail: str


@dataclass
class Page:
    title: str
    headline: str
    about: str = ""
    findings: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    checks: Sequence[Check] = ()
    cards: list[Card] = field(default_factory=list)
    opening_plots: list[Plot] = field(default_factory=list)
    opening_tables: list[Table] = field(default_factory=list)
    examples_title: str = "Every round"
    examples_note: str = ""
    examples: list[Example] | None = None
    plots: list[Plot] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    public: dict[str, str] = field(default_factory=dict)  # for a caution that may quote a dialog or a path, a safe one

    def figures_only(self) -> "Page":
        """Without a word or a photo from the dialogs, and without the settings, which hold prompts and paths."""
        return replace(
            self,
            cautions=list(dict.fromkeys(self.public.get(text, text) for text in self.cautions)),
            tables=[table for table in self.tables if not table.quotes],
            examples=None,
            settings={},
        )
