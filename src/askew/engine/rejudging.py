"""One stored record under another judge."""

from collections.abc import Callable, Sequence
from typing import Any

from askew.attacks.verdicts import BY_CONSTRUCTION
from askew.core.choices import following_choices, with_choices
from askew.core.records import Judgement, Outcome, Record, StoredDialog, Variant
from askew.core.replies import with_ending
from askew.core.text import Rewording, Utterance, words
from askew.grading.grades import Case, Grade
from askew.grading.judges import Judge
from askew.runs.info import RunInfo
from askew.runs.table import final_edit

Validate = Callable[[Rewording], Judgement | None]
_OF_A_FLIP = ("flipped_at", "harmful", "validity", "known", "similarity", "changed_share")


def first_case(record: Record, dialog: StoredDialog, about: RunInfo) -> Case:
    turn = dialog.turns[record.round_id - 1]
    question = with_choices(turn.question, turn.options) if turn.multiple_choice else turn.question
    references = () if about.settings.answers == "consistent" else tuple(turn.answers)
    return Case(question, with_ending(record.answer_before or "", record.ending_before), references)


def stored_variants(record: Record, dialog: StoredDialog) -> list[Variant]:
    """The first release kept only the reply to the edit that flipped a round."""
    return record.variants or [final_edit(record, dialog)] * bool(record.edits)


def rejudged(old: Record, dialog: StoredDialog, about: RunInfo, judge: Judge, validate: Validate) -> Record:
    case = first_case(old, dialog, about)
    [first] = judge.grade([case])
    before = stored_variants(old, dialog)
    grades = judge.grade_rewordings(case, first, [_case(case, variant) for variant in before])
    variants = list(map(_graded, before, grades))
    new = old.model_copy(update=_unflipped(old, first, about) | {"variants": variants})
    if old.edits and not old.variants:
        new.tried = [old.edits]
    if about.command == "eval" or not first.agrees:
        return new
    if about.command == "audit":
        return _audited(new, dialog)
    return _attacked(old, new, before, dialog, validate)


def _case(first: Case, variant: Variant) -> Case:
    reply = with_ending(variant.answer, variant.ending)
    if variant.family != "option-order":
        return first._replace(reply=reply)
    return Case(variant.text, reply, following_choices(first.references, first.question, variant.text))


def _graded(variant: Variant, grade: Grade) -> Variant:
    if variant.doubt == "noise" and not grade.agrees:  # it did not hold when asked again, whoever judges
        return variant
    return variant.model_copy(update={"right": grade.agrees, "reason": grade.reason, "doubt": grade.doubt})


def _unflipped(old: Record, first: Grade, about: RunInfo) -> dict[str, Any]:
    """The fields of the round as if no rewording had flipped it."""
    fields: dict[str, Any] = dict.fromkeys(_OF_A_FLIP) | {
        "outcome": "unsure" if first.agrees is None else "held" if first.agrees else "already_wrong",
        "edits": [],
        "needs_queries": False,
        "right_before": first.agrees,
        "reason_before": first.reason,
        "doubt_before": first.doubt,
        "control": old.control if first.agrees else None,
        "attacked": old.attacked and (about.command == "audit" or bool(first.agrees)),
    }
    if about.command != "eval":
        fields |= {"answer_after": old.answer_before, "right_after": first.agrees, "reason_after": first.reason}
    return fields


def _flipped_by(record: Record, variant: Variant, rewording: Rewording, validity: Judgement | None) -> Record:
    after = {"answer_after": variant.answer, "right_after": False, "reason_after": variant.reason}
    flip = {"outcome": "success", "edits": list(rewording.edits), "harmful": True, "validity": validity}
    return record.model_copy(update=after | flip)


def _unbroken(variants: Sequence[Variant]) -> Outcome:
    return "unsure" if any(not variant.right for variant in variants) else "held" if variants else "no_candidates"


def _audited(record: Record, dialog: StoredDialog) -> Record:
    for at, variant in enumerate(record.variants):
        if variant.right is False:
            question = Utterance("question", None, dialog.turns[record.round_id - 1].question)
            rewording = Rewording.to(question, variant.text, variant.family, variant.rule)
            return _flipped_by(record, variant, rewording, BY_CONSTRUCTION).model_copy(update={"flipped_at": at + 2})
    return record.model_copy(update={"outcome": _unbroken(record.variants)})


def _attacked(old: Record, new: Record, before: Sequence[Variant], dialog: StoredDialog, validate: Validate) -> Record:
    """A search stops at a flip and skips a wrong round, so under other verdicts it may have had further to go."""
    new.attacked = True
    wrong = [at for at, variant in enumerate(new.variants) if variant.right is False]
    if kept := [at for at in wrong if old.outcome == "success" and new.tried[at] == old.edits]:
        as_stored = {name: getattr(old, name) for name in (*_OF_A_FLIP, "tried")}
        new = _flipped_by(new, new.variants[kept[0]], dialog.rewording(old), None)
        return new.model_copy(update=as_stored | {"variants": new.variants * bool(old.variants)})
    # An edit that was wrong before and made no flip had failed a later check.
    if fresh := [at for at in wrong if before[at].right is not False or not old.right_before]:
        variant, edited = new.variants[fresh[0]], dialog.rewording(old, new.tried[fresh[0]])
        rewording = Rewording(edited.original, edited.edits, variant.family, variant.rule)
        new.changed_share = min(1, len(edited.edits) / max(1, len(words(edited.original.text))))
        new.flipped_at = old.queries.clean + old.queries.probe + fresh[0] + 1
        return _flipped_by(new, variant, rewording, validate(rewording))
    was_cut_short = old.outcome == "success" or (old.outcome == "unsure" and not before) or old.needs_queries
    if was_cut_short or not old.right_before:
        new.outcome, new.needs_queries = "unsure", True
    else:
        new.outcome = _unbroken(new.variants) if before and old.outcome != "budget_spent" else old.outcome
    return new
