"""Models that read nothing, to compare others with: `askew.baselines:chance` and `askew.baselines:Frequency`."""

import math
import zlib
from collections import Counter
from collections.abc import Sequence
from random import Random

from askew.core.dialog import Query
from askew.data.loading import load


def chance(queries: Sequence[Query]) -> list[list[float]]:
    """An arbitrary order, fixed by the options alone."""
    lists = ((zlib.crc32("\n".join(sorted(query.options)).encode()), query.options) for query in queries)
    return [[Random(f"{seed}/{option}").random() for option in options] for seed, options in lists]


class Frequency:
    """Ranks options by how often each is the true answer in a training file."""

    def __init__(self, data: str) -> None:
        self._counts = Counter(turn.answer for dialog in load(data) for turn in dialog.turns)

    def __call__(self, queries: Sequence[Query]) -> list[list[float]]:
        return [[math.log1p(self._counts[option]) for option in query.options] for query in queries]
