"""Showing how far a command has come."""

import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any

import click


def progress_bar(
    results: Iterable[Any], count: int, title: str
) -> AbstractContextManager[Iterable[Any]]:
    """A bar on a terminal, and only its title in a log."""
    return click.progressbar(results, count, f"{title:<14}", show_pos=True, file=sys.stderr)
