"""Choosing the quickest path that gives the plain path's replies."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar

import torch

from askew.core.dialog import Query
from askew.core.errors import InputError, ModelError, describe
from askew.models.hf.check import largest_gap, sample
from askew.models.hf.copied import CopiedPasses
from askew.models.hf.fast import TreePasses
from askew.models.hf.network import Network, Passes, PastTheWindow
from askew.models.hf.plain import PlainPasses
from askew.models.hf.settings import HfSettings
from askew.models.hf.template import Template

log = logging.getLogger("askew")
T = TypeVar("T")


class Paths:
    def __init__(self, network: Network, template: Template, settings: HfSettings, details: dict[str, Any]) -> None:
        """`details` is kept up to date with the path that is taken."""
        self.network, self._template, self._settings, self._details = network, template, settings, details
        self._plain = PlainPasses(network, template)
        # The quickest comes first, and one that fails its check is removed.
        self._quick: dict[str, Passes] = {}
        if not settings.plain_passes:
            self._quick = {"fast": TreePasses(network, template), "cached": CopiedPasses(network, template)}
        self._checked: set[tuple[str, bool, bool]] = set()
        details.update(fast_path=not settings.plain_passes, path=self._best())

    def _best(self) -> str:
        return next(iter(self._quick), "plain")

    def ask(self, queries: list[Query], ask: Callable[[Passes], list[T]]) -> list[T]:
        if not queries:
            return []
        trial = next((query for query in queries if self._template.photo(query)), queries[0])
        for name, path in list(self._quick.items()):
            try:
                if self._passes_check(name, trial):
                    return ask(path)
            except PastTheWindow:
                if self._details["fast_path"] is True:
                    log.warning("Dialogs longer than this model's attention window take a slower path.")
                self._details["fast_path"] = "within the attention window"
        return ask(self._plain)

    def _passes_check(self, name: str, query: Query) -> bool:
        """Ranking and writing are each checked once, and again at the first photo."""
        ranked, photo = bool(query.options), self._template.photo(query) is not None
        if (name, ranked, photo) in self._checked:
            return True
        most, found, fault = self._settings.max_tokens, None, None
        try:
            found = sample(self._quick[name], query, most)
        except (PastTheWindow, InputError, ModelError, torch.OutOfMemoryError):
            raise
        except Exception as error:  # an architecture may refuse a tree's mask or a cache in any way
            fault = describe(error)
        expected = sample(self._plain, query, most, alone=True)  # a failure here is the round's, not the path's
        if found and (gap := largest_gap(found, expected)) > self._settings.tolerance:
            fault = f"its scores differ from plain ones by {gap:.3g}"
        if fault is None:
            self._checked |= {(name, ranked, photo), (name, ranked, False)}
            return True
        del self._quick[name]
        self._details.update(fast_path=False, path=self._best())
        slower = "continues a copy of the cached chat" if self._quick else "takes a plain pass"
        log.warning("This model cannot take the %s path (%s), so each option or answer %s.", name, fault, slower)
        return False
