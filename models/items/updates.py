"""What a shard's users added to the item side, for other workers to add too."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import msgspec
import numpy as np

from models.items.records import USE
from models.items.table import ItemTable
from models.packing import pack
from models.sharding import rows_by_shard
from models.words.tokens import Tokens, tokenise

LARGEST_UPDATE = 900_000
VECTORS = ("factors", "audience")
_MOST_USES = 8192


class Uses(NamedTuple):
    """In `records`, a slot is an index into `names`, where 0 is no item, and a row is one of `tokens`."""

    records: np.ndarray
    names: np.ndarray
    labels: np.ndarray
    vectors: list[np.ndarray]
    """The items' `VECTORS`, as the sender has them now."""
    tokens: Tokens | None


class ItemUpdate(msgspec.Struct, frozen=True):
    uses: Uses | None = None
    forgotten_user: int | None = None
    item: str | None = None
    blocked: bool = False
    """Whether `item` is now blocked or unblocked."""


class _Learned(NamedTuple):
    """One shard's uses of one batch, and the texts of the whole batch if it had any."""

    uses: np.ndarray
    tokens: Tokens | None


class Outbox:
    """Uses wait as they were learned, and are packed only when they are taken or their slots change."""

    def __init__(self, table: ItemTable) -> None:
        self._table = table
        self._waiting: defaultdict[int, list[_Learned]] = defaultdict(list)
        self._packed: defaultdict[int, list[bytes]] = defaultdict(list)

    def add_uses(self, uses: np.ndarray, tokens: Tokens) -> None:
        shards, words = uses["shard"].copy(), tokens.for_learning() if len(tokens.words.values) else None
        for shard, its in rows_by_shard(shards):
            self._waiting[shard].append(_Learned(uses.take(its), words))

    def add(self, shard: int, update: ItemUpdate) -> None:
        self.seal(shard)
        self._packed[shard].append(pack(update))

    def take(self, shard: int) -> list[bytes]:
        self.seal(shard)
        return self._packed.pop(shard, [])

    def seal(self, shard: int) -> None:
        if waiting := self._waiting.pop(shard, None):
            self._packed[shard] += self._pack(*_joined(waiting))

    def seal_all(self) -> None:
        for shard in list(self._waiting):
            self.seal(shard)

    def _pack(self, uses: np.ndarray, tokens: Tokens | None) -> Iterator[bytes]:
        if len(uses) <= _MOST_USES:
            update = pack(ItemUpdate(uses=self._portable(uses, tokens)))
            if len(update) < LARGEST_UPDATE or len(uses) == 1:
                yield update
                return
        for half in np.array_split(uses, 2):
            yield from self._pack(half, tokens)

    def _portable(self, uses: np.ndarray, tokens: Tokens | None) -> Uses:
        table, records = self._table, uses.view(np.uint8).copy().view(USE)
        is_named = np.zeros(table.end, bool)
        is_named[0] = is_named[uses["slot"]] = is_named[uses["predecessors"]] = True
        slots = np.flatnonzero(is_named)
        indexes = np.empty(table.end, np.int32)
        indexes[slots] = np.arange(len(slots))
        renumber(records, indexes)
        if tokens:
            rows, records["row"] = np.unique(uses["row"], return_inverse=True)
            tokens = tokens.take(rows)
        vectors = [table.catalog.items[field][slots] for field in VECTORS]
        return Uses(records.view(np.uint8), table.names[slots], table.labels[slots], vectors, tokens)


def _joined(parts: list[_Learned]) -> _Learned:
    tokens = None
    if any(part.tokens for part in parts):
        texts = [part.tokens or tokenise([""] * (part.uses["row"][-1] + 1)) for part in parts]
        tokens = Tokens.concatenate(texts)
        for part, first_row in zip(
            parts, accumulate((len(it.words.starts) - 1 for it in texts), initial=0), strict=False
        ):
            part.uses["row"] += first_row
    return _Learned(join_uses([part.uses for part in parts]), tokens)


def join_uses(parts: list[np.ndarray]) -> np.ndarray:
    """As bytes, because numpy joins records field by field."""
    return np.concatenate([part.view(np.uint8) for part in parts]).view(USE)


def renumber(uses: np.ndarray, slots: np.ndarray) -> None:
    uses["slot"] = slots[uses["slot"]]
    uses["predecessors"] = slots[uses["predecessors"]]
