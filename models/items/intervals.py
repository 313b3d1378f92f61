"""The events and distinct users of each item in each interval, in a hash table of bounded size."""

import numpy as np

from models.compiled import Record, integer, kernel
from models.items.index import may_move_back
from models.items.records import INTERVAL_CELL
from models.keys import chance, draw

ALL_ITEMS = -1
"""The key under which an interval's totals are counted."""
_SMALLEST = 1024
_MOST_LOAD = 0.7
# A sweep drops the farthest eighth of the cells that it passes, going by a sample of all.
_KEPT_SHARE = 7 / 8
_SAMPLE_SIZE = 1024


@kernel
def count_interval(cells: np.ndarray, public: Record, key: int, interval: int, new_user: bool) -> None:
    cell = cells[_place(cells, key, interval)]
    public.interval_cells += cell.key == 0
    cell.key, cell.interval = key, interval
    cell.events += 1
    cell.users += new_user


def look_up(cells: np.ndarray, keys: np.ndarray, intervals: np.ndarray) -> np.ndarray:
    """The cell of each key and interval, which broadcast; all zero where there is none."""
    keys, intervals = np.broadcast_arrays(keys.view(np.int64), intervals)
    found = np.empty(keys.size, INTERVAL_CELL)
    _find(cells, keys.flatten(), intervals.astype(np.int64).flatten(), found)
    return found.reshape(keys.shape)


def room_in(cells: np.ndarray) -> int:
    return int(len(cells) * _MOST_LOAD)


def filled(cells: np.ndarray, public: Record) -> np.ndarray:
    found = np.empty(public["interval_cells"] + 1, INTERVAL_CELL)
    _gather(cells, found)
    return found[:-1]


def table_of(cells: np.ndarray, room: int) -> np.ndarray:
    """A table of those of the cells that are filled, with room for so many in all."""
    table = np.zeros(max(_SMALLEST, 1 << int(room / _MOST_LOAD).bit_length()), INTERVAL_CELL)
    _insert(table, cells)
    return table


def drop_farthest(cells: np.ndarray, now: int, count: int, start: int) -> int:
    """Drop so many cells that are far from interval `now`, sweeping on from `start`. Returns where it ended.

    Only as much of the table is swept as that takes, so no one call lasts long.
    """
    while count:
        sample = cells[:: len(cells) // _SAMPLE_SIZE]
        distances = np.empty(np.count_nonzero(sample["key"]))
        _measure(sample[sample["key"] != 0], now, distances)
        bound = np.sort(distances)[int(len(distances) * _KEPT_SHARE)] if len(distances) else 0.0
        start, count = _sweep(cells, now, bound, count, start)
    return start


@kernel
def _distance(cell: Record, now: int) -> float:
    """Of equally far cells, the smaller counts as farther, and chance decides among the rest."""
    luck = chance(draw(cell.key, ~integer(cell.interval)))
    return float(abs(integer(cell.interval) - now) + 1 / (1 + cell.events + luck))


@kernel
def _measure(cells: np.ndarray, now: int, distances: np.ndarray) -> None:
    for at in range(len(cells)):
        distances[at] = _distance(cells[at], now)


@kernel
def _sweep(cells: np.ndarray, now: int, bound: float, count: int, place: int) -> tuple[int, int]:
    """At most once around. Returns where it ended, and how many cells are still to go."""
    for _ in range(len(cells)):
        while count and cells[place].key and _distance(cells[place], now) >= bound:
            _remove(cells, place)
            count -= 1
        if not count:
            break
        place = place + 1 & len(cells) - 1
    return place, count


@kernel
def _remove(cells: np.ndarray, gap: int) -> None:
    mask = len(cells) - 1
    place = gap + 1 & mask
    while cells[place].key:
        if may_move_back(draw(cells[place].key, integer(cells[place].interval)), gap, place, mask):
            cells[gap], gap = cells[place], place
        place = place + 1 & mask
    cell = cells[gap]
    cell.key = cell.interval = cell.users = cell.events = 0


@kernel
def _place(cells: np.ndarray, key: int, interval: int) -> int:
    place = draw(key, interval) & len(cells) - 1
    while cells[place].key and (cells[place].key != key or cells[place].interval != interval):
        place = place + 1 & len(cells) - 1
    return place


@kernel
def _find(cells: np.ndarray, keys: np.ndarray, intervals: np.ndarray, found: np.ndarray) -> None:
    for at in range(len(keys)):
        found[at] = cells[_place(cells, keys[at], intervals[at])]


@kernel
def _gather(cells: np.ndarray, found: np.ndarray) -> None:
    """Without a branch, so `found` needs one place more than is filled."""
    count = 0
    for cell in cells:
        found[count] = cell
        count += cell.key != 0


@kernel
def _insert(table: np.ndarray, cells: np.ndarray) -> None:
    for cell in cells:
        if cell.key:
            table[_place(table, cell.key, integer(cell.interval))] = cell
