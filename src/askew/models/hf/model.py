"""A Hugging Face chat model as a function from queries to replies."""

import logging
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import torch

from askew.core.dialog import Query
from askew.core.errors import ModelError
from askew.core.replies import CutOff
from askew.models.hf.fast import TreePasses
from askew.models.hf.memory import give_back
from askew.models.hf.network import Network, Passes, Written
from askew.models.hf.paths import Paths
from askew.models.hf.settings import HfSettings
from askew.models.hf.template import Template

log = logging.getLogger("askew")


class ChatModel:
    """Scores an option by its log-probability as the assistant's whole reply, end of turn included, or writes one."""

    def __init__(self, load: Callable[[], Any], template: Template, settings: HfSettings) -> None:
        self._load, self._template, self._settings = load, template, settings
        self._warned = False
        self.details: dict[str, Any] = {"device_map": settings.device_map}
        device = self._paths.network.device  # loaded now, so that a broken checkpoint is refused at once
        self.details["device"] = str(device) if settings.device == "auto" else settings.device

    @cached_property
    def _paths(self) -> Paths:
        return Paths(Network(self._load(), self._template.stops), self._template, self._settings, self.details)

    def release(self) -> None:
        """Free the weights. The next call loads them again."""
        vars(self).pop("_paths", None)
        give_back()

    @torch.inference_mode()
    def __call__(self, queries: Sequence[Query]) -> list[list[float] | str]:
        if not self._warned and any(query.image and not self._template.photo(query) for query in queries):
            log.warning("This model has no vision, so it answers without the photos. `--without image` records that.")
            self._warned = True
        ranked, free = [query for query in queries if query.options], [query for query in queries if not query.options]
        scores = iter(self._paths.ask(ranked, lambda path: path.score(ranked)))
        answers = iter(self._paths.ask(free, lambda path: path.write(free, self._settings.max_tokens)))
        return [self._scores(next(scores)) if query.options else self._answer(next(answers)) for query in queries]

    @torch.inference_mode()
    def bounds(self, queries: list[Query], defended: str, likely: Sequence[str]) -> list[list[float]]:
        def ask(path: Passes) -> list[list[float]]:
            if isinstance(path, TreePasses):
                return path.bounds(queries, defended, likely)
            return [self._scores(rows) for rows in path.score(queries)]

        return self._paths.ask(queries, ask)

    def _scores(self, rows: list[list[float]]) -> list[float]:
        return [sum(row) / (len(row) if self._settings.scoring == "mean" else 1) for row in rows]

    def _answer(self, written: Written) -> str:
        if any(value != value for value in written.log_probabilities):
            raise ModelError("the model's logits are NaN; if it runs in float16, try --dtype bfloat16")
        if written.tokens[-1] in self._paths.network.stops:
            return self._template.decode(written.tokens[:-1])
        return CutOff(self._template.decode(written.tokens))
