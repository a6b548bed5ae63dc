"""The rounds worth showing."""

from dataclasses import dataclass

from askew.records import Record, StoredDialog, StoredTurn
from askew.runs.folder import Run
from askew.text import Rewording


@dataclass(frozen=True)
class Example:
    record: Record
    dialog: StoredDialog

    @property
    def rewording(self) -> Rewording:
        return self.dialog.rewording(self.record)

    @property
    def turn(self) -> StoredTurn:
        return self.dialog.turns[self.record.round_id - 1]


def examples(run: Run, most: int) -> list[Example]:
    """An attack's flips, valid and harmful ones first and the surest of those; for an evaluation, the wrong answers."""
    wanted = "success" if run.info["command"] == "attack" else "already_wrong"
    records = [record for record in run.records(scores=False) if record.outcome == wanted]
    records.sort(key=_telling, reverse=True)
    dialogs = run.dialogs(options=False)
    return [Example(record, dialogs[record.image_id]) for record in records[:most]]


def _telling(record: Record) -> tuple[bool, bool, bool, float]:
    valid, sureness = (
        (record.validity.valid, record.validity.confidence) if record.validity else (False, record.similarity)
    )
    return bool(record.right_before), valid, bool(record.harmful), sureness or 0
