"""Zeroed records, laid out for kernels."""

import numpy as np

from models.compiled import Record

_CACHE_LINE = 64


def aligned_zeros(count: int, record: np.dtype) -> np.ndarray:
    """Records that start on a cache line. Pages that are never written take no memory."""
    memory = np.zeros(count * record.itemsize + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + count * record.itemsize].view(record)


def as_bytes(records: np.ndarray) -> np.ndarray:
    """A view with a row of bytes for each record."""
    return records.view(np.uint8).reshape(len(records), -1)


def one_record(record: np.dtype, content: bytes = b"") -> Record:
    """A record that kernels can change in place: zeroed, or as its `tobytes()` left it."""
    records = aligned_zeros(1, record)
    if content:
        records.view(np.uint8)[:] = np.frombuffer(content, np.uint8)
    return records[0]
