"""How a command that can resume ends when it is told to."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click


@contextmanager
def resumable() -> Iterator[None]:
    """End promptly and cleanly on Ctrl-C, and on the SIGTERM of `ray job stop`."""
    received: list[int] = []

    def stop(number: int, _frame: object) -> None:
        received.append(number)
        click.echo("\nStopping. Run the same command again to resume.", err=True)
        sys.exit(128 + number)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    try:
        yield
    finally:
        if received:  # Ray turns an exit during one of its waits into status 1
            sys.exit(128 + received[0])
