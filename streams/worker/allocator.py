"""Making glibc give memory back. Left alone, it keeps what snapshots and refits once needed: some 150 MB."""

import ctypes

_LIBC = ctypes.CDLL(None)
_IS_GLIBC = hasattr(_LIBC, "malloc_trim")
# The parameters of mallopt(3).
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8


def configure() -> None:
    if _IS_GLIBC:
        # A round's arrays come from the heap and are reused; larger ones are unmapped when they are freed.
        _LIBC.mallopt(_MMAP_THRESHOLD, 2 << 20)
        _LIBC.mallopt(_TRIM_THRESHOLD, 16 << 20)
        _LIBC.mallopt(_ARENA_MAX, 2)


def release_free_memory() -> None:
    if _IS_GLIBC:
        _LIBC.malloc_trim(0)
