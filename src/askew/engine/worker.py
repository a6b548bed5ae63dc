"""What a worker process does: it loads its model once, and turns dialogs into records."""

import os
import pickle
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle

from askew.core.errors import InputError, describe
from askew.core.records import Record
from askew.core.settings import AttackSettings, Setup
from askew.engine.rounds import Task, Worker, assemble
from askew.grading.judges import Agree, load_judge
from askew.models.contract import Model


@dataclass(frozen=True)
class Blueprint:
    folder: Path  # the driver's own, which relative paths start from
    model: bytes  # a pickled function that loads it
    judge: bytes
    model_settings: dict[str, Any]
    setup: Setup
    attack: AttackSettings | None


def draw_blueprint(model: Model, judge: Model | Agree | str | None, worker: Worker) -> Blueprint:
    """A model that was loaded by name is loaded again by each worker. Any other is sent to them."""

    def loader(given: Any) -> Callable[[], Any]:
        return given.reload if isinstance(given, Model) and given.reload else lambda: given

    try:
        loaders = cloudpickle.dumps(loader(model)), cloudpickle.dumps(loader(judge))
    except Exception as error:  # an object may refuse to be pickled in any way
        raise InputError(
            f"{model.name} cannot be sent to workers ({describe(error)}); give it as file.py:name"
        ) from error
    return Blueprint(Path.cwd(), *loaders, dict(model.settings), worker.setup, worker.settings)


class _Station:
    worker: Worker
    loaded: tuple[bytes, Model] | None = None  # kept between the runs of a study


def prepare(blueprint: Blueprint) -> None:
    with suppress(OSError):  # a node without it can still be given absolute paths
        os.chdir(blueprint.folder)
    if _Station.loaded is None or _Station.loaded[0] != blueprint.model:
        _Station.loaded = None
        _Station.loaded = blueprint.model, pickle.loads(blueprint.model)()
    model = _Station.loaded[1]
    if dict(model.settings) != blueprint.model_settings:
        raise InputError(f"a worker found another {model.name} than the driver did; all nodes need the same files")
    _Station.worker = assemble(model, blueprint.setup, load_judge(pickle.loads(blueprint.judge)()), blueprint.attack)


def work(task: Task) -> list[Record]:
    return list(_Station.worker.records(task))


def end_with(parent: int) -> None:
    """A driver that is killed cannot stop its workers, so they watch for it. Ctrl-C is the driver's to handle."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
