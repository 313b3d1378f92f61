"""What the demo replays."""

import time
from pathlib import Path
from typing import NamedTuple

from models.planted import plant
from models.posts import Posts
from streams.reading.files import read_file
from streams.reading.settings import FileSettings, ReadingSettings
from streams.sending.settings import PaceSettings

_POSTS, _HISTORY_POSTS = 90_000, 30_000
# A day passes in about a quarter of a minute, which is slow enough to see a burst come and go.
_POSTS_PER_SECOND = 100


class Stream(NamedTuple):
    history: Posts
    """Sent at once, so that the page has something to show when it is first opened."""
    live: Posts
    pace: PaceSettings
    reading: ReadingSettings
    """For the worker. It gets plain events, whatever the file was like."""


def stream_of(file: Path | None, reading: FileSettings, pace: PaceSettings) -> Stream:
    plain = ReadingSettings(exact_items=reading.exact_items, max_future=reading.max_future)
    if file is not None:
        posts = read_file(file, reading)
        return Stream(posts.take(slice(0)), posts, pace, plain)
    posts = plant(_POSTS, users=600, days=60, end=int(time.time())).posts
    history, live = posts.take(slice(_HISTORY_POSTS)), posts.take(slice(_HISTORY_POSTS, None))
    return Stream(
        history, live, pace if pace.rate or pace.speed else PaceSettings(rate=_POSTS_PER_SECOND), plain
    )
