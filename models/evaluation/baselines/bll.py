"""Base-level learning, from the ACT-R model of memory: activation is Σ age^-d over a user's uses."""

from itertools import tee
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from models.compiled import kernel
from models.evaluation.baselines.fairness import barred_items
from models.evaluation.baselines.rules import at_its_best
from models.evaluation.stream import Histories, SlicedLists, Task
from models.lanes import WIDTH, exp2, load, log2, store
from models.selecting import select_best

DECAYS = (0.5, 0.25, 1.0)
RECALLED = 64 * WIDTH
"""How many of the user's latest events count."""
_OLDEST = 2**31 - 1


class _Work(NamedTuple):
    strengths: np.ndarray
    """[decay, recalled event]"""
    activations: np.ndarray
    """[decay, place], where `items` has the item of each place."""
    items: np.ndarray
    places: np.ndarray
    """For each item, one more than its place while a post is ranked. Otherwise zero."""
    best: np.ndarray
    best_scores: np.ndarray


def base_level(task: Task) -> SlicedLists:
    copies = tee(_with_each_decay(task), len(DECAYS))
    return at_its_best(task, [map(itemgetter(at), copy) for at, copy in enumerate(copies)])


def _with_each_decay(task: Task) -> SlicedLists:
    """Lists as [decay, post, k]."""
    histories, barred = task.stream.histories(np.ones_like(task.stream.is_repeat)), barred_items(task)
    # Whenever anything is barred, it is all that the user could recall.
    histories = histories._replace(first=np.where(barred.end > barred.first, histories.end, histories.first))
    work = _Work(
        strengths=np.zeros((len(DECAYS), RECALLED + WIDTH), np.float32),
        activations=np.zeros((len(DECAYS), RECALLED + WIDTH), np.float32),
        items=np.zeros(RECALLED + 1, np.int32),
        places=np.zeros(len(task.stream.names), np.uint32),
        best=np.zeros(RECALLED, np.int32),
        best_scores=np.zeros(RECALLED, np.float32),
    )
    for posts in task.stream.slices:
        lists = np.stack([task.empty_lists(posts)] * len(DECAYS))
        _rank(histories, task.stream.time, DECAYS, posts.start, lists, work)
        yield lists


@kernel
def _rank(
    histories: Histories,
    times: np.ndarray,
    decays: tuple[float, ...],
    first_post: int,
    lists: np.ndarray,
    work: _Work,
) -> None:
    for post in range(first_post, first_post + lists.shape[1]):
        events = slice(max(histories.first[post], histories.end[post] - RECALLED), histories.end[post])
        _fade(histories.time[events], times[post], decays, work.strengths)
        count = _activate(histories.item[events], decays, work)
        for decay in range(len(decays)):
            kept = select_best(work.activations[decay, :count], lists.shape[2], work.best, work.best_scores)
            for rank in range(kept):
                lists[decay, post - first_post, rank] = work.items[work.best[rank]]


@kernel
def _fade(times: np.ndarray, now: int, decays: tuple[float, ...], strengths: np.ndarray) -> None:
    for index in range(len(times)):
        strengths[0, index] = np.int32(min(now - times[index], _OLDEST))
    for index in range(0, len(times), WIDTH):
        log_age = log2(load(strengths, (0, index)) + 1)
        for at, decay in enumerate(decays):
            store(strengths, (at, index), exp2(log_age * -decay))


@kernel
def _activate(items: np.ndarray, decays: tuple[float, ...], work: _Work) -> int:
    """Sum the strengths by item, the latest item first. Returns how many items there are."""
    for decay in range(len(decays)):
        for at in range(0, len(items), WIDTH):
            store(work.activations, (decay, at), 0)
    count = 0
    for back in range(len(items)):
        # Unsigned, to spare numba's test for a negative index.
        event = np.uint64(len(items) - 1 - back)
        item = work.items[np.uint64(count)] = np.uint32(items[event])
        known = work.places[item]
        count += known == 0
        place = work.places[item] = known if known else np.uint32(count)
        for decay in range(len(decays)):
            work.activations[decay, place - np.uint32(1)] += work.strengths[decay, event]
    for item in work.items[:count]:
        work.places[item] = 0
    return count
