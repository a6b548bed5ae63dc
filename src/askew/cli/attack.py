from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from askew.cli import terminal
from askew.cli.gate import GateOptions, passes
from askew.cli.options import (
    DataOptions,
    DryRun,
    JudgeOptions,
    ModelOptions,
    Out,
    RoundOptions,
    ServerOptions,
    WorkerOptions,
    given,
    grouped,
    panel,
)

_attack, _tuning = panel("Attack"), panel("Finer settings")


@dataclass
class AttackOptions:
    recipe: Annotated[Literal["strict", "bert-attack", "textfooler"] | None, _attack("Default: strict.")] = None
    target: Annotated[Literal["question", "history"] | None, _attack("What is reworded. Default: question.")] = None
    synonyms: Annotated[Path | None, _attack("Counter-fitted vectors or a neighbour table.", metavar="FILE")] = None
    rejected: Annotated[Path | None, _attack("Edits never to use, as JSON Lines.", metavar="FILE")] = None
    budget: Annotated[int | None, _attack("Most queries a round. Default: no limit.", metavar="QUERIES")] = None


@dataclass
class TuningOptions:
    word_order: Annotated[Literal["importance", "random", "text"] | None, _tuning("Default: the recipe's.")] = None
    loss: Annotated[
        Literal["probability", "margin"] | None,
        _tuning("What leads the search. Default: margin for strict on an hf: model's question, which is far quicker."),
    ] = None
    stop_words: Annotated[bool | None, _tuning("Leave stop words alone (default).")] = None
    part_of_speech: Annotated[Literal["same", "noun-verb", "off"] | None, _tuning("Default: the recipe's.")] = None
    tagger: Annotated[Literal["hanta", "spacy"] | None, _tuning("Default: hanta.")] = None
    similarity: Annotated[float | None, _tuning("Least sentence similarity, ε. Default: 0.5.")] = None
    similarity_scale: Annotated[Literal["cosine", "angular"] | None, _tuning("Default: cosine.")] = None
    encoder: Annotated[str | None, _tuning("The sentence encoder. Default: MiniLM.", metavar="NAME")] = None
    grammar: Annotated[str | None, _tuning("URL: a LanguageTool server.", metavar="off|embedded|URL")] = None
    masked_lm: Annotated[str | None, _tuning("Proposes substitutes. Default: BERT base.", metavar="NAME")] = None
    candidates: Annotated[int | None, _tuning("Substitutes a word. Default: the recipe's.")] = None
    max_changed: Annotated[float | None, _tuning("Largest share of words changed. Default: 0.4.")] = None
    history_words: Annotated[int | None, _tuning("Words that the history attack tries. Default: 5.")] = None
    attack_wrong: Annotated[bool, _tuning("Attack wrong rounds too.", "--attack-wrong")] = False
    keep_best: Annotated[bool, _tuning("Keep the best attempt of a failed attack.", "--keep-best")] = False
    validity: Annotated[bool | None, _tuning("Judge each flip's edit (default).")] = None
    confidence: Annotated[float | None, _tuning("The least confidence of a valid edit.")] = None
    photo_fit: Annotated[str | None, _tuning("Nouns must fit the photo by this model.", metavar="NAME")] = None
    photo_margin: Annotated[float | None, _tuning("How far the fit may move, in logits. Default: 2.")] = None


@grouped
def attack(
    data: DataOptions,
    out: Out,
    model: ModelOptions,
    attack: AttackOptions,
    rounds: RoundOptions,
    server: ServerOptions,
    judge: JudgeOptions,
    tuning: TuningOptions,
    workers: WorkerOptions,
    limits: GateOptions,
    dry_run: DryRun = False,
) -> None:
    """Look for rewordings that change a model's right answers."""
    from askew.core.settings import AttackSettings, Setup
    from askew.engine.job import Job

    setup, settings = Setup(**given(rounds)), AttackSettings(**given(attack), **given(tuning))
    if gate := limits.load():
        gate.require_measurable(attack=True, judged=settings.validity, answers=setup.answers)
    with workers.crew() as crew:
        job = Job(data.load(), model.load(server), setup, settings, judge.load())
        if dry_run:
            terminal.show_costs(job)
            return
        run = terminal.run_and_show(job, out, crew)
    terminal.finish(run, missed=not passes(run, gate))
