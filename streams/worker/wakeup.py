"""Letting tasks wait for a condition that another task makes true."""

import asyncio
from collections.abc import Callable
from contextlib import suppress


class Wakeup:
    def __init__(self) -> None:
        self._changed = asyncio.Event()

    def announce(self) -> None:
        self._changed.set()
        self._changed.clear()

    async def wait_for(self, condition: Callable[[], bool], seconds: float | None = None) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    await self._changed.wait()
        return condition()
