"""The temporal reservoir of section 2.2, one for each shard.

A place holds only the stamp t of its event; the event itself is a ticket in its user's row, which makes the
rows the reservoir's index by user. Which events are accepted and which are replaced depends on nothing but
t, so t is all that has to be stored.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from models.compiled import Record, integer, kernel
from models.keys import below, chance, draw
from models.users.records import TICKETS, Section

# After this many times c events, an earlier one is left with a chance of e**-30.
_TURNOVERS = 30
_STAMP_MASK = 2**32 - 1


class Reservoirs(NamedTuple):
    stamps: np.ndarray
    """[shard, place]"""
    offered: np.ndarray
    """t: how many events each shard has offered."""
    seed: int

    @classmethod
    def empty(cls, shards: int, size: int, seed: int) -> Self:
        return cls(np.zeros((shards, size), np.uint32), np.zeros(shards, np.int64), seed)

    def restore(self, shard: int, offered: int) -> None:
        self.stamps[shard] = 0
        self.offered[shard] = max(0, offered - _TURNOVERS * self.stamps.shape[1])
        _catch_up(self, shard, offered)


@kernel
def offer_event(reservoirs: Reservoirs, shard: int) -> int:
    """The place that the shard's next event takes, or -1."""
    reservoirs.offered[shard] += 1
    stamps, turn = reservoirs.stamps[shard], reservoirs.offered[shard]
    bits = draw(reservoirs.seed + (shard << 32), turn)
    if turn > len(stamps) and chance(bits) < len(stamps) / turn:
        return -1
    place: int = turn - 1 if turn <= len(stamps) else _victim(stamps, turn, bits)
    stamps[place] = turn
    return place


@kernel
def enter(reservoirs: Reservoirs, user: Record, key: int) -> None:
    """Offer the user's new event. Of one user's events, only the latest `TICKETS` are kept track of."""
    place = offer_event(reservoirs, user.shard)
    if place >= 0:
        if user.lengths[Section.TICKETS] == TICKETS:
            _keep_held(reservoirs.stamps[user.shard], user, 1)
        ticket = user.tickets[user.lengths[Section.TICKETS]]
        ticket.key, ticket.place, ticket.stamp = key, place, reservoirs.offered[user.shard]
        user.lengths[Section.TICKETS] += 1


@kernel
def count_held(reservoirs: Reservoirs, user: Record) -> int:
    """Discard the tickets of events that have been replaced, and say how many are left."""
    _keep_held(reservoirs.stamps[user.shard], user, 0)
    return integer(user.lengths[Section.TICKETS])


@kernel
def _keep_held(stamps: np.ndarray, user: Record, first: int) -> None:
    kept = 0
    for at in range(first, user.lengths[Section.TICKETS]):
        ticket = user.tickets[at]
        is_held = ticket.place < len(stamps) and stamps[ticket.place] == ticket.stamp
        user.tickets[kept] = ticket
        kept += is_held
    user.lengths[Section.TICKETS] = kept


@kernel
def _victim(stamps: np.ndarray, turn: int, bits: int) -> int:
    """By rejection, with a chance in proportion to 1 − P(s_i ∈ R), where P ∝ exp(1 / (t − i)) (Eq. 1)."""
    # The sum of Eq. 1 over a reservoir in which the latest events are nearly all present.
    normaliser = len(stamps) + math.log(len(stamps)) + 1
    while True:
        bits = draw(bits, 0)
        place = below(bits, len(stamps))
        age = max((turn - stamps[place]) & _STAMP_MASK, 1)
        roll = chance(draw(bits, 1)) * normaliser
        if roll >= math.e or roll >= math.exp(1 / age):
            return place


@kernel
def _catch_up(reservoirs: Reservoirs, shard: int, offered: int) -> None:
    while reservoirs.offered[shard] < offered:
        offer_event(reservoirs, shard)
