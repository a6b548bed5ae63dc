"""Keeping the dialogs' words and the user's folders out of a page that is meant to be passed on."""

import re

from askew.analysis.results import Result

# A hub's "owner/name" is no path. One with a root, a dot or a third part is, and so is any that leads to a Python file.
_PATH = re.compile(
    r"(?P<kind>[a-z]{2,}:)?(?:(?:[/\\~.]|[A-Za-z]:[/\\]|[^/]*/[^/]*/|(?=.*\.py:))(?:.*[/\\])?)(?P<last>[^/\\]+)[/\\]?"
)


def without_folders(name: str) -> str:
    """The name of a model, a judge or a recipe, with only the last part of a path."""
    found = _PATH.fullmatch(name) if re.search(r"[/\\]", name) else None
    return f"{found['kind'] or ''}{found['last']}" if found else name


def public_cautions(result: Result) -> dict[str, str]:
    """By its full text, what is left of each caution that may quote a dialog or name a file."""
    found = dict.fromkeys(result.info.notes, "The run has notes about its data, which the full page shows.")
    if result.info.stopped:
        found[f"The run stopped early: {result.info.stopped.reason}."] = "The run stopped early."
    return found
