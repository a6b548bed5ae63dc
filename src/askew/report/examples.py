"""The rounds worth showing."""

from dataclasses import dataclass

from askew.analysis.breakdown import question_type
from askew.analysis.kinds import kind_of_answer_change, kind_of_edits
from askew.analysis.results import Result
from askew.core.records import Record, StoredDialog, StoredTurn
from askew.core.text import Rewording


@dataclass(frozen=True)
class Example:
    record: Record
    result: Result
    label: str = ""  # of its run, on a page with several

    @property
    def dialog(self) -> StoredDialog:
        return self.result.dialogs[self.record.image_id]

    @property
    def rewording(self) -> Rewording:
        return self.dialog.rewording(self.record)

    @property
    def turn(self) -> StoredTurn:
        return self.result.turn(self.record)

    @property
    def facets(self) -> dict[str, str]:
        """What a page can filter it by."""
        record, question = self.record, self.turn.question
        found = {"Run": self.label, "Question": question_type(question)}
        if record.edits:
            found |= {
                "Validity": "" if record.validity is None else "valid" if record.validity.valid else "not valid",
                "Harm": "harmful" if record.harmful else "harmless",
                "Edit": kind_of_edits(record.edits),
                "Answer": kind_of_answer_change(question, record.answer_before or "", record.answer_after or ""),
            }
        return found

    @property
    def text(self) -> str:
        """What a page's search looks in."""
        record, rewording = self.record, self.rewording
        said = (self.turn.question, rewording.original.text, rewording.text, record.answer_before, record.answer_after)
        return "\n".join(filter(None, dict.fromkeys((str(record.image_id), self.dialog.caption, *said)))).lower()


def candidates_for_examples(result: Result) -> list[Record]:
    wanted = "success" if result.is_attack else "already_wrong"
    return [record for record in result.records if record.outcome == wanted]


def examples(result: Result, most: int, label: str = "") -> list[Example]:
    """An attack's flips, valid and harmful ones first and the surest of those; for an evaluation, the wrong answers."""
    place = {name: number for number, name in enumerate(result.dialogs)}
    records = sorted(candidates_for_examples(result), key=lambda record: (place[record.image_id], record.round_id))
    return [Example(record, result, label) for record in sorted(records, key=telling, reverse=True)[:most]]


def telling(record: Record) -> tuple[bool, bool, bool, float]:
    valid, sureness = (
        (record.validity.valid, record.validity.confidence) if record.validity else (False, record.similarity)
    )
    return bool(record.right_before), valid, bool(record.harmful), sureness or 0
