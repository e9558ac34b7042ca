"""Decoding on every core. Threads would not do: on small images, Pillow holds the GIL."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_PROCESSES = 8


@contextmanager
def mapped(
    function: Callable[[Item], Result], items: Sequence[Item], fork: bool
) -> Iterator[Iterator[Result]]:
    """The results in order. With `fork`, the work goes on while the caller does other things.

    Only on Linux: elsewhere a new process must import everything again, which eats the gain.
    """
    if not fork or sys.platform != "linux" or len(items) < 2:
        yield map(function, items)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    count = min(len(os.sched_getaffinity(0)), len(items), MOST_PROCESSES)
    pool = ProcessPoolExecutor(count, get_context("fork"), _start, (function,))
    try:
        yield pool.map(_call, items)
    finally:
        pool.shutdown(cancel_futures=True)


_function: Callable[[Any], Any]  # of a forked process, which inherits it and all that it holds


def _call(item: Any) -> Any:
    return _function(item)


def _start(function: Callable[[Any], Any]) -> None:
    """Leave Ctrl-C to the parent, and end when it does."""
    from multiprocessing import parent_process

    global _function
    _function = function

    def wait() -> None:
        if parent := parent_process():
            parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
