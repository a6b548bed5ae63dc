"""A Hugging Face chat model's replies, by the quickest path that gives the plain ones."""

import logging
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import torch

from askew.core.dialog import Query
from askew.core.errors import InputError, ModelError, describe
from askew.core.replies import CutOff
from askew.models.hf.check import comparison
from askew.models.hf.copied import CopiedPasses
from askew.models.hf.fast import TreePasses
from askew.models.hf.network import Network, Passes, Written
from askew.models.hf.plain import PlainPasses
from askew.models.hf.template import Template
from askew.models.hf.tree import PastTheWindow

log = logging.getLogger("askew")
T = TypeVar("T")


class ChatModel:
    """Scores an option by its log-probability as the assistant's whole reply, end of turn included, or writes one."""

    def __init__(
        self, module: Any, template: Template, *, scoring: str, max_tokens: int, tolerance: float, fast: bool
    ) -> None:
        self._template, self._scoring, self._max_tokens, self._tolerance = template, scoring, max_tokens, tolerance
        ends = module.generation_config.eos_token_id
        ends = ends if isinstance(ends, list) else [ends]
        self._network = network = Network(module, [token for token in (*ends, *template.stops) if token is not None])
        self._plain = PlainPasses(network, template)
        # The quickest comes first, and one that fails its check is removed.
        self._paths: dict[str, Passes] = {}
        if fast:
            self._paths = {"fast": TreePasses(network, template), "cached": CopiedPasses(network, template)}
        self._checked: set[tuple[str, bool, bool]] = set()
        self.details: dict[str, Any] = {"device": str(network.device), "fast_path": fast, "path": self._best()}

    @torch.inference_mode()
    def __call__(self, queries: Sequence[Query]) -> list[list[float] | str]:
        ranked, free = [query for query in queries if query.options], [query for query in queries if not query.options]
        scores = iter(self._ask(ranked, lambda path: path.score(ranked)))
        answers = iter(self._ask(free, lambda path: path.write(free, self._max_tokens)))
        return [self._scores(next(scores)) if query.options else self._answer(next(answers)) for query in queries]

    @torch.inference_mode()
    def bounds(self, queries: list[Query], defended: str, likely: Sequence[str]) -> list[list[float]]:
        def ask(path: Passes) -> list[list[float]]:
            if isinstance(path, TreePasses):
                return path.bounds(queries, defended, likely)
            return [self._scores(rows) for rows in path.score(queries)]

        return self._ask(queries, ask)

    def _scores(self, rows: list[list[float]]) -> list[float]:
        return [sum(row) / (len(row) if self._scoring == "mean" else 1) for row in rows]

    def _answer(self, written: Written) -> str:
        if any(value != value for value in written.log_probabilities):
            raise ModelError("the model's logits are NaN; if it runs in float16, try --dtype bfloat16")
        if written.tokens[-1] in self._network.stops:
            return self._template.decode(written.tokens[:-1])
        return CutOff(self._template.decode(written.tokens))

    def _best(self) -> str:
        return next(iter(self._paths), "plain")

    def _ask(self, queries: list[Query], ask: Callable[[Passes], list[T]]) -> list[T]:
        if not queries:
            return []
        sample = next((query for query in queries if self._template.photo(query)), queries[0])
        for name, path in list(self._paths.items()):
            try:
                if self._passes_check(name, sample):
                    return ask(path)
            except PastTheWindow:
                if self.details["fast_path"] is True:
                    log.warning("Dialogs longer than this model's attention window take a slower path.")
                self.details["fast_path"] = "within the attention window"
        return ask(self._plain)

    def _passes_check(self, name: str, query: Query) -> bool:
        """Ranking and writing are each checked once, and again at the first photo."""
        ranked, photo = bool(query.options), self._template.photo(query) is not None
        if (name, ranked, photo) in self._checked:
            return True
        measure = comparison(self._plain, query, self._max_tokens)  # a failure here is the round's, not the path's
        try:
            gap = measure(self._paths[name])
            fault = None if gap <= self._tolerance else f"its scores differ from plain ones by {gap:.3g}"
        except (PastTheWindow, InputError, ModelError):
            raise
        except Exception as error:  # an architecture may refuse a tree's mask or a cache in any way
            fault = describe(error)
        if fault is None:
            self._checked |= {(name, ranked, photo), (name, ranked, False)}
            return True
        del self._paths[name]
        self.details.update(fast_path=False, path=self._best())
        slower = "continues a copy of the cached chat" if self._paths else "takes a plain pass"
        log.warning("This model cannot take the %s path (%s), so each option or answer %s.", name, fault, slower)
        return False
