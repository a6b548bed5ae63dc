"""The release gate's options, which `eval`, `attack` and `report` share."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import askew
from askew.cli import terminal
from askew.cli.options.groups import given, panel

if TYPE_CHECKING:
    from askew.analysis.gate import Check, Gate

_gate = panel("Release gate: exit status 1 if it is failed")


@dataclass
class GateOptions:
    min_accuracy: Annotated[str | None, _gate("Least clean accuracy, as 0.4 or 40%.", metavar="SHARE")] = None
    max_flip_rate: Annotated[str | None, _gate("Most right answers that a valid edit flips.", metavar="SHARE")] = None
    baseline: Annotated[Path | None, _gate("An earlier run to be no worse than, beyond noise.", metavar="RUN")] = None
    min_rounds: Annotated[int | None, _gate("Fewer are too few to tell. Default: 30, or 3 / the flip rate.")] = None

    def load(self) -> "Gate | None":
        if not given(self):
            return None
        from askew.analysis.gate import Gate
        from askew.analysis.results import Result

        if self.min_rounds is not None and self.min_rounds < 1:
            raise askew.InputError(f"--min-rounds is at least 1, not {self.min_rounds}")
        shares = _share(self.min_accuracy, "--min-accuracy"), _share(self.max_flip_rate, "--max-flip-rate")
        return Gate(*shares, Result(askew.Run(self.baseline)) if self.baseline else None, self.min_rounds)

    def conclude(self, run: "askew.Run", checks: "Sequence[Check]") -> bool:
        """Show the checks, and say whether all have passed."""
        terminal.show_checks(checks)
        return all(check.passed for check in checks)


def _share(text: str | None, flag: str) -> float | None:
    if text is None:
        return None
    with suppress(ValueError):
        if 0 <= (value := float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)) <= 1:
            return value
    raise askew.InputError(f"{flag} is a share from 0 to 1, such as 0.4, or a percentage, such as 40%; not {text}")
