"""Reading a run folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from askew.core.dialog import ImageId, RoundKey
from askew.core.errors import InputError, describe
from askew.core.records import Record, StoredDialog
from askew.core.secrets import without_secrets
from askew.runs.info import FORMAT, RunInfo
from askew.storage.files import lines, read_json
from askew.storage.formats import read_stored


class Run:
    """A folder written by `evaluate`, `audit` or `attack`. Every table and page is computed from it."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        if not (self.path / "run.json").is_file():
            raise InputError(f"{path}: not a run, as it has no run.json")
        self.about = read_stored(self.path / "run.json", RunInfo, FORMAT)
        # The first release stored keys among a model's arguments. They are not to be shown, or compared on a resume.
        if "arguments" in (model := self.about.fingerprints.get("model", {})):
            model["arguments"] = without_secrets(model["arguments"])

    @property
    def info(self) -> dict[str, Any]:
        """The content of run.json, which `about` has as a typed value."""
        return self.about.stored()

    @property
    def summary(self) -> dict[str, Any]:
        summary: dict[str, Any] = read_json(self.path / "summary.json")
        return summary

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    def records(self, *, scores: bool = True) -> list[Record]:
        """Each round's last record. Without the rows of scores they take a fraction of the memory."""
        latest: dict[RoundKey, Record] = {}
        for record in self.record_lines():
            if not scores:
                record.scores_before = record.scores_after = None
            latest[record.key] = record
        return list(latest.values())

    def table(self) -> list[dict[str, Any]]:
        """A flat row for each wording that was asked, the original included: `pandas.DataFrame(run.table())`."""
        from askew.runs.table import rows  # it imports this module

        return rows(self)

    def record_lines(self) -> Iterator[Record]:
        """Every line, those that a retry has replaced included."""
        path = self.path / "records.jsonl"
        if not path.exists():
            return
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    yield Record.model_validate_json(line)
                except ValidationError as error:
                    # A kill may tear the last line, which is then a round still to do.
                    if line.strip() and line.endswith(b"\n"):
                        raise InputError(
                            f"{path}, line {number} is damaged ({describe(error)}); delete it and resume the run"
                        ) from error

    def dialogs(self, *, options: bool = True) -> dict[ImageId, StoredDialog]:
        path, found = self.path / "dialogs.jsonl", {}
        for number, line in lines(path):
            try:
                dialog = StoredDialog.model_validate_json(line)
            except ValidationError as error:
                raise InputError(f"{path}, line {number} is damaged ({describe(error)})") from error
            for turn in dialog.turns:
                turn.options = turn.options if options else []
            found[dialog.image_id] = dialog
        return found

    def thumbnail(self, dialog: StoredDialog) -> Path | None:
        # A run may come from somebody else, so nothing in it may lead out of its folder.
        folder = self.path.resolve() / "thumbnails"
        path = (folder / (dialog.thumbnail or "")).resolve()
        return path if path.parent == folder and path.is_file() else None
