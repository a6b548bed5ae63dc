from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

import askew
from askew.cli import terminal
from askew.cli.options.data import DataOptions
from askew.cli.options.groups import given, grouped, panel
from askew.core.catalogue import MODELS, DenseLoss

_data, _plan, _extra = map(panel, ("Data", "Training", "For some of the models"))


@dataclass
class PlanOptions:
    size: Annotated[Literal["published", "small"] | None, _plan("Small is for a CPU. Default: published.")] = None
    seed: Annotated[int | None, _plan("Default: 0.")] = None
    epochs: Annotated[int | None, _plan("Stretch or squeeze the schedule to so many.")] = None
    batch_size: Annotated[int | None, _plan("Dialogs a step. Default: the schedule's.")] = None
    validation: Annotated[float | None, _plan("The share of dialogs held out, 2,000 at most. Default: 0.05.")] = None
    glove: Annotated[Path | None, _data("Word vectors to start from.", metavar="FILE")] = None
    word_counts: Annotated[Path | None, _data("The vocabulary. Default: counted from DATA.", metavar="FILE")] = None
    start: Annotated[Path | None, _extra("A model folder to go on from, such as P1's for P2.", metavar="DIR")] = None
    fine_tune: Annotated[DenseLoss | None, _extra("The loss on dense annotations. P1+P2's default: r3.")] = None
    dictionary: Annotated[bool, _extra("P1+P2: add the dictionary scorer.", "--dictionary")] = False
    dictionary_table: Annotated[Path | None, _extra("Its first entries, in NumPy's format.", metavar="FILE")] = None
    teacher: Annotated[Path | None, _extra("SGL+KT: the model folder that teaches it.", metavar="DIR")] = None
    soft_labels: Annotated[Path | None, _extra("SGL+KT: a teacher's labels instead.", metavar="FILE")] = None
    coref: Annotated[Path | None, _extra("SGL: co-reference targets, for its structural loss.", metavar="FILE")] = None


@grouped
def train(
    data: DataOptions,
    arch: Annotated[str, Option(metavar="NAME", help=f"{', '.join(MODELS)}, or all for a folder each.")],
    out: Annotated[Path, Option(metavar="DIR", help="The model folder. The same command resumes it.")],
    plan: PlanOptions,
    without: Annotated[Literal["image"] | None, _data("Train blind.")] = None,
    device: Annotated[str, _plan("cpu, cuda, cuda:1. Default: CUDA if there is one.")] = "auto",
    precision: Annotated[Literal["mixed", "full"] | None, _plan("Default: mixed on a GPU with bfloat16.")] = None,
) -> None:
    from askew.classic.training import trainer
    from askew.classic.training.plan import Plan

    if arch not in (*MODELS, "all"):
        raise askew.InputError(f"--arch is one of {', '.join(MODELS)} or all, not {arch}")
    values = given(plan) | {"blind": without == "image"}
    plans = trainer.plans_for_all(values, out) if arch == "all" else [Plan.of(model=arch, **values)]
    dialogs = data.load()
    for each in plans:
        trainer.check_plan(dialogs, each)
    for each in plans:
        title, folder = MODELS[each.model].title, out / each.model if arch == "all" else out
        mixed = None if precision is None else precision == "mixed"
        with terminal.progress_bar(f"{title}, steps") as progress:
            config = trainer.train(dialogs, each, folder, device=device, mixed=mixed, progress=progress, report=_show)
        blind = " (blind)" if each.blind and MODELS[each.model].reads_image else ""
        terminal.say(f"{title}{blind}, trained in {config.details['seconds']:,.0f} s: {folder}")


def _show(epoch: dict[str, Any]) -> None:
    ndcg = "" if epoch["ndcg"] is None else f", NDCG {100 * epoch['ndcg']:.1f}"
    terminal.complain(
        f"Epoch {epoch['epoch']}: loss {epoch['loss']:.3f}; validation MRR {100 * epoch['mrr']:.1f}{ndcg}"
    )
