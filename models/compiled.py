"""The two ways in which a function is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Every fast-math freedom except assuming that there are no infinities: a log count of nothing is -inf.
_OPTIONS = {
    "cache": True,
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "arcp", "nsz", "afn"},
}


def kernel(function: Function) -> Function:
    """Compile a function that allocates nothing and returns no array.

    It runs without reference counting, so passing a NamedTuple of arrays costs no atomic operations.
    """
    return cast(Function, numba.njit(_nrt=False, **_OPTIONS)(function))


def allocating_kernel(function: Function) -> Function:
    """Compile a function that makes or returns arrays."""
    return cast(Function, numba.njit(_nrt=True, **_OPTIONS)(function))
