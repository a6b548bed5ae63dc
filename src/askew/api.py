"""Evaluating and attacking a model: the functions that users call."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from askew.core.dialog import Dialog, Withheld
from askew.core.records import Judgement
from askew.core.settings import CHECK_CONFIDENCE, Answers, AttackSettings, Setup, Target, Tuning
from askew.engine.evaluation import Evaluation
from askew.engine.job import Job
from askew.engine.loop import Progress
from askew.engine.pool import Pool
from askew.grading.judges import Agree
from askew.models.contract import Model, ModelFunction
from askew.report.writer import write_report
from askew.runs.folder import Run

if TYPE_CHECKING:
    from askew.attacks.recipe import Recipe


def evaluate(
    dialogs: Sequence[Dialog],
    model: Model | ModelFunction | str,
    *,
    out: str | Path,
    rounds: Literal["all", "dense"] = "all",
    limit: int | None = None,
    sample: int | None = None,
    without: Withheld | Sequence[Withheld] = (),
    answers: Answers | None = None,
    judge: Model | Agree | str | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    workers: int | None = None,
    ray: str | None = None,
) -> Run:
    """Measure the model on the dialogs as they are. The same call on the same folder resumes."""
    setup = Setup.of(rounds=rounds, limit=limit, sample=sample, without=without, answers=answers, seed=seed)
    with Pool(workers, ray) as pool:
        return Job(dialogs, model, setup, Evaluation(), judge).run(Path(out), write_report, progress, pool)


def attack(
    dialogs: Sequence[Dialog],
    model: Model | ModelFunction | str,
    *,
    out: str | Path,
    recipe: "str | Recipe" = "strict",
    target: Target = "question",
    synonyms: str | Path | None = None,
    rejected: str | Path | None = None,
    budget: int | None = None,
    tuning: Tuning | None = None,
    rounds: Literal["all", "dense"] = "all",
    limit: int | None = None,
    sample: int | None = None,
    without: Withheld | Sequence[Withheld] = (),
    answers: Answers | None = None,
    judge: Model | Agree | str | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    workers: int | None = None,
    ray: str | None = None,
) -> Run:
    """Look for rewordings that change the model's right answers. The same call on the same folder resumes."""
    from askew.engine.attack import Attack  # brings in torch, which an evaluation may not need

    setup = Setup.of(rounds=rounds, limit=limit, sample=sample, without=without, answers=answers, seed=seed)
    name, own = (recipe, None) if isinstance(recipe, str) else ("own", recipe)
    settings = AttackSettings.of(
        recipe=name, target=target, synonyms=synonyms, rejected=rejected, budget=budget, **dict(tuning or ())
    )
    with Pool(workers, ray) as pool:
        return Job(dialogs, model, setup, Attack(settings, own), judge).run(Path(out), write_report, progress, pool)


def check(edits: Sequence[tuple[str, str]], *, confidence: float | None = None) -> list[Judgement]:
    """For each original and edited text: is the meaning the same, and the grammar no worse?"""
    from askew.validity.checker import load_checker

    threshold = Tuning(confidence=CHECK_CONFIDENCE if confidence is None else confidence).confidence
    return load_checker("auto").judge(edits, threshold)
