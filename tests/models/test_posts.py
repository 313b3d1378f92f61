import numpy as np
from aiokafka.partitioner import murmur2
from hypothesis import given
from hypothesis import strategies as st

from models.packing import pack, unpack
from models.posts import Post, Posts
from models.sharding import shards_of

names = st.lists(st.text(max_size=4), max_size=3)
posts = st.lists(st.builds(Post, user=st.text(), time=st.integers(0, 2**33), items=names, shown=names))


@given(posts, st.data())
def test_taking_rows_equals_building_from_those_rows(rows, data):
    chosen = data.draw(st.permutations(range(len(rows))))[: len(rows) // 2]
    taken = Posts.of(rows).take(np.array(chosen, np.int64))
    assert pack(taken) == pack(Posts.of([rows[index] for index in chosen]))


@given(posts, posts)
def test_packed_batches_concatenate_to_the_whole(first, second):
    parts = [unpack(pack(Posts.of(rows)), Posts) for rows in (first, second)]
    assert pack(Posts.concatenate(parts)) == pack(Posts.of(first + second))


@given(st.lists(st.text()), st.integers(1, 64))
def test_a_shard_is_the_partition_that_kafka_clients_choose(users, count):
    assert shards_of(users, count).tolist() == [
        (murmur2(user.encode()) & 0x7FFFFFFF) % count for user in users
    ]
