"""Turning errors that the user can fix into a message and a non-zero exit."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from clustering.errors import InputError


@contextmanager
def plain_errors() -> Iterator[None]:
    """Decorate a command with `@plain_errors()`."""
    try:
        yield
    except InputError as error:
        raise click.ClickException(str(error)) from None
    except BrokenPipeError:
        raise  # click ends quietly
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        raise click.ClickException(message) from None
