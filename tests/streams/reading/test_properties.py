import copy
import json

from hypothesis import given, settings
from hypothesis import strategies as st

from streams.reading.kinds.chunks import Chunk
from streams.reading.kinds.tables import Table
from streams.reading.settings import ReadingSettings
from streams.sending.encoding import records_of
from tests.streams.reading.fuzz import check_record
from tests.streams.reading.samples import ONE_OF_EACH
from tests.streams.reading.verdicts import NOW, TIME, read, reader_with, rows

names = (
    st.text(max_size=8)
    | st.sampled_from(["#", " #Tea ", "ß", "x" * 128, "😀" * 129, "ﷺ" * 30])
    | st.integers()
)
times = st.integers() | st.sampled_from(
    [0, 1, TIME, TIME * 1000, NOW + 86_400, NOW + 86_401, 10**12, 10**13, 20231114, 14112023, 20231131,
     202311142213, 20231114221320, "1970-08-23T03:45:14Z"]
)  # fmt: skip
plain_events = st.fixed_dictionaries({"user": names, "item": names}, optional={"time": times})
texts = st.lists(
    st.sampled_from(["#Tea", "#tea", "＃茶#", "word", "https://t.co/a#b", " ", "x" * 10_001])
).map(" ".join)
tags = st.sampled_from(["Tea", "#tea", 7, "7"])
whole_posts = st.fixed_dictionaries(
    {"user": st.just("ann") | names},
    optional={
        "items": st.none() | st.lists(tags | names, max_size=4) | st.just(list(range(1001))),
        "text": texts,
        "time": st.just(TIME) | times,
        "id": names,
        "id_hash": st.integers(-1, 2**64),
    },
)
anything = st.recursive(
    st.none() | st.booleans() | st.floats(allow_nan=False, allow_infinity=False) | names,
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "text", "user"]), inner)
    ),
    max_leaves=4,
)


@st.composite
def damaged_messages(draw):
    """A real shape with any one value replaced."""
    message = parent = copy.deepcopy(draw(st.sampled_from(ONE_OF_EACH)))
    while True:
        key = draw(st.sampled_from(list(parent) if type(parent) is dict else range(len(parent))))
        if not (parent[key] and type(parent[key]) in (dict, list) and draw(st.booleans())):
            parent[key] = draw(anything)
            return json.dumps(message).encode()
        parent = parent[key]


records = (
    st.none()
    | st.binary(max_size=20)
    | plain_events
    | whole_posts
    | st.sampled_from(ONE_OF_EACH)
    | damaged_messages()
)


@settings(max_examples=400)
@given(st.binary() | damaged_messages())
def test_any_bytes_give_posts_a_skip_or_a_rejection(value):
    check_record(value)


@given(st.lists(records, max_size=8), st.booleans())
def test_a_records_verdict_does_not_depend_on_its_neighbours(batch, actions):
    together, alone = read(*batch, actions=actions), [read(record, actions=actions) for record in batch]
    assert rows(together.posts) == [row for one in alone for row in rows(one.posts)]
    assert list(together.origin) == [index for index, one in enumerate(alone) for _ in one.origin]
    assert together.rejected == [
        no._replace(index=index) for index, one in enumerate(alone) for no in one.rejected
    ]
    assert together.skipped == sum(one.skipped for one in alone)


@settings(max_examples=200)
@given(
    st.lists(plain_events | whole_posts, min_size=1, max_size=4),
    st.booleans(),
    st.sampled_from([NOW * 1000, NOW * 1000, 0, -1, 2**62]),
)
def test_the_fast_lanes_agree_with_the_general_reader(events, exact_items, timestamp):
    reader = reader_with(exact_items=exact_items)
    # No lane takes an array.
    fast, general = (
        reader.read([json.dumps(one).encode() for one in batch], [timestamp] * len(batch), actions=True)
        for batch in (events, [[event] for event in events])
    )
    assert (rows(fast.posts), list(fast.origin)) == (rows(general.posts), list(general.origin))
    assert (fast.rejected, fast.skipped) == (general.rejected, general.skipped)


@settings(max_examples=200)
@given(st.lists(st.tuples(names, names | anything, st.just(TIME) | times | anything), min_size=1, max_size=3))
def test_a_tables_columns_are_read_as_their_records_are(cells):
    table = Table(["user", "item", "time"], ReadingSettings(time_unit="s"))
    records = table.records(Chunk(cells, range(len(cells)))).values
    direct, written = (
        reader_with().read(values, [NOW * 1000] * len(values), actions=True)
        for values in (records, list(records))
    )
    assert (rows(direct.posts), direct.rejected) == (rows(written.posts), written.rejected)


def test_send_writes_seconds_that_look_like_a_date_so_that_they_stay_seconds():
    posts = read(
        *({"user": 1, "items": items, "time": "1970-08-23T03:45:14Z"} for items in ([1], [1, 2]))
    ).posts
    assert read(*records_of(posts)).posts.time.tolist() == [20_231_114] * 2


@given(st.lists(records, max_size=8))
def test_what_send_writes_is_read_back_the_same(batch):
    posts = read(*batch, actions=True).posts
    assert rows(read(*records_of(posts), actions=True).posts) == rows(posts)
