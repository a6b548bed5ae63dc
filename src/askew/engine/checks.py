"""Checks on a model before it is trusted with a run. A server is spared them, as each would cost requests."""

from collections.abc import Iterable, Sequence

import numpy as np

from askew.core.dialog import Round
from askew.core.errors import ModelError
from askew.core.records import Record
from askew.engine.asking import Asker, Reply

ROUNDS = 3
NOISY, DEAF = "not deterministic", "ignores input"
FEWEST_TEXTS = 5  # that got the same reply, before a model is said to ignore its input


def reply_to(asker: Asker, round_: Round) -> Reply | None:
    try:
        return None if asker.caller.model.remote else asker.replies([asker.query(round_)])[0]
    except ModelError:
        return None  # the run reports it with its round


def same_reply(now: Reply, before: Reply | list[float], asker: Asker) -> bool:
    if isinstance(now, str) or isinstance(before, str):
        return now == before
    return bool(np.allclose(now, before, rtol=1e-4, atol=asker.caller.model.tolerance))


def oddities(asker: Asker, rounds: Sequence[Round]) -> dict[str, str]:
    """Warnings, by name, about a model whose replies would make the figures mislead."""
    replies = [(round_, reply) for round_ in rounds[:ROUNDS] if (reply := reply_to(asker, round_)) is not None]
    rows = [reply for _, reply in replies if not isinstance(reply, str) and len(reply) > 1]
    found = {}
    if rows and all(np.ptp(row) == 0 for row in rows):
        found["constant"] = "The model's scores are constant. A tie counts against the true answer, so R@1 will be 0."
    if rows and all(row.min() >= 0 and abs(row.sum() - 1) < 1e-3 for row in rows):
        found["probabilities"] = (
            "The model seems to return probabilities. askew applies a softmax itself, so return logits or "
            "log-probabilities: the ranks are right either way, but word order and perplexity are not."
        )
    again = reply_to(asker, replies[0][0]) if replies else None
    if again is not None and not same_reply(again, replies[0][1], asker):
        found[NOISY] = (
            "The model is not deterministic: it gave one query two different replies, so a flip may be noise. "
            "Is dropout or sampling still on?"
        )
    return found


def ignoring_input(records: Iterable[Record]) -> dict[str, str]:
    """A warning for a model that gave every text the same reply, and so cannot flip."""
    first: list[float] | str | None = None
    texts = 0
    for record in (record for record in records if record.outcome != "error"):
        reply = record.scores_before or record.answer_before or ""
        first = reply if first is None else first
        shared = min(len(first), len(reply)) if isinstance(reply, list) else None  # rounds may differ in their options
        if record.responsive or reply[:shared] != first[:shared]:
            return {}
        texts += record.queries.total
    if texts < FEWEST_TEXTS:
        return {}
    return {DEAF: f"The model ignores its input, it seems: all {texts:,} texts got the same reply, so none could flip."}
