"""The rewordings that a review keeps out of a suite."""

from collections.abc import Sequence
from pathlib import Path

from askew.core.dialog import Query
from askew.core.text import Rewording
from askew.rewording.constraints.validity import NotRejected
from askew.storage.files import json_lines


class NotRejectedWording(NotRejected):
    """Also refuses a line's exact wording, since capitals and question marks are no swap of words."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        refused = (line for _, line in json_lines(path) if line.get("valid") is not True)
        self._wordings = {(line["original"], line["edited"]) for line in refused if {"original", "edited"} <= set(line)}

    def admits(self, rewordings: Sequence[Rewording], context: Query) -> list[bool]:
        return [
            admitted and (rewording.original.text, rewording.text) not in self._wordings
            for rewording, admitted in zip(rewordings, super().admits(rewordings, context), strict=True)
        ]
