"""Arithmetic on rows of float32 that are padded to a whole number of `lanes`.

LLVM unrolls a plain loop for long arrays, which leaves rows of 48 or 64 to its slow remainder code.
"""

import math

import numpy as np

from models.compiled import kernel
from models.lanes import WIDTH, load, spread, store, total
from models.memory import aligned_zeros


def padded(length: int) -> int:
    return -(-length // WIDTH) * WIDTH


def zero_rows(*shape: int) -> np.ndarray:
    """Aligned, so that no block of a row straddles two cache lines."""
    return aligned_zeros(math.prod(shape), np.dtype(np.float32)).reshape(shape)


@kernel
def dot(left: np.ndarray, right: np.ndarray) -> np.float32:
    sums = spread(0)
    for at in range(0, len(left), WIDTH):
        sums += load(left, at) * load(right, at)
    return np.float32(total(sums))


@kernel
def add_scaled(target: np.ndarray, scale: float | np.float32, source: np.ndarray) -> None:
    for at in range(0, len(target), WIDTH):
        store(target, at, load(target, at) + scale * load(source, at))
