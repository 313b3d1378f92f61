"""Arithmetic on rows of float32 whose length is a multiple of eight.

LLVM unrolls a plain loop for long arrays, which leaves rows of 40 or 64 to its slow remainder code.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 8
_BLOCK = ir.VectorType(ir.FloatType(), LANES)
_ROW = types.float32[::1]
_FAST = ("reassoc", "contract")


def padded(length: int) -> int:
    return -(-length // LANES) * LANES


def aligned_zeros(*shape: int) -> np.ndarray:
    """Starts on a cache line, so that no block of a row straddles two."""
    size = int(np.prod(shape))
    memory = np.zeros(size + 16, np.float32)
    start = -memory.ctypes.data % 64 // 4
    return memory[start : start + size].reshape(shape)


def _blocks(context: Any, builder: Any, row: Any) -> tuple[Any, Any]:
    """A pointer to the row's blocks, and their number."""
    array = context.make_array(_ROW)(context, builder, row)
    count = builder.udiv(array.nitems, array.nitems.type(LANES))
    return builder.bitcast(array.data, _BLOCK.as_pointer()), count


def _load(builder: Any, blocks: Any, index: Any) -> Any:
    return builder.load(builder.gep(blocks, [index]), align=4)


def _shuffle(builder: Any, block: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(block, block, ir.VectorType(ir.IntType(32), LANES)(lanes))


def _build_dot(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
    (left, count), (right, _) = (_blocks(context, builder, row) for row in arguments)
    sums = cgutils.alloca_once_value(builder, _BLOCK([0.0] * LANES))
    with cgutils.for_range(builder, count) as loop:
        product = builder.fmul(
            _load(builder, left, loop.index), _load(builder, right, loop.index), flags=_FAST
        )
        builder.store(builder.fadd(builder.load(sums), product, flags=_FAST), sums)
    total = builder.load(sums)
    for distance in (4, 2, 1):
        total = builder.fadd(total, _shuffle(builder, total, [lane ^ distance for lane in range(LANES)]))
    return builder.extract_element(total, ir.IntType(32)(0))


def _build_add_scaled(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
    (target, count), (source, _) = (_blocks(context, builder, row) for row in arguments[::2])
    scale = _shuffle(
        builder, builder.insert_element(_BLOCK(None), arguments[1], ir.IntType(32)(0)), [0] * LANES
    )
    with cgutils.for_range(builder, count) as loop:
        step = builder.fmul(scale, _load(builder, source, loop.index), flags=_FAST)
        total = builder.fadd(_load(builder, target, loop.index), step, flags=_FAST)
        builder.store(total, builder.gep(target, [loop.index]), align=4)
    return context.get_dummy_value()


def _build_prefetch(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
    blocks, count = _blocks(context, builder, arguments[0])
    word = ir.IntType(32)
    shape = ir.FunctionType(ir.VoidType(), [blocks.type, word, word, word])
    fetch = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
    # A cache line holds two blocks. The arguments say: to be read, kept close, and data.
    with cgutils.for_range_slice(builder, count.type(0), count, count.type(2)) as (index, _):
        builder.call(fetch, [builder.gep(blocks, [index]), word(0), word(3), word(1)])
    return context.get_dummy_value()


if TYPE_CHECKING:

    def prefetch(row: np.ndarray) -> None: ...

    def dot(left: np.ndarray, right: np.ndarray) -> np.float32: ...

    def add_scaled(target: np.ndarray, scale: float | np.float32, source: np.ndarray) -> None: ...

else:

    @intrinsic
    def prefetch(_, row):
        return types.void(_ROW), _build_prefetch

    @intrinsic
    def dot(_, left, right):
        return types.float32(_ROW, _ROW), _build_dot

    @intrinsic
    def add_scaled(_, target, scale, source):
        return types.void(_ROW, types.float32, _ROW), _build_add_scaled
