"""Waiting for a coroutine from ordinary code, even where an event loop is running already, as in a notebook."""

import asyncio
import os
import threading
from collections.abc import Awaitable
from contextlib import suppress
from functools import cache
from typing import TypeVar

Result = TypeVar("Result")
_starting = threading.Lock()


def wait_for(awaitable: Awaitable[Result], loop_name: str = "model") -> Result:
    """Each name has one loop for good, since a client that was used in one loop fails in the next."""

    async def awaited() -> Result:
        return await awaitable

    future = asyncio.run_coroutine_threadsafe(awaited(), event_loop(loop_name))
    try:
        done = threading.Event()
        future.add_done_callback(lambda _: done.set())
        while not done.wait(0.2):  # on Windows, Ctrl-C does not end a wait without a limit
            pass
        return future.result()
    finally:
        future.cancel()


def event_loop(name: str) -> asyncio.AbstractEventLoop:
    with _starting:
        return _started(name, os.getpid())  # a forked process has none of its parent's threads


@cache
def _started(name: str, process: int) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()

    def run() -> None:
        while True:
            # These two break out of the loop, besides ending the task that raised them.
            with suppress(SystemExit, KeyboardInterrupt):
                loop.run_forever()

    threading.Thread(target=run, name=f"askew-{name}", daemon=True).start()
    return loop
