import pickle
from dataclasses import replace

import numpy as np
import pytest

from models.packing import pack, unpack
from models.tcam.job import RefitJob
from models.tcam.refits import Refits, RefitState
from models.tcam.settings import TcamSettings, Variant
from models.tcam.themes import NO_THEMES, Themes
from tests.tcam_data import SMALL, full_table, random_cells


def refits_with(**changes):
    return Refits(replace(SMALL, **changes), Variant.TTCAM, 0)


def add(refits, users, times, items, now=None, weight=1):
    users, times, items, weights = np.broadcast_arrays(np.atleast_1d(users), times, items, weight)
    refits.add(users, times, items, weights, times.max() if now is None else now)


def cells_of(refits):
    return refits.begin_job(NO_THEMES)().cells


def test_the_window_keeps_the_latest_intervals_that_have_events():
    refits = refits_with(window=3)
    add(refits, 1, [0, 10, 20, 5000, 5001], 7)
    cells = cells_of(refits)
    assert (cells.interval.tolist(), cells.uses.tolist()) == ([1, 2, 500], [1, 1, 2])


def test_wrong_clocks_do_not_move_the_window():
    refits = refits_with(window=3)
    add(refits, 1, [1000, 1010, 1020], 7)
    add(refits, 2, [0, 10**12, 10**13, 10**14], 8, now=1020)
    assert set(cells_of(refits).interval) == {100, 101, 102}


def test_a_first_event_with_a_wrong_clock_is_left_out_once_the_time_has_been_put_right():
    refits = refits_with()
    add(refits, 1, 10**9, 7)
    add(refits, 2, 1000, 8)
    assert cells_of(refits).item.tolist() == [8]


def test_one_user_cannot_outweigh_the_others():
    def share_of_flood(items, weight=1):
        refits = refits_with()
        add(refits, np.arange(3000), 0, np.arange(3000) % 10)
        add(refits, 9999, 0, items, weight=weight)
        themes = refits.begin_job(NO_THEMES)().run()
        return themes.popularity[themes.item_keys >= 10].sum()

    assert share_of_flood(np.full(100_000, 10)) == share_of_flood(np.full(3, 10))
    assert share_of_flood(10, weight=1e30) < 0.002
    assert share_of_flood(10 + np.arange(20_000)) < 0.1


def test_past_its_bound_the_window_holds_all_the_cells_of_some_users():
    refits = refits_with(window_cells=1000)
    for item in range(5):
        add(refits, np.arange(2000), 0, item)
    cells = cells_of(refits)
    assert 500 < cells.size <= 1000
    assert set(np.unique(cells.user, return_counts=True)[1]) == {5}


def test_the_window_holds_fewer_users_than_cells():
    refits = refits_with(window_cells=1000)
    add(refits, np.arange(900), 0, 1)
    assert 300 < cells_of(refits).size <= 400


def test_a_flood_of_new_items_does_not_push_other_users_out():
    refits = refits_with(window_cells=1000)
    add(refits, np.arange(300), 0, 1)
    add(refits, 9999, 0, np.arange(50_000))
    assert len(set(cells_of(refits).user)) == 301


def test_everyone_is_sampled_again_when_traffic_has_fallen():
    refits = refits_with(window_cells=1000, window=1)
    add(refits, np.arange(10_000), 0, 1)
    for interval in range(1, 20):
        cells_of(refits)
        add(refits, np.arange(100), 10 * interval, 1)
    assert cells_of(refits).size == 100


def test_a_forgotten_user_leaves_only_what_they_did_afterwards():
    refits = refits_with()
    add(refits, [2**63 + 1, 2], 0, 1)
    cells_of(refits)
    big = np.array([2**63 + 1], np.uint64)
    add(refits, big, 0, 2)
    add(refits, 3, 0, 2)
    refits.forget(2**63 + 1)
    refits.forget(2)
    add(refits, big, 0, 3)
    cells = refits.begin_state()().window.cells
    mine = cells.user == big
    assert cells.item[mine].tolist() == [3]
    assert 3 in cells.user and 2 not in cells.user


def test_keys_may_be_signed():
    refits = refits_with()
    add(refits, [-5, 6], 0, 1)
    refits.forget(-5)
    assert cells_of(refits).user.tolist() == [6]


