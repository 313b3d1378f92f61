"""Sharing the event loop between long computations and short exchanges."""

import asyncio

# A request, or an answer from Kafka, passes through about this many callbacks and tasks in a row.
_PASSES = 8


async def give_way() -> None:
    """Let HTTP and Kafka finish what has arrived. After a single pass, each hop would wait for a slice."""
    for _ in range(_PASSES):
        await asyncio.sleep(0)
