"""Hashes that name a user or an item alike on every worker, and random numbers that follow from them."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np

from models.compiled import integer, kernel

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MIXERS = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


def item_keys(names: Iterable[str]) -> np.ndarray:
    """Never zero, which marks an empty place."""
    digests = b"".join([blake2b(name.encode(), digest_size=8).digest() for name in names])
    keys: np.ndarray = np.maximum(np.frombuffer(digests, "<i8").view(np.uint64), np.uint64(1))
    return keys


@kernel
def draw(seed: int, turn: int) -> int:
    """63 random bits: those of SplitMix64 at the given turn. No generator has to be kept, or stored."""
    bits = np.uint64(seed) + (np.uint64(turn) + np.uint64(1)) * _GOLDEN
    bits = (bits ^ bits >> np.uint64(30)) * _MIXERS[0]
    bits = (bits ^ bits >> np.uint64(27)) * _MIXERS[1]
    return integer((bits ^ bits >> np.uint64(31)) >> np.uint64(1))


@kernel
def below(bits: int, limit: int) -> int:
    """A number in [0, limit) from random bits, for a limit under 2**32. Cheaper than a remainder."""
    return (bits >> 32) * limit >> 31


@kernel
def chance(bits: int) -> float:
    """A number in [0, 1) from random bits."""
    return (bits >> 10) / 2.0**53
