from hypothesis import given
from hypothesis import strategies as st

from streams.worker.assignor import Claim, share_shards


def share(count, **claimed):
    return share_shards(
        count, {name: Claim(name, shards, False) for name, shards in claimed.items()}, next(iter(claimed))
    )


@given(st.integers(1, 12), st.lists(st.lists(st.integers(0, 14), unique=True), min_size=1, max_size=15))
def test_every_shard_has_one_owner_and_shares_are_even(count, claims):
    shares = share(count, **{f"worker{number}": shards for number, shards in enumerate(claims)})
    assert sorted(shard for shards in shares.values() for shard in shards) == list(range(count))
    sizes = [len(shards) for shards in shares.values()]
    assert max(sizes) - min(sizes) <= 1
    assert len(shares["worker0"]) == min(sizes)
    assert share(count, **dict(sorted(shares.items()))) == shares


def test_a_restarted_worker_gets_back_the_shards_on_its_disk():
    shares = share(8, reader=[0, 1, 2, 5], other=[3, 4, 6, 7], restarted=[1, 4, 5])
    assert shares == {"reader": [0, 2], "other": [3, 6, 7], "restarted": [1, 4, 5]}
