"""Evaluating and attacking a model: data and a model in, a run folder out."""

import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Literal

from askew.analysis.ranks import ranks
from askew.data.evalai import write_ranks
from askew.dialog import Dialog, Round, Withheld
from askew.errors import InputError
from askew.models import load_model
from askew.models.contract import Caller, Model, ModelFunction
from askew.records import Judgement
from askew.report import write_report
from askew.runs.folder import Run
from askew.runs.rounds import Worker
from askew.runs.runner import Progress, describe_run, fill
from askew.runs.selection import fingerprints, select_rounds
from askew.runs.writer import locked, open_run
from askew.settings import CHECK_CONFIDENCE, AttackSettings, RecipeName, Setup, Target, Tuning


def evaluate(
    dialogs: Sequence[Dialog],
    model: Model | ModelFunction | str,
    *,
    out: str | Path,
    rounds: Literal["all", "dense"] = "all",
    limit: int | None = None,
    sample: int | None = None,
    without: Withheld | Sequence[Withheld] = (),
    seed: int = 0,
    progress: Progress | None = None,
) -> Run:
    """Measure the model on the dialogs as they are. The same call on the same folder resumes."""
    setup = Setup(rounds=rounds, limit=limit, sample=sample, without=_as_set(without), seed=seed)
    return _run(dialogs, model, Path(out), setup, None, progress)


def attack(
    dialogs: Sequence[Dialog],
    model: Model | ModelFunction | str,
    *,
    out: str | Path,
    recipe: RecipeName = "strict",
    target: Target = "question",
    synonyms: str | Path | None = None,
    rejected: str | Path | None = None,
    budget: int | None = None,
    tuning: Tuning | None = None,
    rounds: Literal["all", "dense"] = "all",
    limit: int | None = None,
    sample: int | None = None,
    without: Withheld | Sequence[Withheld] = (),
    seed: int = 0,
    progress: Progress | None = None,
) -> Run:
    """Look for rewordings that change the model's right answers. The same call on the same folder resumes."""
    setup = Setup(rounds=rounds, limit=limit, sample=sample, without=_as_set(without), seed=seed)
    settings = AttackSettings(
        recipe=recipe, target=target, synonyms=synonyms, rejected=rejected, budget=budget, **dict(tuning or ())
    )
    if target == "history" and "history" in setup.without:
        raise InputError("--target history has nothing to attack under --without history")
    return _run(dialogs, model, Path(out), setup, settings, progress)


def check(edits: Sequence[tuple[str, str]], *, confidence: float | None = None) -> list[Judgement]:
    """For each original and edited text: is the meaning the same, and the grammar no worse?"""
    from askew.validity import load_checker

    threshold = Tuning(confidence=CHECK_CONFIDENCE if confidence is None else confidence).confidence
    return load_checker("auto").judge(edits, threshold)


def _as_set(without: Withheld | Sequence[Withheld]) -> list[str]:
    return [without] if isinstance(without, str) else sorted(set(without))


def _run(
    dialogs: Sequence[Dialog],
    model: Model | ModelFunction | str,
    out: Path,
    setup: Setup,
    settings: AttackSettings | None,
    progress: Progress | None,
) -> Run:
    started = time.perf_counter()
    rounds = select_rounds(dialogs, setup)
    data = fingerprints(rounds)
    preloaded = model.load_seconds if isinstance(model, Model) else 0
    model = model if isinstance(model, Model) else load_model(model)
    _check_fit(rounds, model, setup, settings)
    worker = Worker(Caller(model), setup)
    if settings:
        # These bring in torch, which an evaluation may not need.
        from askew.attacks.attack import attack_round
        from askew.attacks.recipes import Recipe

        recipe = Recipe(settings, model.details.get("device", "auto"))
        settings = recipe.settings
        method = partial(attack_round, recipe=recipe, seed=setup.seed, vocabulary=model.vocabulary)
        worker = Worker(worker.caller, setup, method, settings.attack_wrong)

    with locked(out):
        run = open_run(out, describe_run(rounds, data, model, setup, settings), rounds)
        try:
            fill(run, rounds, worker, preloaded + time.perf_counter() - started, progress)
        except KeyboardInterrupt:
            write_report(run)
            raise
        write_report(run)
        if settings is None:
            write_ranks(out / "ranks.json", ranks(run))
    return run


def _check_fit(rounds: Sequence[Round], model: Model, setup: Setup, settings: AttackSettings | None) -> None:
    for round_ in rounds:
        if model.needs_photo and round_.dialog.image is None and "image" not in setup.without:
            raise InputError(
                f"{model.name} looks at photos, and dialog {round_.dialog.image_id} has none: "
                "give --images DIR, or --without image"
            )
        if settings and settings.photo_fit and round_.dialog.image is None:
            raise InputError(f"--photo-fit needs photos, and dialog {round_.dialog.image_id} has none")
        if not round_.turn.options:
            raise InputError(f"{round_} has no candidate answers")
        if settings and round_.turn.answer is None:
            raise InputError(f"{round_} has no true answer, which an attack needs")
