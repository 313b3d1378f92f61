"""How many counts by item and interval are kept: their table grows up to a limit, and then some go."""

from models.items import intervals
from models.items.table import ItemTable

_CELLS_PER_ITEM = 7
_FEWEST_CELLS = 100_000
_FEWEST_DROPPED = 1000


class IntervalBudget:
    def __init__(self, table: ItemTable) -> None:
        self._table = table
        self._swept = 0

    def make_room(self, uses: int) -> None:
        """Each use may need a cell of its own and one for its interval's total."""
        catalog = self._table.catalog
        needed = catalog.public["interval_cells"] + 2 * uses
        if needed <= intervals.room_in(catalog.intervals):
            return
        most = max(_CELLS_PER_ITEM * self._table.limit, _FEWEST_CELLS, 4 * uses)
        if intervals.room_in(catalog.intervals) < most:
            grown = intervals.table_of(catalog.intervals, min(needed, most))
            catalog = self._table.catalog = catalog._replace(intervals=grown)
        if (excess := needed - intervals.room_in(catalog.intervals)) > 0:
            self._drop(max(excess, _FEWEST_DROPPED))

    def _drop(self, count: int) -> None:
        catalog = self._table.catalog
        now = int(catalog.public["clock"]["now"] // catalog.interval)
        self._swept = intervals.drop_farthest(catalog.intervals, now, count, self._swept)
        catalog.public["interval_cells"] -= count
