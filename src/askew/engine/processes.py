"""Worker processes, on this machine or on a Ray cluster."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from typing import Any, Protocol

from askew.core.errors import InputError, describe

log = logging.getLogger("askew")
PATIENCE = 10  # seconds until a worker that has not started on a cluster is mentioned


class Process(Protocol):
    def call(self, function: Callable[[Any], Any], argument: Any) -> "Future[Any]": ...

    def died_of(self, error: BaseException) -> bool:
        """Whether a call's error means that the process is gone. The next call after `stop` starts another."""

    def stop(self) -> None: ...


def _threads(count: int) -> dict[str, str]:
    return dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"), str(max(1, count)))


def _end_with(driver_id: int) -> None:
    """A driver that is killed cannot stop its workers, so they watch for it. Ctrl-C is the driver's to handle."""
    import psutil  # os.getppid would not do: on Windows it goes on naming a parent that has died

    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            driver = psutil.Process(driver_id)
            while driver.is_running() and driver.status() != psutil.STATUS_ZOMBIE:
                time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _start_worker(driver_id: int) -> None:
    from tqdm import tqdm

    # Loading a network draws a bar, whose default lock is a semaphore that a killed worker would leak.
    tqdm.set_lock(threading.RLock())
    _end_with(driver_id)


class _Local:
    def __init__(self, environment: dict[str, str]) -> None:
        # Where psutil is installed, loky takes a worker that grows for leaking, and swaps it for one with no model.
        self._environment = environment | {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"}
        self._executor: Any = None

    def call(self, function: Callable[[Any], Any], argument: Any) -> "Future[Any]":
        from loky import ProcessPoolExecutor  # unlike the standard one, it does not run the user's script again

        self._executor = self._executor or ProcessPoolExecutor(
            1, initializer=_start_worker, initargs=(os.getpid(),), env=self._environment
        )
        future: Future[Any] = Future()
        try:
            future = self._executor.submit(function, argument)
        except BrokenExecutor as error:  # it died between two calls
            future.set_exception(error)
        return future

    def died_of(self, error: BaseException) -> bool:
        return isinstance(error, BrokenExecutor)

    def stop(self) -> None:
        if self._executor:
            self._executor.shutdown(kill_workers=True)
        self._executor = None


def local_processes(count: int, device: str) -> list[Process]:
    """They share the cores and, unless a device is named, take the GPUs in turn."""
    from loky import cpu_count

    gpus: list[str] = []
    if device in ("auto", "cuda"):
        import torch

        visible = os.environ.get("CUDA_VISIBLE_DEVICES")
        gpus = [visible.split(",")[n] if visible else str(n) for n in range(torch.cuda.device_count())]
    threads = _threads(cpu_count() // count)
    return [_Local(threads | ({"CUDA_VISIBLE_DEVICES": gpus[n % len(gpus)]} if gpus else {})) for n in range(count)]


class _Actor:
    def call(self, function: Callable[[Any], Any], argument: Any) -> Any:
        try:
            return function(argument)
        except InputError as error:
            return error  # Ray would wrap its message in a traceback


class _OnRay:
    def __init__(self, options: dict[str, Any]) -> None:
        self._options = options
        self._actor: Any = None

    def call(self, function: Callable[[Any], Any], argument: Any) -> "Future[Any]":
        self._actor = self._actor or self._start()
        future: Future[Any] = self._actor.call.remote(function, argument).future()
        return future

    def _start(self) -> Any:
        """Ray queues a worker for as long as other jobs hold what it needs, and does not say so."""
        import ray

        actor: Any = ray.remote(_Actor).options(**self._options).remote()
        needs = {"CPU": self._options["num_cpus"], "GPU": self._options["num_gpus"]}
        notice = threading.Timer(PATIENCE, _say_what_is_awaited, [needs])
        notice.daemon = True
        notice.start()
        actor.call.remote(bool, None).future().add_done_callback(lambda _: notice.cancel())
        return actor

    def died_of(self, error: BaseException) -> bool:
        from ray.exceptions import RayError, RayTaskError

        return isinstance(error, RayError) and not isinstance(error, RayTaskError)

    def stop(self) -> None:
        import ray

        if self._actor:
            ray.kill(self._actor)
        self._actor = None


def _say_what_is_awaited(needs: dict[str, int]) -> None:
    import ray

    free = ray.available_resources()
    log.warning(
        "A worker is waiting for the Ray cluster: it needs %s on one node, and the whole cluster has %s free. "
        "`ray status` shows what is in use; Ctrl-C stops, and the same command resumes.",
        " and ".join(f"{count} {kind}" for kind, count in needs.items() if count),
        " and ".join(f"{free.get(kind, 0):g} {kind}" for kind, count in needs.items() if count),
    )


def ray_processes(address: str, count: int | None, device: str) -> list[Process]:
    """By default one for each GPU or, if there is none, for each node."""
    try:
        import ray
    except ImportError as error:
        raise InputError("--ray needs an extra: pip install '.[ray]' in a clone, or pip install ray") from error
    try:
        if not ray.is_initialized():
            ray.init(address, logging_level=logging.ERROR)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"--ray {address}: no cluster answers there ({describe(error)})") from error
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
    gpus = 0 if device == "cpu" else int(sum(node.get("GPU", 0) for node in nodes))
    nodes = [node for node in nodes if node.get("GPU") or not gpus]
    count = count or gpus or len(nodes)
    most = gpus or int(sum(node["CPU"] for node in nodes))
    if not 0 < count <= most:
        raise InputError(f"the cluster has {most} {'GPUs' if gpus else 'CPUs'}, too few for {count or 'any'} workers")
    cores = max(1, int(min(node["CPU"] for node in nodes)) // -(-count // len(nodes)))
    # Ray sets a worker's threads by its share of the cores, and shows it only its own GPU.
    return [
        _OnRay({"num_cpus": cores, "num_gpus": min(gpus, 1), "scheduling_strategy": "SPREAD"}) for _ in range(count)
    ]
