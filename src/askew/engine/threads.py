"""Keeping a server busy: several tasks wait on it at once, each in a thread."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, cast

from askew.core.errors import Stopped
from askew.core.records import Record
from askew.engine.asking import Asker, Task
from askew.engine.evaluation import Evaluation
from askew.grading.judges import Judge
from askew.models.contract import Caller

AHEAD = 4  # tasks started for each connection, so that one slow task does not leave the others idle


class _OneAtATime:
    """A judge has a cache and a network, which only one thread may use at once."""

    def __init__(self, judge: Judge) -> None:
        self._judge, self._lock = judge, threading.Lock()

    def __getattr__(self, name: str) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            with self._lock:
                return getattr(self._judge, name)(*arguments)

        return call


def records_in_threads(method: Evaluation, asker: Asker, tasks: Iterable[Task]) -> Iterator[Record]:
    """In the order of the tasks. The server's client keeps to its limit of requests in flight."""
    model, judge = asker.caller.model, cast(Judge, _OneAtATime(asker.judge))
    assert model.remote

    def work(task: Task, records: list[Record]) -> None:
        for record in method.records(Asker(Caller(model), asker.setup, judge), task):
            records.append(record)

    def oldest() -> Iterator[Record]:
        future, records = started.popleft()
        future.exception()  # waits
        yield from records  # those before a stop are kept
        future.result()

    started: deque[tuple[Future[None], list[Record]]] = deque()
    # One more than the connections, so that these stay full while a thread grades.
    threads = ThreadPoolExecutor(model.remote.concurrency + 1)
    try:
        for task in tasks:
            records: list[Record] = []
            started.append((threads.submit(work, task, records), records))
            if len(started) > AHEAD * model.remote.concurrency:
                yield from oldest()
        while started:
            yield from oldest()
    except Stopped:
        threads.shutdown(cancel_futures=True)  # replies on their way are paid for, so they are awaited and kept
        raise
    except BaseException:
        for remote in filter(None, (model.remote, asker.judge.remote)):
            remote.cancel()
        raise
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
