"""Base-level learning, from the ACT-R model of memory: activation is Σ age^-d over a user's uses."""

import numpy as np

from models.compiled import kernel
from models.evaluation.baselines.fairness import Barred, barred_items
from models.evaluation.baselines.rules import at_its_best
from models.evaluation.stream import Histories, Replay, Task
from models.lanes import WIDTH, exp2, load, log2, store
from models.tcam.threshold import offer

DECAYS = (0.5, 0.25, 1.0)
RECALLED = 64 * WIDTH
"""How many of the user's latest events count."""


def base_level(task: Task) -> Replay:
    histories, barred = task.stream.histories(np.ones_like(task.stream.is_repeat)), barred_items(task)
    replays = [_with_decay(task, histories, barred, decay) for decay in DECAYS]
    return at_its_best(task, replays)


def _with_decay(task: Task, histories: Histories, barred: Barred, decay: float) -> Replay:
    # Whenever anything is barred, it is all that the user could recall.
    histories = histories._replace(first=np.where(barred.end > barred.first, histories.end, histories.first))
    work = tuple(np.zeros(size, np.float32) for size in (RECALLED, len(task.stream.names), task.settings.k))
    for posts in task.stream.slices:
        lists = task.empty_lists(posts)
        _rank(histories, task.stream.time, decay, posts.start, lists, work)
        yield lists


@kernel
def _rank(
    histories: Histories,
    times: np.ndarray,
    decay: float,
    first_post: int,
    lists: np.ndarray,
    work: tuple[np.ndarray, ...],
) -> None:
    strengths, activations, best = work
    for post in range(first_post, first_post + len(lists)):
        events = slice(max(histories.first[post], histories.end[post] - RECALLED), histories.end[post])
        _strengths(histories.time[events], times[post], decay, strengths)
        _most_active(histories.item[events], strengths, activations, best, lists[post - first_post])


@kernel
def _strengths(times: np.ndarray, now: int, decay: float, out: np.ndarray) -> None:
    for index in range(len(times)):
        out[index] = now - times[index]
    for index in range(0, len(times), WIDTH):
        store(out, index, exp2(log2(load(out, index) + 1) * -decay))


@kernel
def _most_active(
    items: np.ndarray, strengths: np.ndarray, activations: np.ndarray, best: np.ndarray, out: np.ndarray
) -> None:
    """Leaves `activations` at zero, as it found them."""
    for index in range(len(items)):
        activations[np.uint32(items[index])] += strengths[index]
    count, bar = np.int64(0), np.float32(0)
    for index in range(len(items) - 1, -1, -1):
        item = np.uint32(items[index])
        if activations[item] > bar:
            count = offer(out, best, count, items[index], activations[item])
            bar = best[-1] if count == len(best) else bar
        activations[item] = 0
