"""The search for the best clustering parameters."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from clustering.methods.params import Params

__all__ = ["tune"]


def tune(
    data: str | os.PathLike[str] | Sequence[str | os.PathLike[str]], **settings: Any
) -> "Params":
    """Do what `glyphtune run` does, and return the best parameters.

    The keywords are the command's options, such as `eps_trials=50`. If Ray is already
    initialised, that cluster does the work, and stays up.
    """
    from search.running import run_search
    from search.settings import read_settings

    return run_search(read_settings(None, {"data": data, **settings}))
