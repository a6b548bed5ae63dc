"""Searches. Each yields its best attempt whenever that improves, so a spent budget leaves the latest one."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from askew.attacks.candidates import Candidates, Word
from askew.attacks.goals import ROUNDING, Verdict
from askew.attacks.oracle import Oracle
from askew.text import Rewording, deletion


class Attempt(NamedTuple):
    rewording: Rewording
    verdict: Verdict


def ordered(words: list[Word], oracle: Oracle, shuffle: Random | None) -> list[Word]:
    """Most important first: by what deleting a word does. Without a loss, in the order of the text."""
    if shuffle:
        return shuffle.sample(words, len(words))
    if len(words) < 2 or oracle.clean.loss is None:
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
