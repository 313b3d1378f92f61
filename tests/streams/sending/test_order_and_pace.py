import tempfile
import threading

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from models.posts import Post, Posts
from streams.sending.pacing import Schedule, paced
from streams.sending.settings import PaceSettings
from streams.sending.spool import Spool


@given(st.lists(st.lists(st.integers(0, 6), min_size=1, max_size=6), max_size=12))
def test_the_spool_sorts_by_time_and_keeps_ties_in_order(batches):
    added = [
        [Post(f"{batch} {row}", time) for row, time in enumerate(times)]
        for batch, times in enumerate(batches)
    ]
    with tempfile.TemporaryFile() as file:
        spool = Spool(file, run_batches=2, piece_rows=3)
        for posts in added:
            spool.add(Posts.of(posts))
        users = [user for posts in spool.in_time_order() for user in posts.user]
    in_order = sorted((post for posts in added for post in posts), key=lambda post: post.time)
    assert users == [post.user for post in in_order]


def due(*batches, **pace):
    schedule = Schedule(PaceSettings(**pace))
    return [moment for times in batches for moment in schedule.due(np.array(times)).tolist()]


def test_rate_spaces_records_evenly():
    assert due([5, 5], [900], rate=4) == [0, 0.25, 0.5]


def test_speed_shortens_gaps_and_never_goes_back():
    assert due([100, 120], [110, 160], speed=10) == [0, 2, 2, 6]


def test_rate_limits_the_bursts_of_a_replay():
    assert due([0, 0, 100, 100], speed=10, rate=2) == [0, 0.5, 10, 10.5]


def test_an_event_of_1970_is_not_waited_out():
    assert due([0, 1_700_000_000, 1_700_000_010], speed=10) == [0, 0, 1]


def test_stopping_ends_a_wait():
    stop = threading.Event()
    slices = paced([Posts.of([Post("ann", 0), Post("bob", 10**6)])], PaceSettings(speed=1), stop)
    assert list(next(slices).user) == ["ann"]
    stop.set()
    assert list(slices) == []
