"""A lesson is a post that is ranked before it is learned: it trains the network and measures live recall.

It stays open until another post begins, because the post's items may come in several records and batches.
"""

import numpy as np

from models.blend.leanings import learn_leanings
from models.blend.network import train
from models.compiled import Record, kernel
from models.keys import below, chance, draw
from models.ranking.records import POOL, Source
from models.settings import LONGEST_LIST

YARDSTICKS = ("trending", "most-recent")
_SERVED, _TRENDING, _MOST_RECENT = range(1 + len(YARDSTICKS))
_EAGER_LESSONS = 40_000
_FIRST_STRIDE = 6
_LESSONS_PER_DOUBLING = 50_000
_MOST_DOUBLINGS = 2
_MOST_TAKEN = 16

LESSON = np.dtype(
    [
        ("pool", POOL),
        ("user", "i8"),
        ("time", "i8"),
        ("stride", "i8"),
        ("has_text", "i8"),
        ("taken_count", "i8"),
        ("predictions", "i8"),
        ("hits", "i8", 1 + len(YARDSTICKS)),
        ("k", "i8"),
        ("trends_only_new", "i8"),
        ("length", "i8"),
        ("served", "i4", LONGEST_LIST),
        ("taken", "i4", _MOST_TAKEN),
    ],
    align=True,
)
"""`user` and `time` are those of the latest post, and `stride` is zero if it is no lesson. `served` is the
serving model's list. A lesson counts as `stride` posts, which keeps the totals unbiased."""


@kernel
def stride_of(network: Record, user: int, time: int, has_text: bool) -> int:
    """One post in so many is a lesson, fewer as the network matures; zero for the others.

    Posts with text mature apart, so that words are learned as fast if they come late.
    """
    lessons = network.text_lessons if has_text else network.lessons
    doublings = min((lessons - _EAGER_LESSONS) // _LESSONS_PER_DOUBLING, _MOST_DOUBLINGS)
    stride: int = 1 if lessons < _EAGER_LESSONS else _FIRST_STRIDE << doublings
    return 0 if below(draw(user, time), stride) else stride


@kernel
def note_list(lesson: Record, served: Record, k: int, trends_only_new: bool) -> None:
    """`served` is the pool of the serving model."""
    lesson.k, lesson.trends_only_new, lesson.length = k, trends_only_new, served.best_count
    for rank in range(served.best_count):
        lesson.served[rank] = served.slots[served.best[rank]]


@kernel
def mark(lesson: Record, use: Record) -> None:
    """The post has turned out to hold this item."""
    lesson.predictions += lesson.stride
    for rank in range(lesson.length):
        lesson.hits[_SERVED] += lesson.stride * (lesson.served[rank] == use.slot)
    for at in range(lesson.pool.count):
        if lesson.pool.slots[at] == use.slot:
            _mark_yardsticks(lesson, at)
            if not use.echo and lesson.taken_count < _MOST_TAKEN:
                lesson.taken[lesson.taken_count] = at
                lesson.taken_count += 1
            break


@kernel
def close(lesson: Record, network: Record, items: np.ndarray) -> bool:
    """Returns whether it taught anything.

    An item that was no candidate teaches nothing: the network could not have chosen it.
    """
    taken = lesson.taken[: lesson.taken_count]
    lesson.stride = lesson.taken_count = 0
    if not len(taken):
        return False
    train(network, lesson.pool, taken, chance(draw(network.lessons, 0)))
    network.lessons += 1
    network.text_lessons += lesson.has_text
    _note_errors(lesson.pool, taken)
    if not network.unused_sources[Source.LEANINGS]:
        learn_leanings(lesson.pool, items)
    return True


@kernel
def _note_errors(pool: Record, taken: np.ndarray) -> None:
    """The loss's gradient by each candidate's score, from which leanings and words' vectors learn."""
    for at in range(pool.count):
        pool.errors[at] = pool.scores[at] * len(taken)
    for at in taken:
        pool.errors[at] -= 1


@kernel
def _mark_yardsticks(lesson: Record, at: int) -> None:
    """What is trending; and the user's latest items, filled up with what is trending.

    Neither list is made: it is enough to count the candidates that would come before this one.
    """
    pool, own = lesson.pool, lesson.pool.own_count
    new_ahead = _count_ahead(pool.trending, own, pool.count, at)
    if not lesson.trends_only_new:
        by_trend = new_ahead + _count_ahead(pool.trending, 0, own, at)
    else:
        by_trend = new_ahead if at >= own else pool.count - own + at
    lesson.hits[_TRENDING] += lesson.stride * (by_trend < lesson.k)
    lesson.hits[_MOST_RECENT] += lesson.stride * ((at if at < own else own + new_ahead) < lesson.k)


@kernel
def _count_ahead(scores: np.ndarray, first: int, end: int, at: int) -> int:
    ahead, its = 0, scores[at]
    for other in range(np.uint64(first), np.uint64(end)):
        ahead += (scores[other] > its) | ((scores[other] == its) & (other < np.uint64(at)))
    return ahead
