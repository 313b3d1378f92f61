"""Finding the users who have expired, and those whose last list holds an item that is now blocked."""

from collections.abc import Callable
from itertools import compress

import numpy as np

from models.compiled import kernel
from models.items.side import ItemSide
from models.users.cache import UserCache
from models.users.filters import has_key
from models.users.records import HEADER
from models.users.row_keys import MARKER_SIZE, is_user_key, user_of


class Review:
    """Expired users are wiped. They and the others are given to `make_due`, by slot."""

    def __init__(
        self, expiry: float, cache: UserCache, side: ItemSide, make_due: Callable[[np.ndarray], None]
    ) -> None:
        self._expiry, self._cache, self._side, self._make_due = expiry, cache, side, make_due
        self._reviewed_blocks = side.blocks

    def stored(self, rows: list[tuple[bytes, bytes]]) -> None:
        self.memory()
        self._rows(rows)

    def memory(self) -> None:
        """A sweep of storage would miss the lists that were published since the last checkpoint."""
        if self._reviewed_blocks != self._side.blocks:
            self._reviewed_blocks = self._side.blocks
            self._cached(self._cache.held())
            self._rows(self._cache.pending_rows())

    def _rows(self, rows: list[tuple[bytes, bytes]]) -> None:
        """The rows only raise suspicion: their users may have changed since they were stored."""
        rows = [(key, row) for key, row in rows if is_user_key(key) and len(row) > MARKER_SIZE]
        headers = np.frombuffer(bytearray().join([row[: HEADER.itemsize] for _, row in rows]), HEADER)
        suspects = self._is_expired(headers["last_seen"]) | self._holds_blocked(headers, np.arange(len(rows)))
        names = [user_of(key, row) or "" for key, row in compress(rows, suspects.tolist())]
        for slots in self._cache.load_in_groups(names):
            self._cached(slots)

    def _cached(self, slots: np.ndarray) -> None:
        cache = self._cache
        expired = self._is_expired(cache.users["last_seen"][slots]) & ~cache.are_blank(slots)
        cache.wipe(slots[expired])
        self._make_due(slots[expired | self._holds_blocked(cache.users, slots)])

    def _is_expired(self, last_seen: np.ndarray) -> np.ndarray:
        return last_seen < (self._side.time - self._expiry if self._expiry else -1.0)

    def _holds_blocked(self, users: np.ndarray, slots: np.ndarray) -> np.ndarray:
        holds = np.zeros(len(slots), bool)
        outdated = np.flatnonzero(users["listed_blocks"][slots] != self._side.blocks)
        _find_blocked(users["signature"][slots[outdated]], self._side.blocked_keys, outdated, holds)
        return holds


@kernel
def _find_blocked(signatures: np.ndarray, keys: np.ndarray, rows: np.ndarray, holds: np.ndarray) -> None:
    for at, row in enumerate(rows):
        for key in keys:
            if has_key(signatures[at], key):
                holds[row] = True
                break
