"""The attack as a job's method."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any

import numpy as np

from askew.attacks.attack import Attacker
from askew.attacks.cost import Cost, cost_of_attack
from askew.attacks.loading import load_recipe, require_recipe
from askew.attacks.recipe import Recipe
from askew.core.dialog import Query, Round, RoundKey
from askew.core.errors import InputError
from askew.core.records import Record
from askew.core.settings import AttackSettings, Setup
from askew.engine.asking import Asker, Reply, Task
from askew.engine.evaluation import Description, Evaluation
from askew.models.contract import Model
from askew.runs.folder import Run
from askew.runs.writer import stored
from askew.storage.cache import file_digest


class Attack(Evaluation):
    command, rewords, in_threads = "attack", True, False  # its helper networks serve one round at a time

    def __init__(self, settings: AttackSettings, own: Recipe | None = None) -> None:
        """`own` stands in for the recipe that the settings name."""
        if own is None:
            require_recipe(settings)
        self._settings, self._own = settings, own
        self._fingerprint: str | None = None
        self._recipe: Recipe | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_recipe": None}  # a worker loads the helper networks itself

    def _load(self, model: Model) -> Recipe:
        if self._recipe is None:
            self._recipe, found = load_recipe(self._settings, self._own, model.helper_device)
            if self._own is None and self._fingerprint not in (None, found):
                raise InputError(f"a worker found another {self._settings.recipe}; all nodes need the same files")
            self._fingerprint = found
            chosen = {name: v for name, v in self._recipe.defaults.items() if getattr(self._settings, name) is None}
            self._settings = self._settings.model_copy(update=chosen)
        return self._recipe

    def _attacker(self, model: Model, seed: int) -> Attacker:
        return Attacker(self._load(model), self._settings, seed, model.vocabulary)

    def check(self, rounds: Sequence[Round], setup: Setup) -> None:
        if self._settings.target == "history" and "history" in setup.without:
            raise InputError("--target history has nothing to attack under --without history")
        if self._settings.photo_fit and (blind := [round_ for round_ in rounds if round_.dialog.image is None]):
            raise InputError(f"--photo-fit needs photos, and dialog {blind[0].dialog.image_id} has none")

    def settle(self, rounds: Sequence[Round], model: Model, setup: Setup, begun: Run | None) -> Description:
        if setup.answers != "ranked" and (self._settings.attack_wrong or self._settings.keep_best):
            raise InputError("--attack-wrong and --keep-best need ranked answers")
        search = self._load(model).search
        if self._settings.loss is None:
            # A run from before there was a choice goes on as it began.
            margin = model.pruner and search.by_margin and (begun is None or "loss" in begun.about.settings.stored())
            self._settings = self._settings.model_copy(update={"loss": "margin" if margin else "probability"})
        settings = self._settings.model_dump(mode="json")
        settings["recipe"] = "own" if self._own else PurePath(self._settings.recipe).name  # its file may move
        paths = {"synonyms": self._settings.synonyms, "rejected": self._settings.rejected}
        files = {name: settings.pop(name) for name in paths}
        fingerprints = {name: path and file_digest(path) for name, path in paths.items()}
        return Description(settings, files, fingerprints | {"recipe": self._fingerprint})

    def costs(self, rounds: Sequence[Round], asker: Asker) -> Iterator[Cost]:
        attacker = self._attacker(asker.caller.model, asker.setup.seed)
        return (cost_of_attack(round_, asker.query(round_), attacker, asker.ranked) for round_ in rounds)

    def answered(self, asker: Asker, round_: Round, record: Record) -> list[tuple[Query, str]]:
        found = [(edits, v.answer) for edits, v in zip(record.tried, record.variants, strict=False) if not v.doubt]
        if record.edits and not found:
            found = [(record.edits, record.answer_after or "")]
        elif asker.ranked and not record.variants:  # the first release stored no answer for an edit that held
            found = [(edits, record.answer_before or "") for edits in record.tried]
        dialog, query = stored(round_.dialog, [round_]), asker.query(round_)
        return [(query.reworded(dialog.rewording(record, edits)), answer) for edits, answer in found]

    def own_tasks(self, rounds: Sequence[Round], model: Model, clean: Mapping[RoundKey, Reply]) -> Iterator[Task]:
        """One dialog has too few edits to fill the helper networks' batches, so a batch crosses dialogs.

        A chat model gains more from staying with one dialog, whose photo and history it keeps.
        """
        return self.tasks(rounds, model, clean) if model.chats else iter([Task(rounds, clean, {})])

    def _prepare(self, asker: Asker, batch: Sequence[tuple[Round, Query, Reply | None]]) -> None:
        if len(batch) > 1:
            attacker = self._attacker(asker.caller.model, asker.setup.seed)
            attacker.prepare([(round_, query, _may_be_right(round_, clean)) for round_, query, clean in batch])

    def _record(self, asker: Asker, round_: Round, query: Query, clean: Reply) -> Record:
        goal = asker.goal(
            round_, query, clean, margin=self._settings.loss == "margin", any_top=self._settings.attack_wrong
        )
        return self._attacker(asker.caller.model, asker.setup.seed).record(round_, query, goal)


def _may_be_right(round_: Round, clean: Reply | None) -> bool:
    return not isinstance(clean, np.ndarray) or round_.turn.options[int(clean.argmax())] == round_.turn.answer
