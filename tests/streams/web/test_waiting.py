import asyncio
from types import SimpleNamespace

import pytest

from streams.web.calls import Call
from streams.web.guard import Role
from streams.web.peers import NoAnswerError
from streams.web.waiting import Position, refused_among

HIDE = Position(shard=3, partition=1, offset=9)


@pytest.mark.parametrize(
    ("owner", "refused_here", "answer", "expected"),
    [
        ("here", [(1, 9)], [], {HIDE}),
        ("here", [], [], set()),
        ("answering", [], [HIDE], {HIDE}),
        ("answering", [], [], set()),
        ("mute", [], [HIDE], {HIDE}),
        ("mute", [], [], None),
        ("frozen", [], [], None),
    ],
)
def test_only_the_silence_of_its_owner_leaves_a_hide_in_doubt(owner, refused_here, answer, expected):
    async def ask(url, *_):
        if url != "answering":
            raise NoAnswerError
        return answer

    service = SimpleNamespace(
        refused_hides=refused_here,
        owner_url=lambda _: owner,
        peer_urls=lambda: ["answering", "mute", "frozen"],
    )
    peers = SimpleNamespace(ask=ask, responsive=lambda url: url != "frozen")
    assert asyncio.run(refused_among(Call(service, peers, Role.ADMIN), [HIDE])) == expected
