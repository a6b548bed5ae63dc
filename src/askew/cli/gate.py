"""The release gate's options, which `eval`, `attack`, `audit` and `report` share."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import askew
from askew.cli import terminal
from askew.cli.options.groups import given, panel

if TYPE_CHECKING:
    from askew.analysis.gate import Check, Gate
    from askew.analysis.results import Result

TITLE = "Release gate: exit status 1 if it is failed"
UNFINISHED = "The command ended before the checks could run. Its log says why."
_gate = panel(TITLE)


def _unfinished() -> "list[Check]":
    from askew.analysis.checks import Check

    return [Check("finished", False, UNFINISHED)]


def _unfinished_junit() -> str:
    from askew.report.junit import as_junit

    return as_junit({"askew": _unfinished()})


def _unfinished_markdown() -> str:
    from askew.report.markdown import verdict_as_markdown

    return verdict_as_markdown("this run", _unfinished())


def _outcome_file(text: str, at_first: Callable[[], str]) -> Any:
    """The file says "failed" from the moment that its option is read, so no crash leaves an earlier pass in it."""

    def begin(path: Path | None) -> Path | None:
        if path:
            _write(path, at_first())
        return path

    return Option(help=text, rich_help_panel=TITLE, metavar="FILE", show_default=False, callback=begin, is_eager=True)


@dataclass
class GateOptions:
    min_accuracy: Annotated[str | None, _gate("Least clean accuracy, as 0.4 or 40%.", metavar="SHARE")] = None
    max_flip_rate: Annotated[str | None, _gate("Most right answers that a valid edit loses.", metavar="SHARE")] = None
    min_held: Annotated[str | None, _gate("Audit: least right answers that hold throughout.", metavar="SHARE")] = None
    min_worst_accuracy: Annotated[str | None, _gate("Audit: least accuracy in the worst wording.", metavar="SHARE")] = (
        None
    )
    max_family_rate: Annotated[
        list[str] | None,
        _gate("Audit: highest flip rate of a family, or of each; repeatable.", metavar="[FAMILY=]SHARE"),
    ] = None
    baseline: Annotated[Path | None, _gate("An earlier run to be no worse than, beyond noise.", metavar="RUN")] = None
    min_rounds: Annotated[int | None, _gate("Fewer are too few to tell. Default: 30, or 3 / the flip rate.")] = None
    junit: Annotated[Path | None, _outcome_file("Write the checks as JUnit XML.", _unfinished_junit)] = None
    markdown: Annotated[Path | None, _outcome_file("Write a summary in Markdown.", _unfinished_markdown)] = None

    def load(self, out: Path | None = None) -> "Gate | None":
        """None if no limit is set. `out` is the folder that the command is about to write."""
        if self.junit and self.markdown and self.junit.resolve() == self.markdown.resolve():
            raise askew.InputError("--junit and --markdown need a file each")
        if out and self.baseline and out.resolve() == self.baseline.resolve():
            raise askew.InputError("--baseline is the folder of --out, and no run is worse than itself")
        if not given(self, "junit", "markdown", "_baseline"):
            return None
        from askew.analysis.gate import Gate

        if self.min_rounds is not None and self.min_rounds < 1:
            raise askew.InputError(f"--min-rounds is at least 1, not {self.min_rounds}")
        return Gate(
            min_accuracy=_optional_share(self.min_accuracy, "--min-accuracy"),
            max_flip_rate=_optional_share(self.max_flip_rate, "--max-flip-rate"),
            min_held=_optional_share(self.min_held, "--min-held"),
            min_worst_accuracy=_optional_share(self.min_worst_accuracy, "--min-worst-accuracy"),
            max_family_rates=_family_rates(self.max_family_rate or []),
            baseline=self._baseline,
            min_rounds=self.min_rounds,
        )

    @cached_property
    def _baseline(self) -> "Result | None":
        from askew.analysis.results import Result

        return Result(askew.Run(self.baseline)) if self.baseline else None

    def conclude(self, run: "askew.Run", checks: "Sequence[Check]") -> bool:
        """Show the checks, write the files, and say whether all have passed."""
        from askew.analysis.results import Result

        show_checks(checks)
        if self.junit or self.markdown:
            self.write_files([(Result(run), checks)])
        return all(check.passed for check in checks)

    def write_files(self, runs: "Sequence[tuple[Result, Sequence[Check]]]", *, quotes: bool = True) -> None:
        """Without `quotes`, they hold no word of the dialogs and no path."""
        from askew.analysis.gate import finished
        from askew.report import markdown
        from askew.report.junit import as_junit

        suites, text = {}, ""
        for number, (result, checks) in enumerate(runs, 1):
            name = result.name + f" ({result.run.path if quotes else number})" * (len(runs) > 1)
            whole = finished(result)
            suites[name] = checks or [whole]
            if self.markdown:
                text += markdown.verdict_as_markdown(name, checks if whole.passed else suites[name])
                text += markdown.figures_as_markdown(result)
                text += markdown.examples_as_markdown(result, self._baseline) if quotes else ""
        if self.junit:
            _write(self.junit, as_junit(suites))
        if self.markdown:
            _write(self.markdown, text)


def show_checks(checks: "Sequence[Check]") -> None:
    for check in checks:
        terminal.say(f"{'Pass' if check.passed else 'FAIL'}: {check.finding}", "green" if check.passed else "bold red")


def _write(path: Path, text: str) -> None:
    from askew.storage.files import replacing

    with replacing(path) as file:
        file.write(text)


def _family_rates(texts: list[str]) -> dict[str | None, float]:
    found: dict[str | None, float] = {}
    for text in texts:
        name, _, share = text.rpartition("=")
        if (family := name.strip() or None) in found:
            raise askew.InputError(f"--max-family-rate is given twice for {family or 'all families'}")
        found[family] = _share(share, "--max-family-rate")
    return found


def _optional_share(text: str | None, flag: str) -> float | None:
    return None if text is None else _share(text, flag)


def _share(text: str, flag: str) -> float:
    with suppress(ValueError):
        if 0 <= (value := float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)) <= 1:
            return round(value, 12)
    raise askew.InputError(f"{flag} is a share from 0 to 1, such as 0.4, or a percentage, such as 40%; not {text}")
