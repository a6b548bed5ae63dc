"""Checks on a model before it is trusted with a run."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from askew.dialog import Round, Withheld
from askew.errors import InputError, ModelError
from askew.metrics import Scores
from askew.models.contract import Caller
from askew.runs.folder import Run

ROUNDS = 3


def _scores(caller: Caller, round_: Round, without: Sequence[Withheld]) -> Scores | None:
    try:
        return caller.scores([round_.query(without)])[0]
    except ModelError:
        return None  # the run reports it with its round


def _same(a: Scores, b: Sequence[float] | Scores, caller: Caller) -> bool:
    return bool(np.allclose(a, b, rtol=1e-4, atol=caller.model.tolerance))


def oddities(caller: Caller, rounds: Sequence[Round], without: Sequence[Withheld]) -> dict[str, str]:
    """Warnings, by name, about a model whose scores would make the figures mislead."""
    scored = [(r, row) for r in rounds[:ROUNDS] if (row := _scores(caller, r, without)) is not None and len(row) > 1]
    if not scored:
        return {}
    found = {}
    if all(np.ptp(row) == 0 for _, row in scored):
        found["constant"] = "The model's scores are constant. A tie counts against the true answer, so R@1 will be 0."
    if all(row.min() >= 0 and abs(row.sum() - 1) < 1e-3 for _, row in scored):
        found["probabilities"] = (
            "The model seems to return probabilities. askew applies a softmax itself, so return logits or "
            "log-probabilities: the ranks are right either way, but word order and perplexity are not."
        )
    again = _scores(caller, scored[0][0], without)
    if again is not None and not _same(again, scored[0][1], caller):
        found["not deterministic"] = (
            "The model is not deterministic: it scored one query differently twice, so a flip may be noise. "
            "Is dropout still on?"
        )
    return found


def require_same_scores(run: Run, caller: Caller, rounds: Sequence[Round], without: Sequence[Withheld]) -> None:
    """Catch new weights behind an old name."""
    if "not deterministic" in run.info["warnings"]:
        return
    earlier = {r.key: r.scores_before for r in islice((r for r in run.record_lines() if r.scores_before), ROUNDS)}
    for round_ in rounds:
        if before := earlier.get(round_.key):
            now = _scores(caller, round_, without)
            if now is not None and not _same(now, before, caller):
                raise InputError(
                    f"{run.path} holds another run: the model has changed, as it now gives {round_} other scores. "
                    "Choose another --out"
                )
