"""A lesson is a post that is ranked before it is learned: it trains the network and measures live recall.

It stays open until another post begins, because the post's items may come in several records and batches.
"""

import numpy as np

from models.blend.leanings import learn_leanings
from models.blend.network import train
from models.compiled import Record, kernel
from models.keys import below, chance, draw
from models.ranking.choice import choose
from models.ranking.records import POOL, Source
from models.settings import LONGEST_LIST

YARDSTICKS = ("trending", "most-recent")
_LISTS = 1 + len(YARDSTICKS)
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
        ("hits", "i8", _LISTS),
        ("lengths", "i8", _LISTS),
        ("lists", "i4", (_LISTS, LONGEST_LIST)),
        ("taken", "i4", _MOST_TAKEN),
    ],
    align=True,
)
"""`user` and `time` are those of the latest post, and `stride` is zero if it is no lesson. `lists` are the
serving model's and the yardsticks'. A lesson counts as `stride` posts, which keeps the totals unbiased."""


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
def note_list(lesson: Record, number: int, pool: Record) -> None:
    lesson.lengths[number] = pool.best_count
    for rank in range(pool.best_count):
        lesson.lists[number, rank] = pool.slots[pool.best[rank]]


@kernel
def note_yardsticks(lesson: Record, k: int, only_new: bool) -> None:
    """What is trending; and the user's latest items, filled up with what is trending."""
    pool = lesson.pool
    for number in range(1, _LISTS):
        for at in range(pool.own_count):
            if number == 2:
                pool.trending[at] = 1 + pool.own_count - at
            elif only_new:
                pool.trending[at] = 0
        choose(pool, pool.trending, k)
        note_list(lesson, number, pool)


@kernel
def mark(lesson: Record, use: Record) -> None:
    """The post has turned out to hold this item."""
    lesson.predictions += lesson.stride
    for number in range(_LISTS):
        for rank in range(lesson.lengths[number]):
            lesson.hits[number] += lesson.stride * (lesson.lists[number, rank] == use.slot)
    if not use.echo and lesson.taken_count < _MOST_TAKEN:
        for at in range(lesson.pool.count):
            if lesson.pool.slots[at] == use.slot:
                lesson.taken[lesson.taken_count] = at
                lesson.taken_count += 1
                break


@kernel
def close(lesson: Record, network: Record, items: np.ndarray) -> bool:
    """Returns whether it taught anything, and if so leaves the loss's gradients in `pool.errors`.

    An item that was no candidate teaches nothing: the network could not have chosen it.
    """
    pool, taken = lesson.pool, lesson.taken[: lesson.taken_count]
    lesson.stride = lesson.taken_count = 0
    if not len(taken):
        return False
    train(network, pool, taken, chance(draw(network.lessons, 0)))
    network.lessons += 1
    network.text_lessons += lesson.has_text
    for at in range(pool.count):
        pool.errors[at] = pool.scores[at] * len(taken)
    for at in taken:
        pool.errors[at] -= 1
    if not network.unused_sources[Source.LEANINGS]:
        learn_leanings(pool, items, pool.errors)
    return True
