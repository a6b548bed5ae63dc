"""The loop that fills a run folder."""

import logging
import platform
import time
from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import version
from typing import Any

from askew.core.dialog import Round
from askew.core.errors import Stopped
from askew.core.records import Record
from askew.engine import checks
from askew.engine.rounds import Worker
from askew.runs.folder import FORMAT, Run
from askew.runs.writer import append_record
from askew.storage.cache import file_digest
from askew.storage.files import mend_last_line, write_json

log = logging.getLogger("askew")
Progress = Callable[[int, int], None]  # rounds done, and in all
Work = Callable[[Sequence[Round]], Iterable[Record]]
ERRORS_SHOWN = 5


def describe_run(rounds: Sequence[Round], data: dict[str, str | None], worker: Worker) -> dict[str, Any]:
    """The content of run.json."""
    model, attack = worker.caller.model, worker.settings
    setup = worker.setup.model_dump(mode="json") | {
        "judge": None if worker.setup.answers == "ranked" else worker.judge.name
    }
    chosen = attack.model_dump(mode="json") if attack else {}
    # A file counts by its content, so that it may move.
    paths = {name: path for name, path in (attack or ()) if name in ("synonyms", "rejected")}
    return {
        "format": FORMAT,
        "command": "attack" if attack else "eval",
        "model": {"name": model.name, "batch_size": model.batch_size, **model.details},
        "rounds": len(rounds),
        "settings": setup | {k: v for k, v in chosen.items() if k not in paths},
        "files": {name: chosen[name] for name in paths},
        "fingerprints": {
            "data": data,
            "model": {**model.settings, **(model.remote.settings if model.remote else {})},
            **{name: path and file_digest(path) for name, path in paths.items()},
        },
        "versions": {
            "python": platform.python_version(),
            **{name: version(name) for name in ("askew", "torch", "transformers", "sentence-transformers")},
        },
        "warnings": {},
        "notes": [],
        "stopped": None,
        "seconds": {"load": 0.0, "run": 0.0},
        "check_calls": 0,
    }


def fill(
    run: Run, rounds: Sequence[Round], worker: Worker, work: Work, load_seconds: float, progress: Progress | None
) -> None:
    """Do each round that has no record yet, or only an error. `worker` is the driver's own, for the checks."""
    started, caller, info = time.perf_counter(), worker.caller, run.info
    done = {record.key for record in run.record_lines() if record.outcome != "error"}
    checks.require_same_model(run, worker, rounds)
    if not done:
        info["warnings"] = checks.oddities(worker, rounds)
    for warning in info["warnings"].values():
        log.warning(warning)
    info["stopped"] = None
    info["check_calls"] += caller.calls
    info["seconds"]["load"] += load_seconds
    info["model"] |= caller.model.details
    write_json(run.path / "run.json", info)
    mend_last_line(run.path / "records.jsonl")

    report = progress or (lambda *_: None)
    finished, errors = len(done), 0
    report(finished, len(rounds))
    try:
        for record in work([round_ for round_ in rounds if round_.key not in done]):
            append_record(run, record)
            finished, errors = finished + 1, errors + (record.error is not None)
            if record.error and errors <= ERRORS_SHOWN:
                log.warning("dialog %s, round %d: %s", *record.key, record.error)
            report(finished, len(rounds))
    except Stopped as stop:
        info["stopped"] = {"reason": str(stop), "by_user": stop.by_user}
    finally:
        info["seconds"]["run"] += time.perf_counter() - started
        info["model"] |= caller.model.details
        write_json(run.path / "run.json", info)
