"""What a training is asked to do, and the schedule that follows from it."""

from bisect import bisect
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from pydantic import Field

from askew.classic.networks.p1 import Part
from askew.core.catalogue import MODELS, DenseLoss, Name
from askew.core.options import Settings

Rate = Callable[[float], float]  # of the epochs done, fractions included
FILES = ("word_counts", "glove", "coref", "soft_labels", "start", "teacher", "dictionary_table")


class Plan(Settings):
    """Every choice that changes the weights. A training resumes only under the same ones."""

    model: Name
    size: Literal["published", "small"] = "published"
    blind: bool = False
    seed: int = Field(default=0, ge=0)
    epochs: int | None = Field(default=None, ge=1)
    batch_size: int | None = Field(default=None, ge=1)
    validation: float = Field(default=0.05, gt=0, lt=1)
    fine_tune: DenseLoss | None = None
    word_counts: Path | None = None
    glove: Path | None = None
    coref: Path | None = None
    soft_labels: Path | None = None
    start: Path | None = None
    teacher: Path | None = None
    dictionary: bool = False
    dictionary_table: Path | None = None


@dataclass(frozen=True)
class Stage:
    """Epochs under one optimiser. The next stage starts from the best of them."""

    epochs: int
    batch: int  # dialogs
    rate: Rate
    optimiser: Literal["adamax", "adam"] = "adamax"
    dense: DenseLoss | None = None  # with one, only the densely annotated rounds are used
    soft_from: int | None = None  # the epoch, from 0, at which a teacher's labels replace the true answer
    update_each_round: bool = False
    option_share: float = 1  # of the rare wrong options, in each step
    part: Part = "p1"  # what is trained, where P1 has a dictionary scorer


def _warm_then_steps(rate: float, gamma: float, *milestones: int) -> Rate:
    return lambda x: rate * (0.2 + 0.8 * x if x <= 1 else gamma ** bisect(milestones, x))


def _sgl_rate(x: float) -> float:
    epoch = int(x) + 1
    return 4e-4 * min(1, epoch / 4) * 0.5 ** bisect(range(12, 28, 3), epoch)


_MCA, _P1 = _warm_then_steps(5e-4, 0.2, 7, 10), _warm_then_steps(4e-3, 0.4, 5, 7, 9)
PUBLISHED: dict[Name, Stage] = {
    "mca-i": Stage(15, 32, _warm_then_steps(5e-4, 0.1, 7, 10)),
    "mca-h": Stage(14, 32, _MCA),
    "mca-i-h": Stage(15, 4, _MCA),
    "mca-i-hgq": Stage(15, 16, _MCA),
    "mca-i-vgh": Stage(15, 32, _MCA),
    "rva": Stage(14, 24, _warm_then_steps(1e-2, 0.1, 5, 10)),
    "p1": Stage(15, 128, _P1, update_each_round=True),
    "p1-p2": Stage(7, 128, _P1, update_each_round=True),  # its authors start P2 from one of epochs 5 to 7
    "sgl": Stage(30, 64, _sgl_rate, "adam"),
    "sgl-kt": Stage(30, 64, _sgl_rate, "adam", soft_from=4),
}
SMALL_EPOCHS = 5


def _small(model: Name) -> Stage:
    deep = MODELS[model].family == "sgl" or model == "mca-i-vgh"
    peak = 2e-3 if deep else 6e-3  # the deepest stall at the higher rate, and never learn to read the history

    def rate(x: float) -> float:
        return peak * min(0.1 + 3 * x, 1 - x / SMALL_EPOCHS)

    return Stage(SMALL_EPOCHS, 16, rate, "adam", soft_from=3 if model == "sgl-kt" else None, option_share=0.05)


def stages(plan: Plan) -> list[Stage]:
    first = _small(plan.model) if plan.size == "small" else PUBLISHED[plan.model]
    if plan.epochs:
        first = _stretched(first, plan.epochs)
    first = replace(first, batch=plan.batch_size or first.batch)

    loss = plan.fine_tune or ("r3" if plan.model == "p1-p2" else None)
    if loss is None:
        return [first]
    dense = Stage(3, 12, lambda x: 2e-3 * (0.3 if x >= 2 else 1), dense=loss)
    if loss == "mca":
        dense = Stage(2, first.batch, lambda _: 1e-4, dense=loss)
    later = [dense]
    if plan.dictionary:  # alone on the true answers, alone on the dense ones, and then with P1
        alone = replace(_stretched(first, min(6, first.epochs)), part="dictionary")
        later = [alone, replace(dense, dense="r4", part="dictionary"), replace(dense, part="both")]
    return later if plan.start else [first, *later]


def _stretched(stage: Stage, epochs: int) -> Stage:
    """The same schedule over another number of epochs."""
    soft_from = stage.soft_from and stage.soft_from * epochs // stage.epochs
    return replace(stage, epochs=epochs, soft_from=soft_from, rate=lambda x: stage.rate(x * stage.epochs / epochs))
