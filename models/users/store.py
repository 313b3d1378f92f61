"""Where the rows of users who are not in memory are: on their way to storage, or in it."""

from collections.abc import Callable
from itertools import repeat

FetchRows = Callable[[int, list[bytes]], list[bytes | None]]
"""From a shard and keys to the committed rows."""
Rows = dict[bytes, bytes | None]
"""None is a row that is deleted."""


class ShardStore:
    """A row is saved here, taken for a checkpoint, and then stored. Its latest state is what counts."""

    def __init__(self, shard: int, fetch_rows: FetchRows | None) -> None:
        self._shard, self._fetch_rows = shard, fetch_rows
        self.unsaved: Rows = {}
        self.unsaved_bytes = 0
        self._taken: Rows = {}

    def newest(self, keys: list[bytes]) -> list[bytes]:
        """An empty row for a key that has none."""
        stored = self._fetch_rows(self._shard, keys) if self._fetch_rows else repeat(None)
        newest = map(self.unsaved.get, keys, map(self._taken.get, keys, stored))
        return [row or b"" for row in newest]

    def pending(self) -> list[tuple[bytes, bytes]]:
        """Rows that are newer than those in storage."""
        return [(key, row) for rows in (self._taken, self.unsaved) for key, row in rows.items() if row]

    def save(self, keys: list[bytes], rows: list[bytes | None]) -> None:
        self.unsaved.update(zip(keys, rows, strict=True))
        self.unsaved_bytes += sum(map(len, filter(None, rows)))

    def take(self) -> list[tuple[bytes, bytes | None]]:
        rows, self.unsaved, self.unsaved_bytes = self.unsaved, {}, 0
        self._taken.update(rows)
        return list(rows.items())

    def mark_stored(self) -> None:
        self._taken.clear()
