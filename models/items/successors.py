"""For each item, the items that users most often take next to it, heaviest first."""

import numpy as np

from models.compiled import Record, integer, kernel
from models.durations import DAY
from models.items.records import PREDECESSORS, SUCCESSORS
from models.items.trends import fade
from models.lanes import WIDTH, load, store, total
from models.prefetching import prefetch

_NEARNESS = np.array([1.0, 0.7, 0.5], np.float32)
_BACKWARDS = np.float32(0.5)
_AGEING = np.float32(0.015)
_LEAST_WEIGHT = 0.1
_READ_AHEAD = 16


@kernel
def link_use(items: np.ndarray, use: Record) -> None:
    weight = np.float32(1) - fade(use.gap, 1 / DAY)
    if weight < _LEAST_WEIGHT:
        return
    for back in range(PREDECESSORS):
        earlier = use.predecessors[back]
        if earlier:
            _strengthen(items[earlier], use.slot, weight * _NEARNESS[back])
            _strengthen(items[use.slot], earlier, weight * _NEARNESS[back] * _BACKWARDS)


@kernel
def successor_mass(item: Record) -> np.float32:
    return total(load(item.successor_weights, 0) + load(item.successor_weights, WIDTH))  # type: ignore[no-any-return]


@kernel
def drop_successors(items: np.ndarray, dropped: np.ndarray) -> None:
    """Remove every link to the slots that `dropped` marks."""
    for at in range(len(items)):
        prefetch(items[min(at + _READ_AHEAD, len(items) - 1)].successors)
        found = False
        for place in range(SUCCESSORS):
            found |= dropped[np.uint32(items[at].successors[place])]
        if found:
            _close_ranks(items[at], dropped)


@kernel
def _close_ranks(item: Record, dropped: np.ndarray) -> None:
    kept = 0
    for place in range(SUCCESSORS):
        slot, weight = item.successors[place], item.successor_weights[place]
        item.successors[place] = item.successor_weights[place] = 0
        if not dropped[slot]:
            item.successors[kept], item.successor_weights[kept] = slot, weight
            kept += 1


@kernel
def _strengthen(item: Record, successor: np.int32, weight: np.float32) -> None:
    """Older links fade a little with each new one. One that is not yet there replaces the lightest."""
    slots, weights = item.successors, item.successor_weights
    place = np.uint32(SUCCESSORS - 1)
    for other in range(SUCCESSORS):
        place = min(place, np.uint32(other) if slots[other] == successor else np.uint32(SUCCESSORS))
    for at in range(0, SUCCESSORS, WIDTH):
        store(weights, at, load(weights, at) * (np.float32(1) - _AGEING * weight))
    if slots[place] == successor:
        weight += weights[place]
    at = integer(place)
    while at > 0 and weights[at - 1] <= weight:
        slots[at], weights[at] = slots[at - 1], weights[at - 1]
        at -= 1
    slots[at], weights[at] = successor, weight
