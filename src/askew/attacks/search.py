"""Searches. Each yields its best attempt whenever that improves, so a spent budget leaves the latest one."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from random import Random
from typing import NamedTuple

from askew.attacks.candidates import Candidates, Site, combined
from askew.attacks.goals import ROUNDING, Verdict
from askew.attacks.oracle import Oracle
from askew.core.text import Rewording, deletion

BEAM = 3
MOST_TRIPLES = 24


class Attempt(NamedTuple):
    rewording: Rewording
    verdict: Verdict


@dataclass(frozen=True)
class Search:
    """To add one, write the two functions and name them here."""

    attempts: Callable[[list[Site], Candidates, Oracle], Iterator[Attempt]]
    # The most candidates that it tries, given how many single ones each site has.
    most: Callable[[list[Site], list[int], Candidates], int]
    by_margin: bool = False  # whether the margin over the best rival, which is quicker to find, leads it as well
    needs_loss: bool = True  # to combine rewordings; written answers have none


def ordered(sites: list[Site], oracle: Oracle, order: str | None, random: Random) -> list[Site]:
    """A word's importance is what deleting it does. Without a loss there is none, and the text's order stands."""
    if order == "random":
        return random.sample(sites, len(sites))
    words = {site: deletion(site.utterance, site.word) for site in sites if site.word}
    if order != "importance" or len(words) < 2 or oracle.clean.loss is None:
        return sites
    importance = dict(zip(words, oracle.importances(list(words.values())), strict=True))
    return sorted(sites, key=lambda site: -importance.get(site, math.inf))


def _closer(verdict: Verdict, than: Verdict) -> bool:
    return verdict.loss is not None and than.loss is not None and verdict.loss < than.loss - ROUNDING


def _greedy(sites: list[Site], candidates: Candidates, oracle: Oracle) -> Iterator[Attempt]:
    """Word by word: stop at the first flip, or else keep the substitute that came closest and go on."""
    kept, best = None, oracle.clean
    for site in chain.from_iterable(candidates.groups(sites)):
        for rewording, verdict in oracle.try_each(candidates.of(site, kept)):
            if verdict.flipped or _closer(verdict, best):
                kept, best = rewording, verdict
                yield Attempt(rewording, verdict)
            if verdict.flipped:
                return


def _worst_single_edit(sites: list[Site], candidates: Candidates, oracle: Oracle) -> Iterator[Attempt]:
    """The one edit that lowers the answer's probability most, among the flips if any. Without a loss, any flip."""
    best = oracle.clean
    for site in chain.from_iterable(candidates.groups(sites)):
        for rewording, verdict in oracle.try_each(candidates.of(site)):
            if verdict.flipped and verdict.loss is None:
                yield Attempt(rewording, verdict)
                return
            if _closer(verdict, best) if bool(verdict.flipped) == bool(best.flipped) else verdict.flipped:
                best = verdict
                yield Attempt(rewording, verdict)


def _singles_then_beam(sites: list[Site], candidates: Candidates, oracle: Oracle) -> Iterator[Attempt]:
    """Every single edit, the surest first; then the few that came closest, each with one more edit."""
    levels = _Levels(oracle)
    yield from levels.attempts(candidates.singles(sites))
    helpful = closer = levels.closer()
    while closer and not levels.best.flipped:
        extended = [more for base, _ in closer[:BEAM] for more in _extended(base, helpful, candidates)]
        yield from levels.attempts([candidates.screen(extended)])
        closer = levels.closer()


def _one_after_another(sites: list[Site], candidates: Candidates, oracle: Oracle) -> Iterator[Attempt]:
    """Every rewording; then each with a later family applied to it; then a third family on the few closest pairs.

    It needs no loss, so it suits written answers too. Where there is one, what came closest is taken further first.
    """
    levels = _Levels(oracle)
    yield from levels.attempts(candidates.singles(sites))
    if not levels.best.flipped:
        yield from levels.attempts(candidates.after([first]) for first, _ in levels.latest)
    if not levels.best.flipped:
        thirds = filter(None, (candidates.after([pair]) for pair, _ in levels.latest))
        yield from levels.attempts([list(chain.from_iterable(islice(thirds, BEAM)))[:MOST_TRIPLES]])


class _Levels:
    """A search that tries one level of rewordings after another, each with more changes than the last."""

    def __init__(self, oracle: Oracle) -> None:
        self._oracle = oracle
        self.best = oracle.clean
        self.latest: list[Attempt] = []  # the last level, the closest first

    def attempts(self, batches: Iterable[list[Rewording]]) -> Iterator[Attempt]:
        """A flip to the same answer in other words is kept, but the level goes on for a harmful one."""
        tried = []
        for rewording, verdict in chain.from_iterable(map(self._oracle.try_each, batches)):
            harmful = verdict.flipped and self._oracle.harmful(verdict)
            if harmful or (not self.best.flipped and (verdict.flipped or _closer(verdict, self.best))):
                self.best = verdict
                yield Attempt(rewording, verdict)
            if harmful:
                return
            tried.append(Attempt(rewording, verdict))
        self.latest = sorted(tried, key=lambda attempt: attempt.verdict.loss or 0)

    def closer(self) -> list[Attempt]:
        """Those of the last level that came closer to a flip than the original."""
        return [attempt for attempt in self.latest if _closer(attempt.verdict, self._oracle.clean)]


def _extended(base: Rewording, singles: list[Attempt], candidates: Candidates) -> list[Rewording]:
    if len(base.edits) >= candidates.most_edits(base.original):
        return []
    return [both for single in singles if (both := combined(base, single.rewording))][:BEAM]


def _each_substitute(sites: list[Site], _: list[int], candidates: Candidates) -> int:
    """On top of a kept edit, the constraints may admit other substitutes."""
    return sum(len(candidates.proposed(site)) for site in sites)


def _singles_and_beams(sites: list[Site], singles: list[int], candidates: Candidates) -> int:
    return sum(singles) + BEAM * BEAM * (candidates.most_edits(sites[0].utterance) - 1) if any(singles) else 0


def _pairs_and_triples(sites: list[Site], singles: list[int], candidates: Candidates) -> int:
    pairs = candidates.after(list(chain.from_iterable(candidates.singles(sites))))
    return sum(singles) + len(pairs) + MOST_TRIPLES * bool(pairs)


GREEDY = Search(_greedy, _each_substitute)
WORST_SINGLE_EDIT = Search(_worst_single_edit, lambda _, singles, __: sum(singles))
SINGLES_THEN_BEAM = Search(_singles_then_beam, _singles_and_beams, by_margin=True)
ONE_AFTER_ANOTHER = Search(_one_after_another, _pairs_and_triples, by_margin=True, needs_loss=False)
