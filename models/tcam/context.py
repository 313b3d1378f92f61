"""Folding the running interval in, an event at a time: online EM with the themes held still."""

import numpy as np

from models.compiled import inlined_kernel, kernel
from models.tcam.serving import Contexts, Serving

# The chance that the context brings forth a given item that it has not shown before.
_NOVELTY = 1e-3
# Earlier intervals count as this many events in the running one, however busy the stream is.
_CARRIED_EVENTS = 100.0
_FADE = 0.9


@inlined_kernel
def observe(serving: Serving, slot: int, time: int, weight: float) -> None:
    """Share an event out among interests, the context themes and the fresh items (Eq. 4, 13, 15)."""
    table, contexts = serving.table, serving.contexts
    _advance(contexts, int(time // serving.priors.interval))
    if not weight > 0:
        return
    running, row = contexts.running[0], table.row_of_slot[slot]
    entries = range(table.context_starts[row], table.starts[row + 1])

    by_themes = 0.0
    for entry in entries:
        by_themes += contexts.theme_counts[table.theme[entry]] * table.probability[entry]
    by_itself = contexts.fresh_counts[contexts.place_of_slot[slot]] + _NOVELTY * (running.total + 1)
    odds = serving.priors.usual_mixing / (1 - serving.priors.usual_mixing)
    by_interest = odds * table.average_interest[row] * running.total
    ratio = weight / (by_themes + by_itself + by_interest)

    for entry in entries:
        theme = table.theme[entry]
        gain = ratio * contexts.theme_counts[theme] * table.probability[entry]
        contexts.theme_counts[theme] += gain
    _count_fresh(contexts, slot, ratio * by_itself)
    running.total += ratio * (by_themes + by_itself)


@kernel
def release(serving: Serving, slot: int) -> None:
    """Forget a slot's item, before the slot is given to another."""
    table, contexts = serving.table, serving.contexts
    table.slot_of_row[table.row_of_slot[slot]] = -1
    table.row_of_slot[slot] = 0
    place = contexts.place_of_slot[slot]
    contexts.place_of_slot[slot] = 0
    contexts.fresh_slots[place] = -1
    contexts.fresh_counts[place] = contexts.fresh_claims[place] = 0


@kernel
def carried_share(total: float, intervals: int) -> float:
    """How much of a context's counts is kept when that many intervals begin."""
    return min(_FADE, _CARRIED_EVENTS / (total + 1e-9)) * _FADE ** min(intervals - 1, 50)


@kernel
def _advance(contexts: Contexts, interval: int) -> None:
    """When an interval begins, what came before it shrinks to a prior."""
    running = contexts.running[0]
    if interval <= running.interval:
        return
    kept = carried_share(running.total, interval - running.interval)
    for theme in range(len(contexts.theme_counts)):
        contexts.theme_counts[theme] *= kept
    for place in range(len(contexts.fresh_counts)):
        contexts.fresh_counts[place] *= kept
        contexts.fresh_claims[place] *= kept
    running.total *= kept
    running.interval = interval


@kernel
def _count_fresh(contexts: Contexts, slot: int, count: float) -> None:
    place = np.int64(contexts.place_of_slot[slot])
    if place == 0:
        place, least = np.int64(1), contexts.fresh_claims[1]
        for other in range(2, len(contexts.fresh_claims)):
            if contexts.fresh_claims[other] < least:
                place, least = np.int64(other), contexts.fresh_claims[other]
        if contexts.fresh_slots[place] >= 0:
            contexts.place_of_slot[contexts.fresh_slots[place]] = 0
        contexts.place_of_slot[slot] = place
        contexts.fresh_slots[place] = slot
        contexts.fresh_counts[place] = 0
    contexts.fresh_counts[place] += count
    contexts.fresh_claims[place] += count
