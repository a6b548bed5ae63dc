"""A run before it starts: its rounds, model and settings, checked against each other."""

import logging
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from askew.attacks.cost import Cost
from askew.core.dialog import Dialog, Round, RoundKey
from askew.core.errors import InputError, Stopped
from askew.core.records import Record
from askew.core.settings import Answers, Setup
from askew.data.evalai import write_ranks
from askew.engine.answers import has_references, possible_answers, settle_answers
from askew.engine.asking import Asker, Reply
from askew.engine.description import describe_run
from askew.engine.evaluation import Evaluation
from askew.engine.loop import Progress, Work, complete
from askew.engine.pool import Pool
from askew.engine.selection import fingerprints, select_rounds
from askew.engine.threads import records_in_threads
from askew.engine.worker import pickle_job
from askew.grading.judges import Agree, Judge, load_judge
from askew.models.contract import Caller, Model, ModelFunction
from askew.models.loading import as_begun, load_model
from askew.runs.folder import Run
from askew.runs.info import RunInfo
from askew.runs.ranks import ranks
from askew.runs.writer import open_run
from askew.storage.folders import locked

log = logging.getLogger("askew")


class Job:
    def __init__(
        self,
        dialogs: Sequence[Dialog],
        model: Model | ModelFunction | str,
        setup: Setup,
        method: Evaluation,
        judge: Model | Agree | str | None,
    ) -> None:
        self._started = time.perf_counter() - (model.load_seconds if isinstance(model, Model) else 0)
        if setup.answers is None and not has_references(dialogs):
            setup = setup.model_copy(update={"answers": "consistent"})
        self._setup, self._method, self._judge_given = setup, method, judge
        self._skipped: list[str] = getattr(dialogs, "skipped", [])
        self._rounds = select_rounds(dialogs, setup)
        method.check(self._rounds, setup)
        self._data = fingerprints(self._rounds)
        self._model = model if isinstance(model, Model) else load_model(model)
        self._judge = self._load_judge()
        self._check_inputs(has_photos=any(dialog.image or dialog.packed for dialog in dialogs))
        self._kinds = possible_answers(self._rounds, self._model, setup, judged=judge is not None)

    def _load_judge(self) -> Judge:
        return load_judge(self._judge_given, self._model.helper_device, from_server=self._model.remote is not None)

    def _check_inputs(self, has_photos: bool) -> None:
        setup = self._setup
        if self._model.check_features and "image" not in setup.without:
            for features in {id(round_.dialog.features): round_.dialog.features for round_ in self._rounds}.values():
                self._model.check_features(features)
        needs_answer = setup.answers == "free" or (self._method.rewords and setup.answers != "consistent")
        if self._model.needs_photo and not has_photos and "image" not in setup.without:
            raise InputError(
                f"{self._model.name} looks at photos, and dialog {self._rounds[0].dialog.image_id} has none: "
                "give --images DIR, or --without image"
            )
        for round_ in self._rounds:
            if setup.answers == "ranked" and not round_.turn.options:
                raise InputError(f"{round_} has no candidate answers to rank; `askew prepare` builds them")
            if round_.turn.answer is None and needs_answer:
                raise InputError(f"{round_} has no true answer; --answers consistent needs none")

    def costs(self) -> dict[Answers, Cost]:
        """In requests. It sends nothing, so it cannot know whether a server ranks."""
        found = {}
        for kind in self._kinds:
            asker = Asker(Caller(self._model), self._setup.model_copy(update={"answers": kind}), self._judge)
            each = [len(round_.turn.options) + 1 if asker.ranked else 1 for round_ in self._rounds]
            queries = self._method.costs(self._rounds, asker)
            costs = [[requests * count for count in cost] for requests, cost in zip(each, queries, strict=True)]
            found[kind] = Cost(*map(sum, zip(*costs, strict=True)))
        return found

    def _settle_answers(self, begun: RunInfo | None) -> Setup:
        if self._model.remote:
            photos = "image" not in self._setup.without and any(round_.dialog.image for round_ in self._rounds)
            self._model.remote.start(photos=photos)
        if self._judge.remote:
            self._judge.remote.start()
        kinds = [begun.settings.answers] if begun and begun.settings.answers in self._kinds else self._kinds
        answers = settle_answers(kinds, self._rounds[0], self._model, self._setup)
        if answers == "ranked" and self._judge_given is not None:
            raise InputError("--judge is for written answers, not for --answers ranked")
        return self._setup.model_copy(update={"answers": answers})

    def _settle_judge(self, begun: RunInfo | None) -> None:
        """A run goes on under the judge that it began with. The first release had the rule, and no fingerprint."""
        if (
            begun
            and self._judge_given is None
            and (begun.settings.judge == "rule" or "judge" not in begun.fingerprints)
        ):
            self._judge_given = "rule"
            self._judge = self._load_judge()
        if begun and begun.settings.judge is not None:
            began_with = begun.settings.judge, begun.fingerprints.get("judge", self._judge.fingerprint)
            if began_with != (self._judge.name, self._judge.fingerprint):
                raise InputError(
                    f"this run's replies were judged by {began_with[0]}, and the judge has changed. "
                    "`askew grade` judges stored replies again; or choose another --out"
                )

    def _work(self, asker: Asker, pool: Pool | None, clean: Mapping[RoundKey, Reply]) -> Work:
        method, model = self._method, self._model
        if pool and pool.wanted and (model.remote or self._judge.remote):
            log.warning("A server is asked from one process, whatever --workers says; --concurrency sets the pace.")
        elif pool and pool.wanted:
            job = pickle_job(model, self._judge_given, method, asker.setup)
            pool.start(model.device)

            def on_workers(rounds: Sequence[Round]) -> Iterable[Record]:
                if model.release:  # the driver's checks are done, and each worker loads its own
                    model.release()
                return pool.records(job, method.tasks(rounds, model, clean))

            return on_workers
        if model.remote and method.in_threads:
            return lambda rounds: records_in_threads(method, asker, method.tasks(rounds, model, clean))
        return lambda rounds: (
            r for task in method.own_tasks(rounds, model, clean) for r in method.records(asker, task)
        )

    def run(
        self,
        out: Path,
        sum_up: Callable[[Run], object],
        progress: Progress | None,
        pool: Pool | None = None,
        clean: Mapping[RoundKey, Reply] | None = None,
    ) -> Run:
        """`sum_up` is called while the folder is still locked, even after Ctrl-C.

        `clean` has replies that this model gave to these rounds before, and that need not be asked for again.
        """
        begun = Run(out) if (out / "run.json").exists() else None
        if begun:
            self._model = as_begun(self._model, begun.about.fingerprints["model"])
        try:
            setup = self._settle_answers(begun.about if begun else None)
        except Stopped as stop:
            raise InputError(f"{stop} before the run could start") from stop
        self._settle_judge(begun.about if begun else None)
        asker, method = Asker(Caller(self._model), setup, self._judge), self._method
        chosen = method.settle(self._rounds, self._model, setup, begun)
        info = describe_run(method.command, chosen, self._rounds, asker, self._data, self._skipped)
        work = self._work(asker, pool, clean or {})

        with locked(out):
            run = open_run(out, info, self._rounds)
            self._method.store(out)
            for remote, name in ((self._model.remote, "replies.jsonl"), (self._judge.remote, "judge-replies.jsonl")):
                if remote:
                    remote.keep_replies_in(out / name)
            try:
                complete(run, self._rounds, self._method, asker, work, time.perf_counter() - self._started, progress)
            except KeyboardInterrupt:
                sum_up(run)
                raise
            method.finish()
            sum_up(run)
            if asker.ranked and not self._method.rewords:
                write_ranks(out / "ranks.json", ranks(run))
        return run
