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

    The keywords are the command's options, such as `eps_trials=50`. `method` may be a `Method`,
    and `score` a function at the top level of a module. If Ray is already initialised, that
    cluster does the work, and stays up.
    """
    from search.running import run_search
    from search.settings import read_settings

    settings["method"] = _names_of(settings.get("method") or [])
    if callable(score := settings.get("score")):
        settings["score"] = f"{score.__module__}:{score.__name__}"
    return run_search(read_settings(None, {"data": data, **settings}))


def _names_of(methods: Any) -> list[str]:
    from clustering.errors import InputError
    from clustering.methods import load_method

    named: dict[str, Any] = {}
    for method in methods if isinstance(methods, list | tuple) else [methods]:
        name = load_method(method)
        if named.setdefault(name, method) != method:
            raise InputError(f"two methods are called {name}; give each a variable in its module")
    return list(named)