def test_a_restored_window_goes_on_as_the_first_does():
    first = refits_with(window_cells=500)
    add(first, np.arange(2000), 0, 1)
    second = Refits(
        replace(SMALL, window_cells=500), Variant.TTCAM, 0, unpack(pack(first.begin_state()()), RefitState)
    )
    for refits in (first, second):
        add(refits, np.arange(2000), 30, 2)
    assert first.due and second.due
    assert pack(first.begin_job(NO_THEMES)().run()) == pack(second.begin_job(NO_THEMES)().run())


def test_a_job_and_a_state_hold_the_window_as_it_was_when_they_were_begun():
    refits = refits_with(window_cells=100)
    add(refits, [1, 2], 0, 1)
    job = refits.begin_job(NO_THEMES)
    add(refits, 3, 0, 1)
    state = refits.begin_state()
    refits.forget(1)
    add(refits, np.arange(10, 500), 0, 2)
    assert state().window.cells.user.tolist() == [1, 2, 3]
    assert job().cells.user.tolist() == [1, 2]
    assert 1 not in cells_of(refits).user


def times_of_refits(batch, seconds_per_batch, batches):
    refits, random, times = (
        Refits(TcamSettings(window_cells=20_000), Variant.TTCAM, 0),
        np.random.default_rng(0),
        [],
    )
    for time in range(0, batches * seconds_per_batch, seconds_per_batch):
        add(refits, random.integers(50 * batch, size=batch), time, random.integers(100, size=batch))
        if refits.due:
            cells_of(refits)
            times.append(time)
    return np.array(times)


def test_at_ten_events_a_day_the_first_fit_takes_two_days_and_the_others_follow_within_weeks():
    days = times_of_refits(1, 8640, 4000) / 86_400
    assert days[0] <= 2
    assert np.diff(days).min() >= 1.9
    assert np.diff(days).max() <= 20


def test_at_ten_thousand_a_second_refits_come_at_once_and_then_every_period():
    seconds = times_of_refits(10_000, 1, 1200)
    assert seconds[:4].tolist() == [0, 1, 3, 7]
    assert np.diff(seconds)[-2:].tolist() == [300, 300]


@pytest.mark.parametrize("variant", Variant)
def test_a_job_crosses_processes_and_its_themes_are_distributions(variant):
    job = pickle.loads(pickle.dumps(RefitJob(random_cells(0), SMALL, variant, 0)))
    themes = unpack(pack(job.run()), Themes)
    assert themes.variant is variant
    np.testing.assert_allclose(full_table(themes).sum(1), 1, rtol=1e-4)


def test_a_warm_start_keeps_the_themes_and_takes_in_new_items_and_intervals():
    cells = random_cells(0, events=6000, users=100)
    previous = RefitJob(cells.take(np.flatnonzero(cells.interval < 5)), SMALL, Variant.TTCAM, 0).run()
    cells.item[(cells.interval == 5) & (cells.item == 26)] = 99
    themes = RefitJob(cells, SMALL, Variant.TTCAM, 1, previous).run()
    before, after = full_table(previous), full_table(themes)
    assert min(np.corrcoef(before[theme], after[theme])[0, 1] for theme in range(5)) > 0.8
    context = themes.context_mixtures @ after[5:]
    assert context[5, 99] > 10 * context[0, 99]


@pytest.mark.parametrize("change", [{"interest_themes": 7}, {"context_themes": 2}])
def test_themes_of_another_shape_are_not_started_from(change):
    cells, settings = random_cells(0), replace(SMALL, **change)
    previous = RefitJob(cells, SMALL, Variant.TTCAM, 0).run()
    fresh = RefitJob(cells, settings, Variant.TTCAM, 0)
    assert pack(replace(fresh, previous=previous).run()) == pack(fresh.run())


def test_every_eighth_fit_starts_from_nothing_and_so_does_one_of_a_much_larger_window():
    job, warm = RefitJob(random_cells(0), SMALL, Variant.TTCAM, 0), []
    for _ in range(10):
        warm.append(job.warm)
        job = replace(job, previous=job.run())
    assert np.flatnonzero(~np.array(warm)).tolist() == [0, 8]
    assert not replace(job, cells=random_cells(0, events=3000)).warm


def test_a_window_without_usable_events_gives_no_themes():
    refits = refits_with()
    add(refits, 1, 0, [1, 2, 3], weight=[0, -1, np.nan])
    assert refits.begin_job(NO_THEMES)().run() is NO_THEMES
