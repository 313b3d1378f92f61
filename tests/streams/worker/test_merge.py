import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from models.posts import Post, Posts
from streams.worker.batches import SourcedPosts, has_reached, positions
from streams.worker.merge import ROUND_POSTS, earliest, rising_times

times = st.lists(st.integers(0, 50), min_size=1, max_size=30).map(np.array)


def batch(source, offsets):
    posts = Posts.of([Post("ann", 0, ["python"])] * len(offsets))
    return SourcedPosts(
        posts, np.full(len(offsets), source), positions(*np.array([offsets] * 2)), np.zeros(len(offsets))
    )


@given(times)
def test_the_order_of_a_buffer_never_falls(values):
    assert (np.diff(rising_times(values)) >= 0).all()


@given(times)
def test_a_buffer_in_time_order_keeps_its_times(values):
    assert rising_times(np.sort(values)).tolist() == sorted(values)


def test_one_wrong_clock_moves_no_other_post():
    assert rising_times(np.array([10, 11, 9999, 13, 14, 15])).tolist() == [10, 11, 14, 14, 14, 15]
    assert rising_times(np.array([10, 11, 0, 13, 14])).tolist() == [10, 11, 11, 13, 14]


@given(st.lists(times, min_size=1, max_size=5), st.sampled_from([1, 500]), st.data())
def test_a_round_is_bounded_makes_progress_and_leaves_nothing_earlier(buffers, repeat, data):
    orders = [np.sort(buffer).repeat(repeat) for buffer in buffers]
    horizons = [order[-1] for order in orders if data.draw(st.booleans())]
    counts = earliest(orders, horizons)
    taken = np.concatenate([order[:count] for order, count in zip(orders, counts, strict=True)])
    left = np.concatenate([order[count:] for order, count in zip(orders, counts, strict=True)])
    assert 0 < len(taken) <= ROUND_POSTS + len(orders)
    assert taken.max() <= min([*horizons, *left.tolist(), 50])


def test_posts_that_are_sent_again_are_dropped_even_from_the_middle_of_a_record():
    whole = batch(7, [3, 5, 5, 5, 9])
    marks = {0: {}, 1: {}}
    assert whole.take(slice(3)).raise_marks(marks, np.zeros(3, int)).all()
    assert has_reached(marks[0], 7, 5)
    assert not has_reached(marks[0], 7, 6)
    assert whole.raise_marks(marks, np.zeros(5, int)).tolist() == [False, False, False, True, True]
    assert batch(8, [3, 5]).raise_marks(marks, np.zeros(2, int)).all()
    twice = SourcedPosts.concatenate([whole, whole])
    assert twice.raise_marks(marks, np.ones(10, int)).tolist() == [True] * 5 + [False] * 5
