"""The way of a post through the models: rank first, learn second."""

import numpy as np

from models.batching import Batch
from models.blend import lessons
from models.blend.peers import meet
from models.compiled import Record, inlined_kernel, integer, kernel
from models.items.clock import END_OF_TIME, own_time, witness
from models.items.counting import count_use, count_words, set_blocked
from models.items.inbox import count_arrivals
from models.posts import Action
from models.prefetching import prefetch_record
from models.ranking.before import Replay, rank_before
from models.ranking.records import Request
from models.state import State
from models.terec.steps import start_factors
from models.terec.update import MOST_PASSED, learn_choice, learn_event, prefetch_negatives
from models.users import feedback
from models.users.history import note_predecessors, note_visit, remember
from models.users.records import HEADER
from models.words.embedding import learn_affinities
from models.words.tokens import span

_USER_HEADER_SIZE = HEADER.itemsize


@kernel
def learn_batch(state: State, batch: Batch, served: Request, replay: Replay) -> None:
    """Forgets must come last, and the caller wipes their users."""
    arrivals = batch.others_uses
    for row in range(len(batch.user)):
        user, action, time = state.users[batch.user[row]], batch.action[row], batch.time[row]
        if len(arrivals):
            reached = own_time(state.catalog.public.clock, time)
            arrivals = arrivals[count_arrivals(state.catalog, state.serving, arrivals, reached) :]
        _prefetch(state, batch, min(row + 1, len(batch.user) - 1))
        is_current = time >= user.forgotten_before
        is_post = action == Action.USE and is_current and feedback.is_new_post(user, batch.id[row])
        if is_post:
            witness(state.catalog.public.clock, user.identity, time)
        rank_before(state, served, replay, user, time, batch.tokens, row, is_post)

        items = batch.items.values[span(batch.items, row)]
        if is_post:
            _learn_post(state, batch, row)
        elif action == Action.FORGET:
            user.forgotten_before = max(user.forgotten_before, 1 + max(time, user.last_seen))
        elif action == Action.BLOCK or action == Action.UNBLOCK:
            # Now, for the batch's later posts. `actions.py` records it afterwards.
            set_blocked(state.catalog, items, action == Action.BLOCK)
            continue
        elif action != Action.USE and is_current:
            batch.refused[row] = not _set_hidden(state, user, items, time, action == Action.HIDE)
        else:
            continue
        batch.changed[row] = True
    count_arrivals(state.catalog, state.serving, arrivals, END_OF_TIME)


@inlined_kernel
def _prefetch(state: State, batch: Batch, row: int) -> None:
    """Learning waits for memory more than it computes, so each row's records are asked for a row ahead."""
    prefetch_record(state.users, integer(batch.user[row]), _USER_HEADER_SIZE)
    for slot in batch.items.values[span(batch.items, row)]:
        prefetch_record(state.catalog.items, integer(slot), state.catalog.items.itemsize)


@inlined_kernel
def _learn_post(state: State, batch: Batch, row: int) -> None:
    catalog, user, lesson = state.catalog, state.users[batch.user[row]], state.lesson
    time, uses = own_time(catalog.public.clock, batch.time[row]), batch.uses[span(batch.items, row)]
    if not user.events:
        start_factors(user.factors, user.identity)
        start_factors(user.taste, ~user.identity)
    note_visit(user, batch.time[row], time, catalog.interval)

    for at, slot in enumerate(batch.items.values[span(batch.items, row)]):
        use, key = uses[at], catalog.items[slot].key
        if not slot:
            user.events += 1
            continue
        use.user, use.shard, use.time, use.row = user.identity, user.shard, batch.time[row], row
        use.slot, use.rating = slot, batch.weight[row]
        prefetch_negatives(state.terec, catalog, user)
        remember(user, state.shelves[user.shelf], key, time, catalog.interval, use)
        note_predecessors(user, catalog.items, catalog.by_key, use)
        if lesson.stride:
            lessons.mark(lesson, use)
        count_use(catalog, state.serving, use)
        if not use.echo:
            meet(user, catalog.items[slot], catalog.public, use)
            learn_event(state.terec, catalog, user, integer(slot))

    _learn_shown(state, user, batch.shown.values[span(batch.shown, row)], uses)
    # A post with text is whole in one row, and its words do not outlive the batch.
    if lesson.stride and lesson.pool.has_draft and lessons.close(lesson, state.network, catalog.items):
        slots = lesson.pool.slots[: lesson.pool.count]
        learn_affinities(state.words.embedding, batch.tokens, row, slots, lesson.pool.errors)
    count_words(state.words, batch.tokens, uses, state.pool.tags)


@inlined_kernel
def _learn_shown(state: State, user: Record, shown: np.ndarray, uses: np.ndarray) -> None:
    items, passed = state.catalog.items, 0
    if len(shown):
        feedback.fade_passes(user)
    for slot in shown:
        is_passed = items[slot].events > 0 and passed < MOST_PASSED
        for use in uses:
            is_passed &= use.slot != slot
        # Like an echo, passing an item over yet again says nothing more about the item.
        if is_passed and feedback.note_pass(user, items[slot].key):
            state.terec.negatives[passed] = slot
            passed += 1
    taken = 0
    for use in uses:
        feedback.pardon(user, items[use.slot].key)
        taken = taken or integer(use.slot * (not use.echo))
    if passed and (taken or not len(uses)):
        learn_choice(state.terec, state.catalog, user, taken, passed)


@kernel
def _set_hidden(state: State, user: Record, slots: np.ndarray, time: int, hidden: bool) -> bool:
    """Returns whether there was room for all."""
    catalog, keys, fitted = state.catalog, state.shelves[user.shelf].hidden, True
    user.last_seen = max(user.last_seen, own_time(catalog.public.clock, time))
    for slot in slots:
        if slot:
            fitted &= feedback.set_hidden(user, keys, catalog.items[slot].key, hidden)
    return fitted
