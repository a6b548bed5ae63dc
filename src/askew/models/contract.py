"""The one-method contract, and the checks on what a model returns."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from askew.dialog import Query
from askew.errors import InputError, ModelError, describe
from askew.metrics import Scores

ModelFunction = Callable[[list[Query]], Any]


@dataclass(frozen=True)
class Model:
    """A function from queries to one row of scores each, and what a run needs to know about it."""

    name: str
    function: ModelFunction
    batch_size: int = 32
    settings: Mapping[str, Any] = field(default_factory=dict)  # a run does not resume if one of these differs
    details: Mapping[str, Any] = field(default_factory=dict)  # recorded, but free to change
    tolerance: float = 1e-3  # how far rounding may move a score between devices and batches
    needs_photo: bool = False
    vocabulary: Container[str] | None = None
    load_seconds: float = 0


class Caller:
    """Calls a model, counts the queries that it was given, and refuses replies that cannot be used."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.calls = 0

    def scores(self, queries: Sequence[Query]) -> list[Scores]:
        return [_scores(row, len(query.options)) for row, query in zip(self._call(queries), queries, strict=True)]

    def _call(self, queries: Sequence[Query]) -> list[Any]:
        self.calls += len(queries)
        try:
            replies = self.model.function(list(queries))
            if replies is None or isinstance(replies, str | Mapping):
                raise ModelError(f"the model returned {type(replies).__name__}, not a list with an entry a query")
            replies = list(replies)
        except (InputError, ModelError):
            raise
        except Exception as error:  # a user's code may raise anything
            raise ModelError(f"the model raised {describe(error)}") from error
        if len(replies) != len(queries):
            raise ModelError(f"the model returned {len(replies)} rows for {len(queries)} queries")
        return replies


def _scores(row: Any, count: int) -> Scores:
    try:
        # tolist() takes tensors of any precision, on any device, with or without gradients.
        scores = np.array(row.tolist() if hasattr(row, "tolist") else [float(x) for x in row], dtype=np.float64)
    except (TypeError, ValueError, RuntimeError):
        raise ModelError(f"the model returned {row!r:.60}, which is not a row of numbers") from None
    if scores.ndim != 1:
        raise ModelError(f"the model returned an array of shape {scores.shape} for one query, not a row of {count}")
    if len(scores) != count:
        raise ModelError(f"the model returned {len(scores)} scores for {count} options")
    if not np.isfinite(scores).all():
        raise ModelError(f"the model returned {'NaN' if np.isnan(scores).any() else 'an infinite score'}")
    return scores
