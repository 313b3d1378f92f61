"""Zeroed records, laid out for kernels."""

import mmap
import sys
from contextlib import suppress

import numpy as np

from models.compiled import Record

_CACHE_LINE = 64
# Or Linux would refuse more address space than the machine has memory. Python names it only from 3.13.
_NO_RESERVE = 0x4000 if sys.platform == "linux" else 0


def aligned_zeros(count: int, record: np.dtype) -> np.ndarray:
    """Records that start on a cache line. Pages that are never written take no memory."""
    memory = np.zeros(count * record.itemsize + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + count * record.itemsize].view(record)


class SparseRecords:
    """Large records, of which most stay nearly empty. numpy's own arrays would fill whole huge pages."""

    def __init__(self, count: int, record: np.dtype) -> None:
        self._memory = mmap.mmap(-1, count * record.itemsize, flags=mmap.MAP_PRIVATE | _NO_RESERVE)
        if sys.platform == "linux":
            with suppress(OSError):  # A kernel without huge pages.
                self._memory.madvise(mmap.MADV_NOHUGEPAGE)
        self.records = np.frombuffer(self._memory, record)

    def release(self, place: int) -> None:
        """Give back the pages that lie wholly in a record. What it held is then undefined."""
        start, end = place * self.records.itemsize, (place + 1) * self.records.itemsize
        start += -start % mmap.PAGESIZE
        self._memory.madvise(mmap.MADV_DONTNEED, start, max(end - end % mmap.PAGESIZE - start, 0))


def as_bytes(records: np.ndarray) -> np.ndarray:
    """A view with a row of bytes for each record."""
    return records.view(np.uint8).reshape(len(records), -1)


def one_record(record: np.dtype, content: bytes = b"") -> Record:
    """A record that kernels can change in place: zeroed, or as its `tobytes()` left it."""
    records = aligned_zeros(1, record)
    if content:
        records.view(np.uint8)[:] = np.frombuffer(content, np.uint8)
    return records[0]
