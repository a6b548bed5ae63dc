"""Does a quicker path give what the plain one gives? Asked of each model as it runs, on the user's own round."""

from dataclasses import replace
from math import inf, isnan

from askew.core.dialog import Query
from askew.models.chat import shared_length
from askew.models.hf.network import Passes, Written

TOKENS = 4  # of a written answer


def sample(path: Passes, query: Query, most: int, *, alone: bool = False) -> list[Written]:
    """The shortest and the longest option or, if there are none, the start of the written answer."""
    by_length = sorted(query.options, key=lambda option: (len(option), option))
    query = replace(query, options=tuple(dict.fromkeys(by_length[:1] + by_length[-1:])))
    # Another wording goes with it, so that a path which lets one branch see another is caught.
    batch = [query] if alone else [replace(query, question="A"), query]
    if query.options:
        return [Written([], [sum(row)]) for row in path.score(batch)[-1]]
    return path.write(batch, min(most, TOKENS))[-1:]


def largest_gap(ours: list[Written], plain: list[Written]) -> float:
    """Between two samples' log-probabilities."""
    gaps: list[float] = []
    for a, b in zip(ours, plain, strict=True):
        # Where two answers part at a tie, both tokens are as likely, and what follows cannot be compared.
        compared = shared_length(a.tokens, b.tokens) + 1
        gaps += [x - y for x, y in zip(a.log_probabilities[:compared], b.log_probabilities, strict=False)]
    return max(inf if isnan(gap) else abs(gap) for gap in gaps)
