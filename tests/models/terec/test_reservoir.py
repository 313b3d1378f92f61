import numpy as np
import pytest

from models.terec.reservoir import Reservoirs, offer_event

SIZE = 500


def filled(events, size=SIZE, seed=0):
    reservoirs = Reservoirs.empty(1, size, seed)
    return reservoirs, np.array([offer_event(reservoirs, 0) for _ in range(events)])


def test_event_t_is_accepted_with_probability_one_minus_c_over_t():
    _, places = filled(10 * SIZE)
    assert list(places[:SIZE]) == list(range(SIZE))
    for turns in np.split(np.arange(SIZE, 10 * SIZE), 3):
        assert np.mean(places[turns] >= 0) == pytest.approx(np.mean(1 - SIZE / (turns + 1)), abs=0.04)


def test_ages_are_exponential_with_mean_c_where_vitters_are_uniform():
    events = 100 * SIZE
    ages = events - filled(events)[0].stamps[0].astype(np.int64)
    assert ages.mean() == pytest.approx(SIZE, rel=0.15)
    for lifetimes in 0.5, 1, 2:
        assert np.mean(ages > lifetimes * SIZE) == pytest.approx(np.exp(-lifetimes), abs=0.06)

    random, vitter = np.random.default_rng(0), np.arange(SIZE)
    for turn, place in enumerate(random.integers(0, np.arange(SIZE, events) + 1), SIZE):
        vitter[place % SIZE] = turn if place < SIZE else vitter[place % SIZE]
    assert (events - vitter).mean() > 40 * ages.mean()


def test_victims_follow_equation_1():
    size, (reservoirs, _) = 16, filled(2000, 16)
    expected = replaced = 0
    for _ in range(20_000):
        ages = reservoirs.offered[0] + 1 - reservoirs.stamps[0]
        staying = np.exp(1 / ages) / np.exp(1 / ages).sum()
        if (place := offer_event(reservoirs, 0)) >= 0:
            expected += ((1 - staying) / (size - 1))[ages.argmin()]
            replaced += place == ages.argmin()
    assert replaced == pytest.approx(expected, rel=0.06) and replaced < 0.96 * 20_000 / size


@pytest.mark.parametrize("events", [0, 10, 700, 5000])
def test_the_count_of_events_restores_the_whole_reservoir(events):
    restored = Reservoirs.empty(1, 20, 0)
    restored.restore(0, events)
    assert np.array_equal(restored.stamps, filled(events, 20)[0].stamps)
