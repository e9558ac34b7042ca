"""The error that commands print as a message instead of a traceback."""


class InputError(ValueError):
    """Something the user can fix. The message names the cause."""
