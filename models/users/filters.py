"""Bloom filters of item keys, in arrays of 64-bit words whose length is a power of two."""

import numpy as np

from models.compiled import kernel

_PROBES = 4


@kernel
def add_key(words: np.ndarray, key: int) -> None:
    for probe in range(_PROBES):
        bits = key >> 16 * probe
        words[bits >> 6 & len(words) - 1] |= 1 << (bits & 63)


@kernel
def has_key(words: np.ndarray, key: int) -> bool:
    found = 1
    for probe in range(_PROBES):
        bits = key >> 16 * probe
        found &= words[bits >> 6 & len(words) - 1] >> (bits & 63)
    return found == 1
