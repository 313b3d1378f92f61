"""The events and distinct users of each item in each interval, in a hash table of bounded size."""

import numpy as np

from models.compiled import Record, integer, kernel
from models.items.records import INTERVAL_CELL
from models.keys import draw

ALL_ITEMS = -1
"""The key under which an interval's totals are counted."""
_SMALLEST = 1024
_MOST_LOAD = 0.7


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
    places = np.empty(keys.size, np.int64)
    _places(cells, keys.flatten(), intervals.astype(np.int64).flatten(), places)
    found: np.ndarray = cells[places].reshape(keys.shape)
    return found


def has_room(cells: np.ndarray, count: int) -> bool:
    return count <= len(cells) * _MOST_LOAD


def filled(cells: np.ndarray) -> np.ndarray:
    return cells.take(np.flatnonzero(cells["key"] != 0))


def table_of(cells: np.ndarray, room: int = 0) -> np.ndarray:
    """A table of the given filled cells, with room for so many more."""
    size = max(_SMALLEST, 1 << int((len(cells) + room) / _MOST_LOAD).bit_length())
    table = np.zeros(size, INTERVAL_CELL)
    _insert(table, cells)
    return table


def nearest(cells: np.ndarray, interval: int, count: int) -> np.ndarray:
    """The `count` cells nearest in time to an interval; of equally near ones, the largest."""
    if len(cells) <= count:
        return cells
    distance = np.abs(cells["interval"].astype(np.int64) - interval) + 1 / (1 + cells["events"])
    return cells.take(np.argpartition(distance, count)[:count])


@kernel
def _place(cells: np.ndarray, key: int, interval: int) -> int:
    place = draw(key, interval) & len(cells) - 1
    while cells[place].key and (cells[place].key != key or cells[place].interval != interval):
        place = place + 1 & len(cells) - 1
    return place


@kernel
def _places(cells: np.ndarray, keys: np.ndarray, intervals: np.ndarray, places: np.ndarray) -> None:
    for at in range(len(keys)):
        places[at] = _place(cells, keys[at], intervals[at])


@kernel
def _insert(table: np.ndarray, cells: np.ndarray) -> None:
    for cell in cells:
        table[_place(table, cell.key, integer(cell.interval))] = cell
