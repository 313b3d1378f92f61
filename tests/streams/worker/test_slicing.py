import asyncio

from hypothesis import given
from hypothesis import strategies as st

from streams.worker.slicing import Pace, Slicer


@given(st.integers(0, 5000), st.booleans())
def test_slices_cover_everything_once_and_in_order(count, backlog):
    things, seen = range(count), []
    asyncio.run(Slicer(Pace(lambda: backlog)).run(lambda rows: seen.extend(things[rows]), count))
    assert seen == list(things)


def test_a_backlog_is_learned_in_large_slices_until_someone_asks_for_a_list():
    pace, caught_up = Pace(lambda: True), Slicer(Pace(lambda: False))
    assert Slicer(pace).size(1) > caught_up.size(1)
    pace.note_request()
    assert Slicer(pace).size() == caught_up.size(1)
