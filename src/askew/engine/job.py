"""A run before it starts: its rounds, model and settings, checked against each other."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from askew.core.dialog import Dialog, Round, RoundKey
from askew.core.errors import InputError, Stopped
from askew.core.settings import Answers, AttackSettings, Setup
from askew.data.evalai import write_ranks
from askew.data.loading import describe_skipped
from askew.engine.loop import Progress, Work, describe_run, fill
from askew.engine.pool import Crew
from askew.engine.rounds import Reply, Task, Worker, assemble
from askew.engine.selection import by_dialog, fingerprints, select_rounds
from askew.engine.worker import draw_blueprint
from askew.grading.judges import Agree, load_judge
from askew.models.contract import Model, ModelFunction
from askew.models.loading import load_model
from askew.runs.folder import Run
from askew.runs.ranks import ranks
from askew.runs.writer import open_run
from askew.storage.folders import locked

if TYPE_CHECKING:
    from askew.attacks.cost import Cost

log = logging.getLogger("askew")


class Job:
    def __init__(
        self,
        dialogs: Sequence[Dialog],
        model: Model | ModelFunction | str,
        setup: Setup,
        attack: AttackSettings | None,
        judge: Model | Agree | str | None,
    ) -> None:
        self._started = time.perf_counter() - (model.load_seconds if isinstance(model, Model) else 0)
        if setup.answers is None and not any(turn.answer or turn.options for d in dialogs for turn in d.turns):
            setup = setup.model_copy(update={"answers": "consistent"})
        self._setup, self._attack, self._judged = setup, attack, judge is not None
        self._skipped: list[str] = getattr(dialogs, "skipped", [])
        self._rounds = select_rounds(dialogs, setup)
        self._data = fingerprints(self._rounds)
        self._model = model if isinstance(model, Model) else load_model(model)
        self._judge, self._judge_given = load_judge(judge), judge
        self._check_inputs()

    def _check_inputs(self) -> None:
        attack, setup = self._attack, self._setup
        if attack and attack.target == "history" and "history" in setup.without:
            raise InputError("--target history has nothing to attack under --without history")
        if self._model.check_features and "image" not in setup.without:
            for features in {id(round_.dialog.features): round_.dialog.features for round_ in self._rounds}.values():
                self._model.check_features(features)
        for round_ in self._rounds:
            name, photo = round_.dialog.image_id, round_.dialog.image
            if self._model.needs_photo and photo is None and "image" not in setup.without:
                raise InputError(
                    f"{self._model.name} looks at photos, and dialog {name} has none: "
                    "give --images DIR, or --without image"
                )
            if attack and attack.photo_fit and photo is None:
                raise InputError(f"--photo-fit needs photos, and dialog {name} has none")
            if setup.answers == "ranked" and not round_.turn.options:
                raise InputError(f"{round_} has no candidate answers to rank; `askew prepare` builds them")
            if round_.turn.answer is None and setup.answers != "consistent" and (attack or setup.answers == "free"):
                raise InputError(f"{round_} has no true answer; --answers consistent needs none")

    def _kinds_of_answer(self) -> list[Answers]:
        """Those that the run may use, the one wanted first."""
        if self._setup.answers:
            return [self._setup.answers]
        if self._judged or not all(round_.turn.options for round_ in self._rounds):
            return ["free"]
        return ["ranked", "free"] if self._model.remote else ["ranked"]

    def costs(self) -> "dict[Answers, Cost]":
        """Sends nothing, so it cannot know whether a server ranks."""
        from askew.attacks.cost import requests
        from askew.attacks.recipes import Recipe

        recipe = Recipe(self._attack, self._model.details.get("device", "auto")) if self._attack else None
        queries = [round_.query(self._setup.without) for round_ in self._rounds]
        return {kind: requests(self._rounds, queries, recipe, kind == "ranked") for kind in self._kinds_of_answer()}

    def _settle_answers(self) -> Setup:
        answers, *fallback = self._kinds_of_answer()
        for remote in filter(None, (self._model.remote, self._judge.remote)):
            remote.start()
        if answers == "ranked" and self._model.remote and not self._model.remote.can_rank():
            if not fallback:
                raise InputError(f"the server of {self._model.name} cannot score given answers; use --answers free")
            log.warning("This server cannot score given answers, so the model will write its own.")
            answers = fallback[0]
        if answers == "ranked" and self._judged:
            raise InputError("--judge is for written answers, not for --answers ranked")
        if answers != "ranked" and self._attack and (self._attack.attack_wrong or self._attack.keep_best):
            raise InputError("--attack-wrong and --keep-best need ranked answers")
        return self._setup.model_copy(update={"answers": answers})

    def _settle_loss(self, out: Path) -> AttackSettings | None:
        attack = self._attack
        if attack is None or attack.loss:
            return attack
        pruned = self._model.pruner and attack.recipe == "strict" and attack.target == "question"
        # A run from before there was a choice goes on as it began.
        older = (out / "run.json").exists() and "loss" not in Run(out).info["settings"]
        return attack.model_copy(update={"loss": "margin" if pruned and not older else "probability"})

    def _work(self, worker: Worker, crew: Crew | None, clean: Mapping[RoundKey, Reply]) -> Work:
        def tasks(rounds: Sequence[Round]) -> Iterator[Task]:
            for _, members in by_dialog(rounds):
                yield Task(members, {round_.round_id: clean[round_.key] for round_ in members if round_.key in clean})

        if crew and crew.wanted and (self._model.remote or self._judge.remote):
            log.warning("A server is asked from one process, whatever --workers says; --concurrency sets the pace.")
        elif crew and crew.wanted:
            blueprint = draw_blueprint(self._model, self._judge_given, worker)
            crew.start(self._model.device)
            return lambda rounds: crew.records(blueprint, tasks(rounds))
        return lambda rounds: chain.from_iterable(map(worker.records, tasks(rounds)))

    def run(
        self,
        out: Path,
        sum_up: Callable[[Run], object],
        progress: Progress | None,
        crew: Crew | None = None,
        clean: Mapping[RoundKey, Reply] | None = None,
    ) -> Run:
        """`sum_up` is called while the folder is still locked, even after Ctrl-C.

        `clean` has replies that this model gave to these rounds before, and that need not be asked for again.
        """
        try:
            setup = self._settle_answers()
        except Stopped as stop:
            raise InputError(f"{stop} before the run could start") from stop
        worker = assemble(self._model, setup, self._judge, self._settle_loss(out))
        work = self._work(worker, crew, clean or {})
        info = describe_run(self._rounds, self._data, worker) | {"skipped": self._skipped}
        if self._skipped:
            info["notes"].append(describe_skipped(self._skipped))

        with locked(out):
            run = open_run(out, info, self._rounds)
            for remote, name in ((self._model.remote, "replies.jsonl"), (self._judge.remote, "judge-replies.jsonl")):
                if remote:
                    remote.keep_replies_in(out / name)
            try:
                fill(run, self._rounds, worker, work, time.perf_counter() - self._started, progress)
            except KeyboardInterrupt:
                sum_up(run)
                raise
            sum_up(run)
            if self._attack is None and setup.answers == "ranked":
                write_ranks(out / "ranks.json", ranks(run))
        return run
