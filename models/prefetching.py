"""Asking for memory some time before a kernel reads it."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from models.compiled import kernel
from models.lanes import WIDTH

CACHE_LINE = 64


@kernel
def prefetch(row: np.ndarray) -> None:
    """A row of float32."""
    for at in range(0, len(row), WIDTH):
        prefetch_line(row.ctypes.data + np.uint64(4 * at))


@kernel
def prefetch_record(records: np.ndarray, index: int, size: int) -> None:
    """The first `size` bytes of a record."""
    for at in range(0, size, CACHE_LINE):
        prefetch_line(records.ctypes.data + np.uint64(index * records.itemsize + at))


def _emit_prefetch(context: Any, builder: Any, _: Any, arguments: Any) -> None:
    word, pointer = ir.IntType(32), builder.inttoptr(arguments[0], cgutils.voidptr_t)
    shape = ir.FunctionType(ir.VoidType(), [pointer.type, word, word, word])
    fetch = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
    # The numbers say: to be read, to be kept close, and data.
    builder.call(fetch, [pointer, word(0), word(3), word(1)])


prefetch_line = intrinsic(lambda _, address: (types.none(types.uint64), _emit_prefetch))
