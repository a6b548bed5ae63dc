"""A regression set: the valid rewordings that a run asked, each as a round of its own."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from askew.core.choices import find_choices, following_choices, with_choices
from askew.core.dialog import Dialog, Turn
from askew.core.errors import InputError
from askew.core.records import Record, StoredDialog, StoredTurn
from askew.core.settings import FLIP_CONFIDENCE
from askew.core.text import Rewording, Utterance
from askew.data.turns import write_rows
from askew.rewording.constraints.rejected import NotRejected
from askew.runs.folder import Run


def regression_set(run: Run, out: Path, confidence: float | None, rejected: Path | None) -> int:
    """Write each valid rewording that the run asked, flipped or held. Returns how many."""
    if run.about.command == "eval":
        raise InputError(f"{run.path} is an evaluation, which tries no rewordings")
    not_rejected, valid = rejected and NotRejected(rejected), _validity(run, confidence)
    own_reference = run.about.settings.answers == "consistent"
    dialogs, cases = run.dialogs(), []
    for record in run.records(scores=False):
        dialog = dialogs[record.image_id]
        asked = _audited(dialog, record) if run.about.command == "audit" else _attacked(dialog, record)
        if not_rejected:
            asked = [r for r, ok in zip(asked, not_rejected.admits(asked, dialog.query(record)), strict=True) if ok]
        cases += [_case(dialog, record, r, n, own_reference) for n, r in enumerate(valid(asked), 1)]
    if not cases:
        raise InputError(f"{run.path} tried no valid rewording")
    write_rows(out, cases)
    return len(cases)


def _validity(run: Run, confidence: float | None) -> Callable[[list[Rewording]], list[Rewording]]:
    """The families' rewordings were valid when they were made. Those of other attacks are checked now."""
    if run.about.command == "audit" or run.about.settings.recipe == "everyday":
        if confidence is not None:
            raise InputError(f"--confidence is for word attacks; the rewordings of {run.path} need no check")
        return list
    from askew.validity.rewrites import load_rewrite_checker

    checker, threshold = load_rewrite_checker("auto"), confidence or run.about.settings.confidence or FLIP_CONFIDENCE

    def valid(rewordings: list[Rewording]) -> list[Rewording]:
        judgements = checker.judge([rewording.sentences for rewording in rewordings], threshold)
        return [rewording for rewording, judgement in zip(rewordings, judgements, strict=True) if judgement.valid]

    return valid


def _attacked(dialog: StoredDialog, record: Record) -> list[Rewording]:
    return list(dict.fromkeys(dialog.rewording(record, edits) for edits in (record.edits, *record.tried) if edits))


def _audited(dialog: StoredDialog, record: Record) -> list[Rewording]:
    """An `option-order` rewording is of the question with its choices."""
    turn = dialog.turns[record.round_id - 1]
    whole = with_choices(turn.question, turn.options) if turn.multiple_choice else turn.question
    return [
        Rewording.to(
            Utterance("question", None, whole if variant.family == "option-order" else turn.question),
            variant.text,
            variant.family,
            variant.rule,
        )
        for variant in record.variants
    ]


def _case(dialog: StoredDialog, record: Record, rewording: Rewording, number: int, own_reference: bool) -> Dialog:
    stored, query = dialog.turns[record.round_id - 1], dialog.query(record)
    answers: Sequence[str] = [record.answer_before or ""] if own_reference else stored.answers
    if rewording.family == "option-order":
        asked = _reordered(stored, rewording, answers)
    else:
        query = query.reworded(rewording)
        asked = _turn(stored, query.question, answers)
    return Dialog(
        f"{record.image_id}/{record.round_id}/{number}",
        query.caption,
        (*(Turn(*pair) for pair in query.history), asked),
        Path(dialog.image) if dialog.image else None,
        system=dialog.system,
        first_round=record.round_id,
        alias=record.image_id if dialog.alias is None else dialog.alias,
    )


def _turn(stored: StoredTurn, question: str, answers: Sequence[str]) -> Turn:
    return Turn(
        question,
        next(iter(answers), None),
        tuple(stored.options),
        tuple(stored.relevance or ()) or None,
        tuple(answers[1:]),
        multiple_choice=stored.multiple_choice,
        category=stored.category,
        crowd=tuple(stored.crowd),
    )


def _reordered(stored: StoredTurn, rewording: Rewording, answers: Sequence[str]) -> Turn:
    """An answer that is a choice's label follows that choice."""
    moved = following_choices(answers, rewording.original.text, rewording.text)
    if not stored.multiple_choice:
        return _turn(stored, rewording.text, moved)
    shown = [choice.text.text for choice in find_choices(rewording.original.text)]
    order = [shown.index(choice.text.text) for choice in find_choices(rewording.text)]
    # An answer that is an option's own text stays, even where it looks like a label.
    answers = [old if old in stored.options else new for old, new in zip(answers, moved, strict=True)]
    return replace(
        _turn(stored, stored.question, answers),
        options=tuple(stored.options[at] for at in order),
        relevance=tuple(stored.relevance[at] for at in order) if stored.relevance else None,
    )
