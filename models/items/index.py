"""Finding an item's slot from its key, which is how users' rows name it."""

import numpy as np

from models.compiled import integer, kernel


@kernel
def find_slot(items: np.ndarray, index: np.ndarray, key: int) -> int:
    """0 if the item is not in the table."""
    place = key & len(index) - 1
    while index[place] and items[index[place]].key != key:
        place = place + 1 & len(index) - 1
    return integer(index[place])


@kernel
def find_slots(items: np.ndarray, index: np.ndarray, keys: np.ndarray, slots: np.ndarray) -> None:
    for at in range(len(keys)):
        slots[at] = find_slot(items, index, keys[at])


@kernel
def add_slots(items: np.ndarray, index: np.ndarray, slots: np.ndarray) -> None:
    for slot in slots:
        place = items[slot].key & len(index) - 1
        while index[place]:
            place = place + 1 & len(index) - 1
        index[place] = slot
