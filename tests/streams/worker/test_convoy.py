import numpy as np
import pytest

from models.durations import DAY
from streams.worker.convoy import Convoy

NOW = 1_700_000_000
REPLAYED = NOW - 90 * DAY + 60 * np.arange(500)


def approaching(times, ahead=(0, 3)):
    convoy = Convoy(ahead)
    convoy.approach(times, NOW)
    return convoy


def test_a_replay_waits_until_every_shard_ahead_has_got_as_far():
    convoy = approaching(REPLAYED)
    for shard, reached in (0, REPLAYED[-1]), (5, REPLAYED[-1]), (3, REPLAYED[100]), (3, REPLAYED[-1]):
        assert not convoy.is_clear(lag=500, now=NOW)
        convoy.report({shard: reached})
    assert convoy.is_clear(lag=500, now=NOW)


@pytest.mark.parametrize("times", [np.full(500, NOW - 5), REPLAYED[:20]], ids=["live", "trickle"])
def test_other_posts_never_wait(times):
    assert approaching(times).is_clear(lag=500, now=NOW)


def test_a_silent_shard_is_waited_for_once_until_it_reports_again():
    convoy = approaching(REPLAYED, ahead=[0])
    assert not convoy.is_clear(lag=10**9, now=NOW + 2) and convoy.is_clear(lag=10**9, now=NOW + 3)
    convoy.approach(REPLAYED + DAY, NOW + 4)
    assert convoy.is_clear(lag=10**9, now=NOW + 4)
    convoy.report({0: REPLAYED[-1]})
    convoy.approach(REPLAYED + 2 * DAY, NOW + 4)
    assert not convoy.is_clear(lag=10**9, now=NOW + 4)


def test_a_replay_is_under_way_for_a_moment_after_its_last_posts():
    assert approaching(REPLAYED).is_under_way(NOW + 0.5)
    assert not approaching(REPLAYED).is_under_way(NOW + 2)
    assert not approaching(np.full(500, NOW)).is_under_way(NOW)
