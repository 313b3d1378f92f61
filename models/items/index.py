"""Finding an item's slot from its key, which is how users' rows name it."""

import numpy as np

from models.compiled import integer, kernel


@kernel
def find_slot(items: np.ndarray, index: np.ndarray, key: int) -> int:
    """0 unless the item has been used. It may be admitted earlier, with a batch that is still to use it."""
    slot = _find_admitted(items, index, key)
    return slot if items[slot].users else 0


@kernel
def _find_admitted(items: np.ndarray, index: np.ndarray, key: int) -> int:
    place = key & len(index) - 1
    while index[place] and items[index[place]].key != key:
        place = place + 1 & len(index) - 1
    return integer(index[place])


@kernel
def find_slots(items: np.ndarray, index: np.ndarray, keys: np.ndarray, slots: np.ndarray) -> None:
    for at in range(len(keys)):
        slots[at] = _find_admitted(items, index, keys[at])


@kernel
def add_slots(items: np.ndarray, index: np.ndarray, slots: np.ndarray) -> None:
    for slot in slots:
        place = items[slot].key & len(index) - 1
        while index[place]:
            place = place + 1 & len(index) - 1
        index[place] = slot


@kernel
def remove_slots(items: np.ndarray, index: np.ndarray, slots: np.ndarray) -> None:
    """While the items still have their keys."""
    mask = len(index) - 1
    for slot in slots:
        gap = items[slot].key & mask
        while index[gap] != slot:
            gap = gap + 1 & mask
        place = gap + 1 & mask
        while index[place]:
            if may_move_back(items[index[place]].key, gap, place, mask):
                index[gap], gap = index[place], place
            place = place + 1 & mask
        index[gap] = 0


@kernel
def may_move_back(bits: int, gap: int, place: int, mask: int) -> bool:
    """Whether the search for an entry, which starts at its hash `bits`, passes the gap on its way."""
    return (place - bits) & mask >= (place - gap) & mask
