"""Where the rows of users who are not in memory are: on their way to storage, or in it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import filterfalse, repeat

FetchRows = Callable[[int, list[bytes]], list[bytes | None]]
"""From a shard and keys to the committed rows."""
Rows = dict[bytes, bytes | None]
"""None is a row that is deleted, or never was."""


class ShardStore:
    """A row is saved here, taken for a checkpoint, and then stored. Its latest state is what counts."""

    def __init__(self, shard: int, fetch_rows: FetchRows | None) -> None:
        self._shard, self._fetch_rows = shard, fetch_rows
        self.unsaved: Rows = {}
        self.unsaved_bytes = 0
        self._taken: Rows = {}
        self._read_ahead: Rows | None = None

    def newest(self, keys: list[bytes]) -> list[bytes]:
        """An empty row for a key that has none."""
        newest = map(self.unsaved.get, keys, map(self._taken.get, keys, self._stored(keys)))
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
        if self._read_ahead is not None:
            self._read_ahead.update(self._taken)
        self._taken.clear()

    @contextmanager
    def reading_ahead(self, keys: list[bytes]) -> Iterator[Callable[[FetchRows], None]]:
        """Gives a function for any thread, which fetches these rows for `newest` to find."""
        known = self._read_ahead = {}

        def read(fetch_rows: FetchRows) -> None:
            # A row that was stored meanwhile is already there, and may be newer than what was fetched.
            for key, row in zip(keys, fetch_rows(self._shard, keys), strict=True):
                known.setdefault(key, row)

        try:
            yield read
        finally:
            self._read_ahead = None

    def _stored(self, keys: list[bytes]) -> Iterable[bytes | None]:
        if self._fetch_rows is None:
            return repeat(None)
        if (known := self._read_ahead) is None:
            return self._fetch_rows(self._shard, keys)
        if unknown := list(filterfalse(known.__contains__, keys)):
            known.update(zip(unknown, self._fetch_rows(self._shard, unknown), strict=True))
        return map(known.__getitem__, keys)
