"""Valid rewordings as data: a regression set from a run, and a reworded copy of a training file."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

from askew.attacks.recipes import strict
from askew.core.dialog import Dialog, Query, Turn
from askew.core.errors import InputError
from askew.core.records import Record, StoredDialog
from askew.core.settings import FLIP_CONFIDENCE, AttackSettings
from askew.core.text import Rewording, Utterance
from askew.data.loading import load
from askew.data.rewrite import rewrite
from askew.data.turns import write_rows
from askew.engine.loop import Progress
from askew.rewording.constraints.constraint import Constraint
from askew.rewording.constraints.validity import NotRejected, Validity
from askew.runs.folder import Run
from askew.validity.checker import load_checker


def regression_set(run: Run, out: Path, confidence: float | None, rejected: Path | None) -> int:
    """Write each valid rewording that the run tried, flipped or held, as a round of its own. Returns how many."""
    if run.about.command != "attack":
        raise InputError(f"{run.path} is an evaluation, which tries no rewordings")
    validity = Validity(load_checker("auto"), confidence or run.about.settings.confidence or FLIP_CONFIDENCE)
    constraints: list[Constraint] = [NotRejected(rejected), validity] if rejected else [validity]
    own_reference = run.about.settings.answers == "consistent"
    dialogs, cases = run.dialogs(), []
    for record in run.records(scores=False):
        dialog = dialogs[record.image_id]
        tried = dict.fromkeys(dialog.rewording(record, edits) for edits in (record.edits, *record.tried) if edits)
        valid = [r for r in tried if all(constraint.admits([r], dialog.query(record))[0] for constraint in constraints)]
        cases += [_case(dialog, record, rewording, n, own_reference) for n, rewording in enumerate(valid, 1)]
    if not cases:
        raise InputError(f"{run.path} tried no valid rewording")
    write_rows(out, cases)
    return len(cases)


def _case(dialog: StoredDialog, record: Record, rewording: Rewording, number: int, own_reference: bool) -> Dialog:
    turn, query = dialog.turns[record.round_id - 1], dialog.query(record).reworded(rewording)
    answer, *others = [record.answer_before or ""] if own_reference else turn.answers
    asked = Turn(query.question, answer, turn.options, tuple(turn.relevance or ()) or None, tuple(others))
    return Dialog(
        f"{record.image_id}/{record.round_id}/{number}",
        query.caption,
        (*(Turn(*pair) for pair in query.history), asked),
        Path(dialog.image) if dialog.image else None,
        system=dialog.system,
        first_round=record.round_id,
        alias=record.image_id if dialog.alias is None else dialog.alias,
    )


def reworded_copy(
    data: Path, out: Path, settings: AttackSettings, *, share: float, seed: int, progress: Progress
) -> tuple[int, int]:
    """Give that share of the questions one valid edit each, where there is one. Returns how many changed, of all."""
    total = sum(len(dialog.turns) for dialog in load(data))  # which also checks the file
    if out.exists() and out.samefile(data):
        raise InputError(f"--out would overwrite {data}")
    alone = Query(None, None, "", (), "", ())
    candidates, random = strict(settings, "auto").candidates(alone, settings.max_changed), Random(seed)
    changed: list[bool] = []

    def choices(question: str) -> Iterator[str]:
        words = candidates.sites([Utterance("question", None, question)])
        candidates.prepare(words)
        for word in random.sample(words, len(words)):
            if found := candidates.of(word):
                yield random.choice(found).text

    def reword(question: str) -> str:
        text = next(choices(question), question) if random.random() < share else question
        changed.append(text != question)
        progress(min(len(changed), total), total)
        return text

    rewrite(data, out, reword)
    return sum(changed), len(changed)
