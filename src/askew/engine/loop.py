"""The loop that adds a run's missing records."""

import logging
import time
from collections.abc import Callable, Iterable, Sequence

from askew.core.dialog import Round
from askew.core.errors import Stopped
from askew.core.records import Record
from askew.engine import checks
from askew.engine.asking import Asker
from askew.engine.evaluation import Evaluation
from askew.engine.resuming import own_modules, require_same_model
from askew.runs.folder import Run
from askew.runs.info import ModelInfo, Stop
from askew.runs.writer import append_record, save_info
from askew.storage.files import mend_last_line

log = logging.getLogger("askew")
Progress = Callable[[int, int], None]  # rounds done, and in all
Work = Callable[[Sequence[Round]], Iterable[Record]]
ERRORS_SHOWN = 5


def complete(
    run: Run,
    rounds: Sequence[Round],
    method: Evaluation,
    asker: Asker,
    work: Work,
    load_seconds: float,
    progress: Progress | None,
) -> None:
    """Do each round that has no record yet, or only an error. `asker` is the driver's own, for the checks."""
    started, caller, about = time.perf_counter(), asker.caller, run.about

    def save() -> None:
        about.model = ModelInfo(**about.model.model_dump(exclude_unset=True) | dict(caller.model.details))
        about.modules = {} if caller.model.remote or caller.model.deterministic else about.modules | own_modules()
        save_info(run)

    finished_by_key = {r.key: r.outcome != "error" and not r.needs_queries for r in run.record_lines()}  # the last wins
    done = {key for key, finished in finished_by_key.items() if finished}
    if done:
        require_same_model(run, rounds, method, asker)
        log.warning("Resuming %s: %d of %d rounds are reused, not asked again.", run.path, len(done), len(rounds))
    else:
        about.warnings = checks.oddities(asker, rounds)
    about.warnings.pop(checks.DEAF, None)  # it is decided again from all the records
    for warning in about.warnings.values():
        log.warning(warning)
    about.stopped = None
    about.check_calls += caller.calls
    about.seconds.load += load_seconds
    save()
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
        if "constant" not in about.warnings:
            about.warnings |= checks.ignoring_input(run.record_lines())
    except Stopped as stop:
        about.stopped = Stop(reason=str(stop), by_user=stop.by_user)
    finally:
        about.seconds.run += time.perf_counter() - started
        save()
