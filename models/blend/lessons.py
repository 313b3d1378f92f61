"""A lesson is a post that is ranked before it is learned: it trains the network and measures live recall.

It stays open until another post begins, because the post's items may come in several records and batches.
"""

import numpy as np

from models.blend.network import train
from models.compiled import Record, kernel
from models.keys import chance, draw
from models.ranking.choice import choose
from models.ranking.records import POOL
from models.settings import LONGEST_LIST
from models.words.embedding import Embedding, learn_affinities
from models.words.tokens import Tokens

YARDSTICKS = ("trending", "most-recent")
_LISTS = 1 + len(YARDSTICKS)
_LESSONS_PER_STRIDE = 12_000
_STRIDE_DOUBLINGS = 5
_MOST_TAKEN = 16

LESSON = np.dtype(
    [
        ("pool", POOL),
        ("user", "i8"),
        ("time", "i8"),
        ("stride", "i8"),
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
def stride_of(network: Record, user: int, time: int, seed: int) -> int:
    """One post in so many is a lesson, fewer as the network matures; zero for the others."""
    stride: int = 1 << min(network.lessons // _LESSONS_PER_STRIDE, _STRIDE_DOUBLINGS)
    return 0 if draw(user + seed, time) & stride - 1 else stride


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
def close(lesson: Record, network: Record) -> None:
    """An item that was no candidate teaches nothing: the network could not have chosen it."""
    if lesson.taken_count:
        train(network, lesson.pool, lesson.taken[: lesson.taken_count], chance(draw(network.lessons, 0)))
        network.lessons += 1
    lesson.stride = lesson.taken_count = 0


@kernel
def close_with_words(lesson: Record, network: Record, embedding: Embedding, texts: Tokens, row: int) -> None:
    """A post with text is whole in one row, and its words do not outlive the batch."""
    pool, taken = lesson.pool, lesson.taken[: lesson.taken_count]
    close(lesson, network)
    if len(taken):
        for at in range(pool.count):
            pool.scores[at] *= len(taken)
        for at in taken:
            pool.scores[at] -= 1
        learn_affinities(embedding, texts, row, pool.slots[: pool.count], pool.scores)
