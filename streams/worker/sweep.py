"""Going through every stored row, to expire idle users and to correct lists that hold a blocked item."""

import asyncio
import time
from collections.abc import Iterator

from models.durations import HOUR
from models.engine import Engine
from streams.worker.context import Context
from streams.worker.shard import Shard

_ROWS_PER_STEP = 256


class Sweep:
    def __init__(self, context: Context, engine: Engine, shards: dict[int, Shard]) -> None:
        self._rows, self._engine, self._shards = context.rows, engine, shards
        expiry = context.settings.engine.user_expiry
        self._period = min(HOUR, max(1, expiry / 10)) if expiry else float("inf")
        self._steps: Iterator[bool] = iter(())

    async def step(self) -> bool:
        """Review the next few rows, if a sweep is due. Returns whether there are more."""
        if next(self._steps, False):
            await asyncio.sleep(0)
            return True
        due = [shard for shard in self._shards.values() if self._is_due(shard)]
        self._steps = (True for shard in due for _ in self._sweep(shard))
        return bool(due)

    def _is_due(self, shard: Shard) -> bool:
        return shard.state.blocks != self._engine.blocks or time.time() - shard.state.swept > self._period

    def _sweep(self, shard: Shard) -> Iterator[None]:
        # Taken first: a block that arrives midway has missed some rows, and needs a sweep of its own.
        blocks, last_key = self._engine.blocks, b""
        while rows := self._rows.scan(shard.number, last_key, _ROWS_PER_STEP):
            self._engine.review(shard.number, rows)
            last_key = rows[-1][0]
            yield
        shard.state.blocks, shard.state.swept = blocks, time.time()
