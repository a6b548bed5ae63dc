"""Before stored records are reused: is the model behind the name still the one that made them?"""

import logging
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np

from askew.core.dialog import Query, Round
from askew.core.errors import InputError, ModelError
from askew.core.records import Record
from askew.engine.asking import Asker, Reply
from askew.engine.checks import NOISY, ROUNDS, reply_to, same_reply
from askew.engine.evaluation import Evaluation
from askew.runs.folder import Run
from askew.storage.cache import file_digest

log = logging.getLogger("askew")
# Rounds whose rewordings are asked again. Weights from a folder or the hub have a fingerprint, so they need fewer.
SAMPLE, SAMPLE_IF_FINGERPRINTED = 12, 1
MOST_A_ROUND = 32
NOISY_SHARE = 0.25  # of a noisy model's stored answers that may differ by chance


def own_modules() -> dict[str, str]:
    """The digest of each imported Python file that is not part of Python, an installed package or askew."""
    installed = (*(sysconfig.get_path(name) for name in ("stdlib", "purelib")), str(Path(__file__).parents[1]))
    files = (getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values()))
    own = (
        file for file in files if isinstance(file, str) and not file.startswith(installed) and "-packages" not in file
    )
    return {file: file_digest(Path(file)) for file in own if Path(file).is_absolute() and Path(file).is_file()}


def require_same_model(run: Run, rounds: Sequence[Round], method: Evaluation, asker: Asker) -> None:
    """Stored texts are asked again: a few, or all of them if the user's code has changed. A server is spared."""
    if asker.caller.model.remote:
        return
    edited = any(Path(file).is_file() and file_digest(Path(file)) != was for file, was in run.about.modules.items())
    if edited:
        log.warning("Your code has changed since this run began, so its stored replies are checked against the model.")
    by_key = {round_.key: round_ for round_ in rounds}

    def done() -> Iterator[Record]:
        return (record for record in run.record_lines() if record.outcome != "error")

    seen = [(r.key, bool(r.right_before and (r.variants or r.edits or r.tried)), _noisy(r)) for r in done()]
    noisy = NOISY in run.about.warnings or any(noise for *_, noise in seen)
    reworded = [key for key, usable, _ in seen if usable]
    count = len(reworded) if edited else 0
    if not edited and len(seen) == len(rounds):  # a finished run would otherwise pass a gate on trust
        count = SAMPLE_IF_FINGERPRINTED if asker.caller.model.deterministic else SAMPLE
    chosen = set(Random(0).sample(reworded, min(count, len(reworded))))

    changed, asked = [], 0
    for record in islice(done(), None if edited else ROUNDS):
        asked += 1
        changed += [by_key[record.key]] * _first_reply_changed(asker, by_key[record.key], record)
        if changed and not noisy:
            break
    for record in (record for record in done() if record.key in chosen and (noisy or not changed)):
        answered = method.answered(asker, by_key[record.key], record)[: None if edited else MOST_A_ROUND]
        asked += len(answered)
        changed += [by_key[record.key]] * len(_differing(asker, _differing(asker, answered)))
    if len(changed) > (max(ROUNDS, NOISY_SHARE * asked) if noisy else 0):
        raise InputError(
            f"{run.path} holds another run: the model has changed, as it now gives {changed[0]} another reply. "
            "Choose another --out"
        )


def _noisy(record: Record) -> bool:
    return bool(record.control and record.control.differed) or any(v.doubt == "noise" for v in record.variants)


def _first_reply_changed(asker: Asker, round_: Round, record: Record) -> bool:
    now = reply_to(asker, round_)
    if now is None or same_reply(now, record.scores_before or record.answer_before or "", asker):
        return False
    again = reply_to(asker, round_)
    return again is not None and same_reply(again, now, asker)  # otherwise it is noise


def _differing(asker: Asker, answered: list[tuple[Query, str]]) -> list[tuple[Query, str]]:
    found, size = [], asker.caller.model.batch_size
    for start in range(0, len(answered), size):
        batch = answered[start : start + size]
        try:
            replies = asker.replies([query for query, _ in batch])
        except ModelError as error:
            raise InputError(
                f"a rewording that the model answered before now fails ({error}). Choose another --out"
            ) from error
        found += [pair for pair, reply in zip(batch, replies, strict=True) if not _gives(reply, *pair, asker)]
    return found


def _gives(reply: Reply, query: Query, answer: str, asker: Asker) -> bool:
    if isinstance(reply, str):
        return reply == answer
    own = reply[np.array(query.options) == answer].max()
    return bool(own >= reply.max() - asker.caller.model.tolerance)
