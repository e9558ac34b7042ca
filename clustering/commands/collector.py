"""Keeping Python's garbage collector from slowing a short command."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

OBJECTS_BETWEEN_COLLECTIONS = 200_000  # Python's own setting is 700


@contextmanager
def rare_collections() -> Iterator[None]:
    """Decorate a command with `@rare_collections()`.

    Loading numba makes some 150,000 objects that stay to the end. The collector would search them
    for garbage many times as they come, and again when Python exits.
    """
    usual = gc.get_threshold()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
        atexit.register(gc.freeze)
