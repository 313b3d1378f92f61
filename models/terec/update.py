"""The incremental update of section 2.3: choose positive and negative items, and take the steps."""

from typing import NamedTuple, Self

import numpy as np

from models.compiled import Record, inlined_kernel, integer, kernel
from models.items.index import find_slot
from models.items.records import LATEST_USES, Catalog
from models.keys import below, draw
from models.prefetching import prefetch
from models.settings import EngineSettings
from models.terec.reservoir import Reservoirs, count_held, enter
from models.terec.steps import hinge_step, rate
from models.users.history import has_used

MOST_PASSED = 16
_HIGHLY_RATED = 3
_DRAWS = 15
"""From the whole table, whose slots fill in order. Each highly rated item is the best of a share of them."""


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
            np.zeros(max(MOST_PASSED, _DRAWS), np.int32),
            settings.terec_rounds,
            float(settings.terec_step),
            float(settings.terec_shrinkage),
        )


@inlined_kernel
def learn_event(terec: Terec, catalog: Catalog, user: Record, slot: int) -> None:
    """Learn the item that has just become the latest of the user's history."""
    bits = _bits_of(terec, user, user.events)
    positives = sample_positives(terec, catalog.items, catalog.by_key, user, slot, bits)
    negatives = sample_negatives(terec.negatives, catalog.items, catalog.public, user, draw(bits, -1))
    _compete(terec, catalog.items, user, positives, negatives)
    enter(terec.reservoirs, user, catalog.items[slot].key)


@inlined_kernel
def prefetch_negatives(terec: Terec, catalog: Catalog, user: Record) -> None:
    """Those of the user's next event, which arrive from memory while the event is counted."""
    bits = draw(_bits_of(terec, user, user.events + 1), -1)
    for turn in range(_DRAWS):
        prefetch(catalog.items[_drawn(catalog.items, catalog.public, bits, turn)].factors)


@kernel
def learn_choice(terec: Terec, catalog: Catalog, user: Record, taken: int, passed: int) -> None:
    """Section 3.1: the first `passed` of `terec.negatives` lost to the item taken, or to none (slot 0)."""
    bits = _bits_of(terec, user, user.events + user.last_seen)
    positives = sample_positives(terec, catalog.items, catalog.by_key, user, taken, bits)
    _compete(terec, catalog.items, user, positives, passed)


@kernel
def sample_positives(
    terec: Terec, items: np.ndarray, index: np.ndarray, user: Record, slot: int, bits: int
) -> int:
    """The new item, last so that it has the last word, after a uniform sample of the user's reservoir."""
    held, count = count_held(terec.reservoirs, user), 0
    for turn in range(min(held, len(terec.positives) - 1)):
        terec.positives[count] = find_slot(items, index, user.tickets[below(draw(bits, turn), held)].key)
        count += terec.positives[count] > 0
    terec.positives[count] = slot
    return count + 1


@kernel
def sample_negatives(
    negatives: np.ndarray, items: np.ndarray, public: Record, user: Record, bits: int
) -> int:
    """Items that the user has not used: some that the model rates highly, and one that is popular now."""
    for turn in range(_DRAWS):
        negatives[turn] = _drawn(items, public, bits, turn)
    for group in range(_HIGHLY_RATED):
        negatives[group] = _best_rated(items, user, negatives[group:_DRAWS:_HIGHLY_RATED])
    negatives[_HIGHLY_RATED] = _popular(public, draw(bits, _DRAWS))
    count = 0
    for slot in negatives[: _HIGHLY_RATED + 1]:
        negatives[count] = slot
        count += items[slot].users > 0 and not has_used(user, items[slot].key)
    return count


@inlined_kernel
def _bits_of(terec: Terec, user: Record, turn: int) -> int:
    return draw(user.identity + terec.reservoirs.seed, turn)


@kernel
def _drawn(items: np.ndarray, public: Record, bits: int, turn: int) -> int:
    return 1 + below(draw(bits, turn), min(public.births, len(items) - 1))


@kernel
def _best_rated(items: np.ndarray, user: Record, slots: np.ndarray) -> int:
    best, best_rating = 0, np.float32(-np.inf)
    for slot in slots:
        rating = rate(user, items[slot])
        best, best_rating = slot if rating > best_rating else best, max(rating, best_rating)
    return best


@kernel
def _popular(public: Record, bits: int) -> int:
    return integer(public.latest[below(bits, min(public.uses, LATEST_USES))])


@kernel
def _compete(terec: Terec, items: np.ndarray, user: Record, positives: int, negatives: int) -> None:
    for _ in range(terec.rounds if negatives else 0):
        for positive in terec.positives[:positives]:
            hinge_step(
                user, items, integer(positive), terec.negatives[:negatives], terec.step, terec.shrinkage
            )
