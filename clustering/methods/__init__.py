"""The methods that build a merge tree, by name."""

import sys
from functools import cache
from importlib import import_module
from pathlib import Path

from clustering.errors import InputError
from clustering.methods.method import Method

BUILT_IN = ("average", "dbscan")


@cache
def find_method(name: str) -> Method:
    """A built-in method, or `module:name` for a user's own, which may be in the current folder."""
    if name in BUILT_IN:
        return import_module(f"{__name__}.{name}").METHOD
    module, _, attribute = name.partition(":")
    if not attribute:
        raise InputError(f"no method {name!r}: choose {', '.join(BUILT_IN)} or module:name")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        method = getattr(import_module(module), attribute)
    except Exception as error:  # the user's module may raise anything
        raise InputError(f"cannot load the method {name}: {error!r}") from None
    if not isinstance(method, Method):
        raise InputError(f"{name} is not a clustering.Method")
    return method
