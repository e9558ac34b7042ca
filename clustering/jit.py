"""How every kernel is compiled: once, with the result kept on disk."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function, **options: Any) -> Function:
    """numba keeps it beside the source or, in a read-only install, in the user's cache folder."""
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # neither can be written to
        return cast(Function, numba.njit(**options)(function))


def inner_kernel(function: Function) -> Function:
    """A kernel that makes no arrays. It counts no references, which can triple a short call."""
    return kernel(function, _nrt=False)
