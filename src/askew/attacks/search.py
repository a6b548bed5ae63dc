"""Searches. Each yields its best attempt whenever that improves, so a spent budget leaves the latest one."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from askew.attacks.candidates import Candidates, Word
from askew.attacks.goals import ROUNDING, Verdict
from askew.attacks.oracle import Oracle
from askew.core.text import Rewording, deletion

BEAM = 3


class Attempt(NamedTuple):
    rewording: Rewording
    verdict: Verdict


def ordered(words: list[Word], oracle: Oracle, order: str | None, random: Random) -> list[Word]:
    """A word's importance is what deleting it does. Without a loss there is none, and the text's order stands."""
    if order == "random":
        return random.sample(words, len(words))
    if order == "text" or len(words) < 2 or oracle.clean.loss is None:
        return words
    importances = oracle.importances([deletion(*word) for word in words])
    return [word for _, word in sorted(zip(importances, words, strict=True), key=lambda pair: -pair[0])]


def _closer(verdict: Verdict, than: Verdict) -> bool:
    return verdict.loss is not None and than.loss is not None and verdict.loss < than.loss - ROUNDING


def greedy(words: list[Word], candidates: Candidates, oracle: Oracle) -> Iterator[Attempt]:
    """Word by word: stop at the first flip, or else keep the substitute that came closest and go on."""
    kept, best = None, oracle.clean
    for word in words:
        for rewording, verdict in oracle.try_each(candidates.of(word, kept)):
            if verdict.flipped or _closer(verdict, best):
                kept, best = rewording, verdict
                yield Attempt(rewording, verdict)
            if verdict.flipped:
                return


def worst_single_edit(words: list[Word], candidates: Candidates, oracle: Oracle) -> Iterator[Attempt]:
    """The one edit that lowers the answer's probability most. Without a loss, the first that flips."""
    best = oracle.clean
    for word in words:
        for rewording, verdict in oracle.try_each(candidates.of(word)):
            if verdict.flipped and verdict.loss is None:
                yield Attempt(rewording, verdict)
                return
            if _closer(verdict, best):
                best = verdict
                yield Attempt(rewording, verdict)


def singles_then_beam(words: list[Word], candidates: Candidates, oracle: Oracle) -> Iterator[Attempt]:
    """Every single edit, the surest first; then the few that came closest, each with one more edit.

    A flip to the same answer in other words is kept, but the search goes on through that level for a harmful one.
    """
    best = oracle.clean
    level = candidates.best_first([rewording for word in words for rewording in candidates.of(word)])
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
    edits = (single.rewording.edits[0] for single in singles)
    free = [edit for edit in edits if not base.touches(edit.start, edit.end)]
    return [base.plus(edit) for edit in free[:BEAM]] if len(base.edits) < candidates.most_edits(base.original) else []
