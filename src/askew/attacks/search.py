"""Searches. Each yields its best attempt whenever that improves, so a spent budget leaves the latest one."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from askew.attacks.candidates import Candidates, Site, combined
from askew.attacks.goals import ROUNDING, Verdict
from askew.attacks.oracle import Oracle
from askew.core.text import Rewording, deletion

BEAM = 3


class Attempt(NamedTuple):
    rewording: Rewording
    verdict: Verdict


@dataclass(frozen=True)
class Search:
    """To add one, write the two functions and name them here."""

    attempts: Callable[[list[Site], Candidates, Oracle], Iterator[Attempt]]
    # With ranked answers: the most candidates that it tries, given how many single ones each site has.
    most: Callable[[list[Site], list[int], Candidates], int]
    by_margin: bool = False  # whether the margin over the best rival, which is quicker to find, leads it as well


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
    for site in sites:
        for rewording, verdict in oracle.try_each(candidates.of(site, kept)):
            if verdict.flipped or _closer(verdict, best):
                kept, best = rewording, verdict
                yield Attempt(rewording, verdict)
            if verdict.flipped:
                return


def _worst_single_edit(sites: list[Site], candidates: Candidates, oracle: Oracle) -> Iterator[Attempt]:
    """The one edit that lowers the answer's probability most. Without a loss, the first that flips."""
    best = oracle.clean
    for site in sites:
        for rewording, verdict in oracle.try_each(candidates.of(site)):
            if verdict.flipped and verdict.loss is None:
                yield Attempt(rewording, verdict)
                return
            if _closer(verdict, best):
                best = verdict
                yield Attempt(rewording, verdict)


def _singles_then_beam(sites: list[Site], candidates: Candidates, oracle: Oracle) -> Iterator[Attempt]:
    """Every single edit, the surest first; then the few that came closest, each with one more edit.

    A flip to the same answer in other words is kept, but the search goes on through that level for a harmful one.
    """
    best = oracle.clean
    level = candidates.best_first([rewording for site in sites for rewording in candidates.of(site)])
    helpful: list[Attempt] = []
    while level:
        closer = []
        for rewording, verdict in oracle.try_each(level):
            if verdict.flipped and oracle.harmful(verdict):
                yield Attempt(rewording, verdict)
                return
            if not best.flipped and (verdict.flipped or _closer(verdict, best)):
                best = verdict
                yield Attempt(rewording, verdict)
            if _closer(verdict, oracle.clean):
                closer.append(Attempt(rewording, verdict))
        if best.flipped:
            return
        closer.sort(key=lambda attempt: attempt.verdict.loss or 0)
        helpful = helpful or closer
        level = candidates.screen([more for base, _ in closer[:BEAM] for more in _extended(base, helpful, candidates)])


def _extended(base: Rewording, singles: list[Attempt], candidates: Candidates) -> list[Rewording]:
    if len(base.edits) >= candidates.most_edits(base.original):
        return []
    return [both for single in singles if (both := combined(base, single.rewording))][:BEAM]


def _each_substitute(sites: list[Site], _: list[int], candidates: Candidates) -> int:
    """On top of a kept edit, the constraints may admit other substitutes."""
    return sum(len(candidates.proposed(site)) for site in sites)


def _singles_and_beams(sites: list[Site], singles: list[int], candidates: Candidates) -> int:
    return sum(singles) + BEAM * BEAM * (candidates.most_edits(sites[0].utterance) - 1) if any(singles) else 0


GREEDY = Search(_greedy, _each_substitute)
WORST_SINGLE_EDIT = Search(_worst_single_edit, lambda _, singles, __: sum(singles))
SINGLES_THEN_BEAM = Search(_singles_then_beam, _singles_and_beams, by_margin=True)
