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
    """An attack's flips, the most telling first; for an evaluation, the wrong answers."""
    wanted = "success" if run.info["command"] == "attack" else "already_wrong"
    records = [record for record in run.records(scores=False) if record.outcome == wanted]
    records.sort(key=lambda r: (not r.right_before, not r.harmful, -(r.similarity or 0)))
    dialogs = run.dialogs(options=False)
    return [Example(record, dialogs[record.image_id]) for record in records[:most]]
