"""Where a token's row is, and fetching a text's rows all at once instead of waiting for each in turn."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic

from models.compiled import kernel
from models.words.tables import ROW, ROWS

_CACHE_LINE = 64
_ROW_BYTES = ROW.itemsize


@kernel
def row_of(token: int) -> int:
    return token >> 1 & ROWS - 1


@kernel
def prefetch_rows(rows: np.ndarray, tokens: np.ndarray) -> None:
    for token in tokens:
        for line in range(0, _ROW_BYTES, _CACHE_LINE):
            _prefetch(np.int64(rows.ctypes.data) + row_of(token) * _ROW_BYTES + line)


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(_: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        signature = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        function = get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        for_reading, keep_close, data_cache = number(0), number(3), number(1)
        builder.call(function, [builder.inttoptr(arguments[0], pointer), for_reading, keep_close, data_cache])
        return context.get_dummy_value()

    return types.void(types.int64), generate
