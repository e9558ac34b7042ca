"""Sharing numpy's work on a large collection among the cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

FEW = 64  # items, which are done before threads would pay
MOST_THREADS = 4  # more would only wait for the interpreter
ROWS = 2048


def threaded(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`work` done on each item. An item should take a few milliseconds."""
    if len(items) <= FEW:
        return list(map(work, items))
    from threadpoolctl import ThreadpoolController

    # BLAS knows how many threads the user allows. Its own would only get in the way of these.
    blas = ThreadpoolController().select(user_api="blas")
    allowed = min((library["num_threads"] for library in blas.info()), default=MOST_THREADS)
    with blas.limit(limits=1), ThreadPoolExecutor(min(allowed, MOST_THREADS)) as pool:
        return list(pool.map(work, items))


def row_slices(count: int) -> list[slice]:
    """Ranges that cover `count` rows, each small enough that a copy of it costs nothing."""
    return [slice(start, start + ROWS) for start in range(0, count, ROWS)]
