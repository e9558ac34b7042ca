"""How every kernel is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile once and keep the result on disk. Release the GIL, so that heartbeats go on."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
