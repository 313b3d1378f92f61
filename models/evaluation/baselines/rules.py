"""Topic Popularity, and a user's most recent and most frequent items.

In each, an event only ever raises the score of its own item. So the scores are worked out for all events
at once, and the replay keeps a short ranking up to date.
"""

from collections.abc import Sequence
from itertools import tee
from typing import NamedTuple

import numpy as np

from models.compiled import kernel
from models.durations import DAY, HOUR, MINUTE
from models.evaluation.baselines.fairness import Barred, barred_items, best_so_far, copy_allowed, filled
from models.evaluation.stream import NO_ITEM, SlicedLists, Task
from models.posts import Ragged, starts_of

HALF_LIVES = (DAY, 15 * MINUTE, HOUR, 4 * HOUR, 7 * DAY, 30 * DAY, 365 * DAY)


class _Rankings(NamedTuple):
    """A run for each group of posts, best first."""

    starts: np.ndarray
    item: np.ndarray
    score: np.ndarray


def popular(task: Task) -> SlicedLists:
    """By everybody's uses, each fading with a half-life."""
    stream, barred = task.stream, barred_items(task)
    everybody = np.zeros_like(stream.user)
    item, time = stream.items.values, stream.time[stream.event_post] - stream.time[0]
    counts = (_log_counts(item, time / half_life) for half_life in HALF_LIVES)
    return best_so_far(task, [_ranked(task, barred, everybody, count, barred.depth) for count in counts])


def at_its_best(task: Task, settings: Sequence[SlicedLists]) -> SlicedLists:
    """A model's lists under each of its settings, filled up with popular items and then chosen between."""
    replays = list(map(filled, settings, tee(popular(task), len(settings))))
    return best_so_far(task, replays) if len(replays) > 1 else replays[0]


def most_recent(task: Task) -> SlicedLists:
    return _personal(task, np.arange(len(task.stream.event_post), dtype=np.float64))


def most_frequent(task: Task) -> SlicedLists:
    """Among equals, the more recent."""
    pair = task.stream.event_pair
    uses = np.exp2(_log_counts(pair, np.zeros(len(pair)))).round()
    return _personal(task, uses * 2**32 + np.arange(len(pair)))


def _personal(task: Task, scores: np.ndarray) -> SlicedLists:
    return at_its_best(task, [_ranked(task, barred_items(task), task.stream.user, scores, task.settings.k)])


def _ranked(task: Task, barred: Barred, group: np.ndarray, scores: np.ndarray, depth: int) -> SlicedLists:
    """`group` says which ranking each post uses, and `scores` what each event raises its item to."""
    starts = starts_of(np.minimum(np.bincount(group, task.stream.items.lengths), depth).astype(np.int64))
    rankings = _Rankings(starts, np.full(starts[-1], NO_ITEM, np.int32), np.full(starts[-1], -np.inf))
    for posts in task.stream.slices:
        lists = task.empty_lists(posts)
        _rank_then_learn(rankings, barred, group, task.stream.items, scores, posts.start, lists)
        yield lists


def _log_counts(keys: np.ndarray, log_weights: np.ndarray) -> np.ndarray:
    """For each event, log2 of the sum of the weights of its key so far."""
    counts = np.empty(len(keys))
    _accumulate(keys, log_weights, np.full(keys.max() + 1, -np.inf), counts)
    return counts


@kernel
def _accumulate(keys: np.ndarray, log_weights: np.ndarray, totals: np.ndarray, counts: np.ndarray) -> None:
    for event, key in enumerate(keys):
        counts[event] = totals[key] = np.logaddexp2(totals[key], log_weights[event])


@kernel
def _rank_then_learn(
    rankings: _Rankings,
    barred: Barred,
    group: np.ndarray,
    items: Ragged,
    scores: np.ndarray,
    first_post: int,
    lists: np.ndarray,
) -> None:
    for post in range(first_post, first_post + len(lists)):
        run = slice(rankings.starts[group[post]], rankings.starts[group[post] + 1])
        ranking = rankings.item[run]
        copy_allowed(ranking, barred, post, lists[post - first_post])
        for event in range(items.starts[post], items.starts[post + 1]):
            _raise(ranking, rankings.score[run], items.values[event], scores[event])


@kernel
def _raise(ranking: np.ndarray, scores: np.ndarray, item: int, score: float) -> None:
    """Insert the item, and move those below it down as far as its former place."""
    if score < scores[-1]:
        return
    moving, moving_score = item, score
    for place in range(len(ranking)):
        if scores[place] <= score:
            moving, ranking[place] = ranking[place], moving
            moving_score, scores[place] = scores[place], moving_score
            if moving == item or moving_score == -np.inf:
                return
