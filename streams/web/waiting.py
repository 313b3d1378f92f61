"""Read-your-writes: a write is answered once every worker that might get the next request reflects it."""

import asyncio
from collections.abc import Iterable
from typing import NamedTuple

from streams.web.calls import Call
from streams.web.peers import NoAnswerError

PATIENCE = 5.0
"""Seconds until a write is answered all the same, as not learned yet."""
ROUND = 0.5
"""Workers are asked again this often, which tells a busy one from a frozen one."""


class Position(NamedTuple):
    """A record of the events topic, and the shard that learns it."""

    shard: int
    partition: int
    offset: int


async def until_learned(call: Call, positions: Iterable[Position]) -> bool:
    # A shard learns each partition in order, so its last record there stands for the rest.
    last = list({(position.shard, position.partition): position for position in sorted(positions)}.values())
    shards = {position.shard for position in last}
    clock = asyncio.get_running_loop().time
    deadline = clock() + PATIENCE
    while clock() < deadline and not any(_owner_is_silent(call, shard) for shard in shards):
        others = [
            _learned_at(call, url, last) for url in call.service.peer_urls() if call.peers.responsive(url)
        ]
        if all(await asyncio.gather(own_learned(call, last), *others)):
            return True
    return False


async def own_learned(call: Call, positions: list[Position]) -> bool:
    return all(await asyncio.gather(*(call.service.learned(*position, ROUND) for position in positions)))


async def _learned_at(call: Call, url: str, positions: list[Position]) -> bool:
    try:
        return await call.peers.ask(url, "learned", positions, bool, 2 * ROUND)
    except NoAnswerError:
        # A refusal comes at once, and would otherwise make the caller spin.
        await asyncio.sleep(ROUND / 10)
        return False


def _owner_is_silent(call: Call, shard: int) -> bool:
    """A shard that is merely moving is worth the wait. A dead worker's are held for too long."""
    owner = call.other_owner(shard)
    return owner is not None and not call.peers.responsive(owner)
