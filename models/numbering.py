"""Dense numbers for 64-bit keys and for names, without sorting them."""

import numpy as np

from models.compiled import kernel

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def number(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each key's number, in order of first appearance, and where each number first appears."""
    bits = (2 * len(keys) + 1).bit_length()
    numbers, firsts = np.empty(len(keys), np.int32), np.empty(len(keys), np.int32)
    table = np.full(1 << bits, -1, np.int32)
    count = _number(np.ascontiguousarray(keys, np.uint64), table, 64 - bits, numbers, firsts)
    return numbers, firsts[:count]


def number_names(names: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each name's number, in order of first appearance, and the distinct names."""
    numbers = {name: index for index, name in enumerate(dict.fromkeys(names))}
    return np.fromiter(map(numbers.__getitem__, names), np.int64, len(names)), np.fromiter(numbers, object)


def positions(keys: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Where each key is among distinct others, or -1."""
    numbers = number(np.concatenate([among, keys], dtype=np.uint64, casting="unsafe"))[0][len(among) :]
    return np.where(numbers < len(among), numbers, -1)


def scramble(keys: np.ndarray) -> np.ndarray:
    """A one-to-one hash, so that keys with a pattern can be sampled and combined."""
    mixed = keys.astype(np.uint64) * _GOLDEN
    mixed ^= mixed >> np.uint64(32)
    mixed *= _GOLDEN
    return mixed


def grouping_order(numbers: np.ndarray) -> np.ndarray:
    """A stable argsort, through numpy's much faster plain sort."""
    return np.sort(numbers.astype(np.int64) << 32 | np.arange(len(numbers))) & 0xFFFFFFFF


@kernel
def _number(keys: np.ndarray, table: np.ndarray, shift: int, numbers: np.ndarray, firsts: np.ndarray) -> int:
    count = 0
    for index in range(len(keys)):
        place = np.int64(keys[index] * _GOLDEN >> np.uint64(shift))
        while table[place] >= 0 and keys[firsts[table[place]]] != keys[index]:
            place = (place + 1) & (len(table) - 1)
        if table[place] < 0:
            table[place] = count
            firsts[count] = index
            count += 1
        numbers[index] = table[place]
    return count
