"""The two ways in which a function is compiled, and a cache of the result that cannot go stale."""

import hashlib
import inspect
import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

Record = Any
"""An element of a structured array. Kernels get it as one pointer, and its fields as attributes."""

integer = cast(Callable[[Any], int], np.int64)
"""Widens any number to a kernel's `int`. numba would compile a callee once for each width."""

# Every fast-math freedom except assuming that there are no infinities: a log count of nothing is -inf.
_OPTIONS = {
    "cache": True,
    "_nrt": False,
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "fastmath": {"reassoc", "contract", "arcp", "nsz", "afn"},
}
_ROOT = Path(__file__).parent.parent
_IMPORT = re.compile(r"^from (models[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile a function that allocates nothing and returns no array.

    It runs without reference counting, so passing a NamedTuple of arrays costs no atomic operations.
    """
    return _compile(function, forceinline=False)


def inlined_kernel(function: Function) -> Function:
    """A `kernel` whose code becomes part of each caller's.

    A call copies seven words for every array in its arguments, which tells when it is given dozens per event.
    """
    return _compile(function, forceinline=True)


def _compile(function: Function, forceinline: bool) -> Function:
    # Always stated, or a function would inherit it from whichever caller is compiled first.
    dispatcher = numba.njit(forceinline=forceinline, **_OPTIONS)(function)
    # numba only looks at the function's own file, but callees and constants are compiled into it.
    cache_file = dispatcher._cache._cache_file
    cache_file._source_stamp = _digest_with_imports(Path(inspect.getfile(function)))
    cache_file._load_index = partial(_index_or_nothing, cache_file._load_index)
    # numba would compile a callee again for each constant that it is called with.
    resolve = dispatcher.get_call_template
    dispatcher.get_call_template = lambda types, named: resolve(
        tuple(map(numba.types.unliteral, types)), named
    )
    return cast(Function, dispatcher)


def _index_or_nothing(load_index: Callable[[], dict[Any, str]]) -> dict[Any, str]:
    """numba unpickles the arguments' types before it sees that they are stale, and some may be gone."""
    try:
        return load_index()
    except (AttributeError, ImportError):
        return {}


@cache
def _digest_with_imports(source: Path) -> bytes:
    """A digest of a module and of every module of this package that it imports, directly or not."""
    text = source.read_text(encoding="utf-8")
    digest = hashlib.sha256(text.encode())
    for module, names in _IMPORT.findall(text):
        base = _ROOT.joinpath(*module.split("."))
        for path in [base, *(base / name for name in re.findall(r"\w+", names) if base.is_dir())]:
            if path.with_suffix(".py").is_file():
                digest.update(_digest_with_imports(path.with_suffix(".py")))
    return digest.digest()
