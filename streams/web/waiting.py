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
        others = [_learned_at(call, url, last) for url in _responsive_peers(call)]
        if all(await asyncio.gather(own_learned(call, last), *others)):
            return True
    return False


async def own_learned(call: Call, positions: list[Position]) -> bool:
    return all(await asyncio.gather(*(call.service.learned(*position, ROUND) for position in positions)))


async def refused_among(call: Call, hides: list[Position]) -> set[Position] | None:
    """Of hides that are learned. None if no refusal is known, but the owner of one has not answered.

    All workers are asked, because a shard may have moved since.
    """
    urls = _responsive_peers(call)
    answers = await asyncio.gather(*(_refused_at(call, url, hides) for url in urls))
    heard = {url: answer for url, answer in zip(urls, answers, strict=True) if answer is not None}
    refused = set(await own_refused(call, hides)).union(*heard.values())
    owners = set(filter(None, map(call.other_owner, {hide.shard for hide in hides})))
    return refused if refused or owners <= heard.keys() else None


async def own_refused(call: Call, hides: list[Position]) -> list[Position]:
    refused = set(call.service.refused_hides)
    return [hide for hide in hides if (hide.partition, hide.offset) in refused]


def _responsive_peers(call: Call) -> list[str]:
    return list(filter(call.peers.responsive, call.service.peer_urls()))


async def _learned_at(call: Call, url: str, positions: list[Position]) -> bool:
    try:
        return await call.peers.ask(url, "learned", positions, bool, 2 * ROUND)
    except NoAnswerError:
        # A refusal comes at once, and would otherwise make the caller spin.
        await asyncio.sleep(ROUND / 10)
        return False


async def _refused_at(call: Call, url: str, hides: list[Position]) -> list[Position] | None:
    try:
        return await call.peers.ask(url, "refused", hides, list[Position], 2 * ROUND)
    except NoAnswerError:
        return None


def _owner_is_silent(call: Call, shard: int) -> bool:
    """A shard that is merely moving is worth the wait. A dead worker's are held for too long."""
    owner = call.other_owner(shard)
    return owner is not None and not call.peers.responsive(owner)
