import asyncio

from hypothesis import given
from hypothesis import strategies as st

from streams.worker.slicing import Slicer


@given(st.integers(0, 5000), st.booleans())
def test_slices_cover_everything_once_and_in_order(count, backlog):
    things, seen = range(count), []
    asyncio.run(Slicer().run(lambda rows: seen.extend(things[rows]), count, backlog=backlog))
    assert seen == list(things)
