"""Where a token's row is, and fetching a text's rows all at once instead of waiting for each in turn."""

import numpy as np

from models.compiled import kernel
from models.prefetching import CACHE_LINE, prefetch_line
from models.words.tables import ROW, ROWS

_ROW_BYTES = ROW.itemsize


@kernel
def row_of(token: int) -> int:
    return token >> 1 & ROWS - 1


@kernel
def prefetch_rows(rows: np.ndarray, tokens: np.ndarray) -> None:
    for token in tokens:
        for line in range(0, _ROW_BYTES, CACHE_LINE):
            prefetch_line(rows.ctypes.data + np.uint64(row_of(token) * _ROW_BYTES + line))
