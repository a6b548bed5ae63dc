"""Checks on a model before it is trusted with a run. A server is spared them, as each would cost requests."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from askew.core.dialog import Round
from askew.core.errors import InputError, ModelError
from askew.engine.asking import Asker, Reply
from askew.runs.folder import Run

ROUNDS = 3
NOISY = "not deterministic"


def _reply(asker: Asker, round_: Round) -> Reply | None:
    try:
        return None if asker.caller.model.remote else asker.replies([asker.query(round_)])[0]
    except ModelError:
        return None  # the run reports it with its round


def _same(now: Reply, before: Reply | list[float], asker: Asker) -> bool:
    if isinstance(now, str) or isinstance(before, str):
        return now == before
    return bool(np.allclose(now, before, rtol=1e-4, atol=asker.caller.model.tolerance))


def oddities(asker: Asker, rounds: Sequence[Round]) -> dict[str, str]:
    """Warnings, by name, about a model whose replies would make the figures mislead."""
    replies = [(round_, reply) for round_ in rounds[:ROUNDS] if (reply := _reply(asker, round_)) is not None]
    rows = [reply for _, reply in replies if not isinstance(reply, str) and len(reply) > 1]
    found = {}
    if rows and all(np.ptp(row) == 0 for row in rows):
        found["constant"] = "The model's scores are constant. A tie counts against the true answer, so R@1 will be 0."
    if rows and all(row.min() >= 0 and abs(row.sum() - 1) < 1e-3 for row in rows):
        found["probabilities"] = (
            "The model seems to return probabilities. askew applies a softmax itself, so return logits or "
            "log-probabilities: the ranks are right either way, but word order and perplexity are not."
        )
    again = _reply(asker, replies[0][0]) if replies else None
    if again is not None and not _same(again, replies[0][1], asker):
        found[NOISY] = (
            "The model is not deterministic: it gave one query two different replies, so a flip may be noise. "
            "Is dropout or sampling still on?"
        )
    return found


def require_same_model(run: Run, asker: Asker, rounds: Sequence[Round]) -> None:
    """Catch new weights behind an old name."""
    if NOISY in run.about.warnings:
        return
    done = islice((record for record in run.record_lines() if record.outcome != "error"), ROUNDS)
    earlier = {record.key: record.scores_before or record.answer_before or "" for record in done}
    for round_ in (round_ for round_ in rounds if round_.key in earlier):
        now = _reply(asker, round_)
        if now is None or _same(now, earlier[round_.key], asker):
            continue
        again = _reply(asker, round_)
        if again is not None and _same(again, now, asker):  # otherwise it is noise
            raise InputError(
                f"{run.path} holds another run: the model has changed, as it now gives {round_} another reply. "
                "Choose another --out"
            )
