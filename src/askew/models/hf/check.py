"""Does a quicker path give what the plain one gives? Asked of each model as it runs, on the user's own round."""

from collections.abc import Callable
from dataclasses import replace

from askew.core.dialog import Query
from askew.models.hf.network import Passes

TOKENS = 4  # of a written answer


def comparison(plain: Passes, query: Query, most: int) -> Callable[[Passes], float]:
    """A function that measures how far a path's log-probabilities are from the plain ones."""
    by_length = sorted(query.options, key=lambda option: (len(option), option))
    query = replace(query, options=tuple(dict.fromkeys(by_length[:1] + by_length[-1:])))
    # Another wording comes first, so that a path which lets one branch see another is caught.
    batch = [replace(query, question="A"), query]

    if query.options:
        [rows] = plain.score([query])
        return lambda path: _largest([sum(a) - sum(b) for a, b in zip(path.score(batch)[1], rows, strict=True)])

    [expected] = plain.write([query], min(most, TOKENS))

    def gap(path: Passes) -> float:
        found, gaps = path.write(batch, min(most, TOKENS))[1], []
        for ours, theirs, a, b in zip(
            found.tokens, expected.tokens, found.log_probabilities, expected.log_probabilities, strict=False
        ):
            gaps.append(a - b)
            if ours != theirs:  # at a tie both tokens are as likely, and what follows cannot be compared
                break
        return _largest(gaps)

    return gap


def _largest(gaps: list[float]) -> float:
    return max(abs(gap) if gap == gap else float("inf") for gap in gaps)
