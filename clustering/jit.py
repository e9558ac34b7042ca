"""How every kernel is compiled: once, with the result kept on disk."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    return cast(Function, numba.njit(**_OPTIONS)(function))


def inner_kernel(function: Function) -> Function:
    """A kernel that makes no arrays. It counts no references, which can triple a short call."""
    options: dict[str, Any] = _OPTIONS | {"_nrt": False}
    return cast(Function, numba.njit(**options)(function))
