"""A run's rankings as EvalAI ranks, and their comparison with somebody else's."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from askew.core.dialog import RoundKey
from askew.core.errors import InputError
from askew.core.metrics import Ranking
from askew.runs.folder import Run


@dataclass(frozen=True)
class Comparison:
    compared: int
    missing: list[RoundKey]  # rounds of the run that the file lacks
    different: list[RoundKey]


def ranks(run: Run) -> Iterator[tuple[RoundKey, list[int]]]:
    dialogs = run.dialogs()
    for record in run.record_lines():
        if record.scores_before:
            turn = dialogs[record.image_id].turns[record.round_id - 1]
            yield record.key, Ranking(turn.options, record.scores_before).ranks(next(iter(turn.answers), None))


def compare_ranks(run: Run, theirs: Mapping[RoundKey, list[int]], tolerance: float) -> Comparison:
    """Two rankings agree if they differ only among options whose scores are within rounding of each other."""
    compared, missing, different = 0, [], []
    for record in run.record_lines():
        if not record.scores_before:
            continue
        if record.key not in theirs:
            missing.append(record.key)
            continue
        compared += 1
        if len(theirs[record.key]) != len(record.scores_before):
            different.append(record.key)
            continue
        in_their_order = np.array(record.scores_before)[np.argsort(theirs[record.key])]
        if (in_their_order - np.minimum.accumulate(in_their_order)).max() > tolerance:
            different.append(record.key)
    if not compared:
        raise InputError("the ranks file has none of this run's rounds")
    return Comparison(compared, missing, different)
