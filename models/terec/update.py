"""The incremental update of section 2.3: choose positive and negative items, and take the steps."""

from typing import NamedTuple, Self

import numpy as np

from models.compiled import Record, kernel
from models.items.records import LATEST_USES, Catalog
from models.keys import below, draw
from models.settings import EngineSettings
from models.terec.reservoir import Reservoirs, holds, offer_event
from models.terec.steps import hinge_step, rate
from models.users.history import find_entry, slot_of_entry, used_earlier
from models.users.records import HISTORY, Section

MOST_PASSED = 16
_HIGHLY_RATED = 2
_DRAWS_PER_HIGHLY_RATED = 4
_POPULAR = 2


class Terec(NamedTuple):
    reservoirs: Reservoirs
    positives: np.ndarray
    """Room for SP_u."""
    negatives: np.ndarray
    """Room for SN_u."""
    rounds: int
    step: float
    shrinkage: float

    @classmethod
    def of(cls, settings: EngineSettings) -> Self:
        return cls(
            Reservoirs.empty(settings.shards, settings.reservoir_size, settings.seed),
            np.zeros(1 + settings.terec_positives, np.int32),
            np.zeros(max(_HIGHLY_RATED + _POPULAR, MOST_PASSED), np.int32),
            settings.terec_rounds,
            float(settings.terec_step),
            float(settings.terec_shrinkage),
        )


@kernel
def learn_event(terec: Terec, catalog: Catalog, user: Record, slot: int) -> None:
    """Learn the item that has just become the latest of the user's history."""
    bits = draw(user.identity + terec.reservoirs.seed, user.events)
    positives = sample_positives(terec, catalog.items, catalog.index, user, slot, bits)
    negatives = sample_negatives(terec.negatives, catalog.items, catalog.public, user, draw(bits, -1))
    _compete(terec, catalog.items, user, positives, negatives)

    place = offer_event(terec.reservoirs, user.shard)
    if place >= 0:
        entry = user.history[user.lengths[Section.HISTORY] - 1]
        entry.reservoir_place, entry.reservoir_stamp = place, terec.reservoirs.offered[user.shard]


@kernel
def learn_choice(terec: Terec, catalog: Catalog, user: Record, taken: int, passed: int) -> None:
    """Section 3.1: the first `passed` of `terec.negatives` lost to the item taken, or to none (slot 0)."""
    bits = draw(user.identity + terec.reservoirs.seed, user.events + user.last_seen)
    positives = sample_positives(terec, catalog.items, catalog.index, user, taken, bits)
    _compete(terec, catalog.items, user, positives, passed)


@kernel
def sample_positives(
    terec: Terec, items: np.ndarray, index: np.ndarray, user: Record, slot: int, bits: int
) -> int:
    """The new item, last so that it has the last word, after a uniform sample of the user's reservoir."""
    length, count = np.int64(user.lengths[Section.HISTORY]), 0
    held = 0
    for place in range(length):
        held += holds(terec.reservoirs, user.shard, user.history[place])
    wanted = min(held, len(terec.positives) - 1)
    for turn in range(HISTORY if wanted else 0):
        entry = user.history[below(draw(bits, turn), length)]
        if holds(terec.reservoirs, user.shard, entry):
            terec.positives[count] = slot_of_entry(entry, items, index)
            count += terec.positives[count] > 0
            if count == wanted:
                break
    terec.positives[count] = slot
    return count + 1


@kernel
def sample_negatives(
    negatives: np.ndarray, items: np.ndarray, public: Record, user: Record, bits: int
) -> int:
    """Items that the user has not used: some that the model rates highly, and some that are popular now."""
    count = 0
    for turn in range(_HIGHLY_RATED + _POPULAR):
        if turn < _HIGHLY_RATED:
            slot = _highly_rated(items, public, user, draw(bits, turn))
        else:
            slot = _popular(public, draw(bits, turn))
        key = items[slot].key
        if items[slot].users and find_entry(user, key) < 0 and not used_earlier(user, key):
            negatives[count] = slot
            count += 1
    return count


@kernel
def _highly_rated(items: np.ndarray, public: Record, user: Record, bits: int) -> int:
    """The best of a few items drawn evenly from the table, whose slots fill in order."""
    best, best_rating = 0, -np.inf
    for turn in range(_DRAWS_PER_HIGHLY_RATED):
        slot = 1 + below(draw(bits, turn), min(public.births, len(items) - 1))
        rating = rate(user, items[slot])
        if rating > best_rating:
            best, best_rating = slot, rating
    return best


@kernel
def _popular(public: Record, bits: int) -> int:
    return np.int64(public.latest[below(bits, min(public.uses, LATEST_USES))])  # type: ignore[return-value]


@kernel
def _compete(terec: Terec, items: np.ndarray, user: Record, positives: int, negatives: int) -> None:
    for _ in range(terec.rounds if negatives else 0):
        for positive in terec.positives[:positives]:
            hinge_step(
                user, items, np.int64(positive), terec.negatives[:negatives], terec.step, terec.shrinkage
            )
