"""The worker's own engine on a recorded stream: its fresh lists, and those that it would have published."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import repeat

import numpy as np

from models.engine import Engine
from models.evaluation.stream import NO_ITEM, SlicedLists, Stream, Task
from models.items.side import LaidOutThemes
from models.lists import Lists
from models.posts import Posts
from models.tcam.settings import Variant

_LONGEST_BATCH = 4


def fresh(task: Task, engine: Engine | None = None) -> SlicedLists:
    """What a request over HTTP would have been answered just before each post, for k up to 32."""
    stream, engine, numbers = task.stream, engine or Engine(task.settings), _numbers(task.stream.names)
    for posts in _refitting(engine, task):
        first, rows = _rows(stream, posts)
        lists = engine.replay(rows, new=task.new, drafts=task.drafts(rows.text) if task.half_typed else None)
        yield _numbered(lists, numbers)[stream.first_row[posts] - first]


def published(task: Task) -> SlicedLists:
    """What a reader of the topics would have held: the user's last list, or else the trending one."""
    stream, engine, numbers = task.stream, Engine(task.settings), _numbers(task.stream.names)
    held: dict[str, np.ndarray] = {}
    for posts in _refitting(engine, task):
        lists = []
        for batch in _batches(stream, posts):
            users = stream.users[stream.user[batch]].tolist()
            unknown = any(user not in held for user in users)
            trending = _numbered(engine.trending_list(), numbers)[0] if unknown else None
            lists += [held.get(user, trending) for user in users]
            engine.learn(_rows(stream, batch)[1])
            made = engine.take_lists()
            for user in made.gone:
                held.pop(user, None)
            held.update(zip(made.user, _numbered(made, numbers), strict=True))
        yield np.array(lists)


def _refitting(engine: Engine, task: Task) -> Iterator[slice]:
    """The stream's slices. As in a worker, events do not wait for a refit: it takes effect a slice later."""
    for posts in task.stream.slices:
        refit = _begin_refit(engine) if engine.refit_due else None
        if refit and task.refitter:
            refit = task.refitter.submit(refit).result
        yield posts
        if refit:
            engine.side.install(refit())


def _begin_refit(engine: Engine) -> Callable[[], LaidOutThemes]:
    """What it returns does the rest, in any thread, and always with the same result."""
    job = cache(engine.begin_refit())
    if Variant.behind(engine.settings.model).weighted:
        # It reads counts that the next slice changes.
        job()
    return lambda: engine.side.lay_out(job().run())


def _batches(stream: Stream, posts: slice) -> Iterator[slice]:
    """As a worker that keeps up sees them: a user's list is out before their next post arrives."""
    start, users = posts.start, set[int]()
    for post, user in enumerate(stream.user[posts].tolist(), posts.start):
        if user in users or len(users) == _LONGEST_BATCH:
            yield slice(start, post)
            start, users = post, set()
        users.add(user)
    yield slice(start, posts.stop)


def _rows(stream: Stream, posts: slice) -> tuple[int, Posts]:
    """The rows of those posts, with the actions that follow them, and the index of the first."""
    first = int(stream.first_row[posts.start]) if posts.start else 0
    end = stream.first_row[posts.stop] if posts.stop < len(stream) else len(stream.rows)
    return first, stream.rows.take(slice(first, end))


def _numbers(names: np.ndarray) -> dict[str, int]:
    return {name: number for number, name in enumerate(names)}


def _numbered(lists: Lists, numbers: dict[str, int]) -> np.ndarray:
    items: np.ndarray = np.fromiter(map(numbers.get, lists.names, repeat(NO_ITEM)), np.int32)[lists.entry]
    items[np.arange(items.shape[1]) >= lists.length[:, None]] = NO_ITEM
    return items
