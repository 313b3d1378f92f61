from dataclasses import replace

import numpy as np
import pytest

from models.tcam.context import observe, release
from models.tcam.cuboid import Cells
from models.tcam.job import RefitJob
from models.tcam.query import NOW, ask, terms
from models.tcam.quick import fold_in_quickly, quick_interest
from models.tcam.settings import Variant
from models.tcam.themes import NO_THEMES
from models.tcam.threshold import top_items
from tests.tcam_data import SMALL, full_table, random_cells, served

CAPACITY = 300
NOTHING_BANNED = np.zeros(CAPACITY, np.uint8)
CELLS = random_cells(0, events=6000, users=100)


def themes_of(variant=Variant.TTCAM):
    return RefitJob(CELLS, replace(SMALL, context_themes=6, fit_iterations=40), variant, 0).run()


def asked(serving, history=(), interval=NOW):
    return ask(serving, np.array(history, np.int32), np.full(len(history), 10, np.float32), interval)


def best(serving, k, banned=NOTHING_BANNED):
    slots, scores = np.empty(k, np.int32), np.empty(k, np.float32)
    count = top_items(serving, banned, slots, scores)
    return slots[:count].tolist(), scores[:count]


def all_terms(serving):
    return np.array([terms(serving, slot) for slot in range(CAPACITY)]).T


@pytest.mark.parametrize("variant", [Variant.ITCAM, Variant.TTCAM])
def test_the_terms_are_those_of_equation_1_for_every_interval(variant):
    themes = themes_of(variant)
    serving, table = served(themes), full_table(themes)
    contexts = np.eye(6) if variant.item_based else themes.context_mixtures
    for interval in range(6):
        mixing = asked(serving, [8, 9, 10, 200, -1], interval)
        interest, context = all_terms(serving)
        np.testing.assert_allclose(interest, mixing * serving.query.interests @ table[:5], rtol=1e-4)
        np.testing.assert_allclose(context, (1 - mixing) * contexts[interval] @ table[5:], rtol=1e-4)
        assert 1 <= context.argmax() - 5 * interval <= 3


def test_folding_a_user_in_is_three_em_steps_with_the_themes_held_still():
    themes, history = themes_of(), [8, 9, 10, 27]
    topics = full_table(themes)[:5, history]
    context = np.array([themes.item_context[themes.item_keys == item][0] for item in history])
    interests, mixing = np.full(5, 0.2), SMALL.usual_mixing
    for _ in range(3):
        own = mixing * interests[:, None] * topics
        counts = (10 * own / (own.sum(0) + (1 - mixing) * context)).sum(1)
        interests = (counts + SMALL.mixture_prior / 5) / (counts.sum() + SMALL.mixture_prior)
        mixing = (counts.sum() + SMALL.mixing_prior * SMALL.usual_mixing) / (40 + SMALL.mixing_prior)
    serving = served(themes)
    assert asked(serving, history) == pytest.approx(mixing, rel=1e-4)
    np.testing.assert_allclose(serving.query.interests, interests, rtol=1e-4)


def with_twins(themes, random):
    """Rounding to a few levels makes many items score exactly alike."""
    levels = random.choice([0.01, 0.02], len(themes.entry_theme)).astype(np.float32)
    return themes._replace(entry_probability=levels, popularity=np.full_like(themes.popularity, 0.01))


@pytest.mark.parametrize("seed", range(24))
def test_the_threshold_algorithm_equals_a_full_scan(seed):
    random, variant = np.random.default_rng(seed), list(Variant)[seed % 4]
    cells = Cells.of_events(*random.integers([[30], [4], [200]], size=(3, 300)), np.ones(300)).merged()
    themes = RefitJob(cells, replace(SMALL, interest_themes=1 + seed % 5), variant, seed).run()
    serving, ties = served(with_twins(themes, random) if seed % 3 else themes), 0
    for turn in range(15):
        for slot in random.integers(CAPACITY, size=turn * 3):
            observe(serving, slot, 30 + turn, 1.0)
        release(serving, random.integers(CAPACITY))
        asked(serving, random.integers(CAPACITY, size=turn), random.choice([NOW, turn % 4]))
        banned = (random.random(CAPACITY) < random.choice([0, 0.3, 0.98])).astype(np.uint8)
        k = random.choice([1, 10, 50, 400])

        scores = all_terms(serving).sum(0).astype(np.float32) * (1 - banned)
        expected = [slot for slot in np.argsort(-scores, kind="stable")[:k] if scores[slot] > 0]
        slots, found = best(serving, k, banned)
        assert slots == expected
        np.testing.assert_allclose(found, scores[expected], rtol=1e-6)
        ties += (np.diff(found) == 0).sum()
    assert ties or not seed % 3


@pytest.mark.parametrize("variant", [Variant.ITCAM, Variant.TTCAM])
def test_the_running_interval_takes_in_new_items_and_revives_themes(variant):
    serving = served(themes_of(variant))
    for _ in range(300):
        observe(serving, 250, 60, 1.0)
    asked(serving)
    assert best(serving, 1)[0] == [250]
    assert all_terms(serving).sum() == pytest.approx(1, abs=0.01)

    before = terms(serving, 3)[1]
    for _ in range(100):
        observe(serving, 1, 70, 1.0)
        observe(serving, 2, 70, 1.0)
    asked(serving)
    assert set(best(serving, 2)[0]) == {1, 2}
    assert variant.item_based or terms(serving, 3)[1] > 2 * before, "it shares a theme with them"


def test_the_context_fades_over_intervals_without_events():
    serving = served(themes_of())
    for _ in range(3):
        observe(serving, 250, 1000, 1.0)
    asked(serving)
    assert terms(serving, 250)[1] > 0.6


def test_an_event_without_weight_changes_nothing():
    serving = served(themes_of())
    asked(serving)
    before = all_terms(serving)
    observe(serving, 250, 50, 0.0)
    asked(serving)
    assert (all_terms(serving) == before).all()


def test_a_steady_item_is_noticed_among_many_that_are_used_once():
    serving = served(NO_THEMES, capacity=5000)
    for slot in range(2, 5000):
        observe(serving, slot, 0, 1.0)
        if slot > 1000 and slot % 30 == 0:
            observe(serving, 1, 0, 1.0)
    asked(serving)
    assert best(serving, 1, np.zeros(5000, np.uint8))[0] == [1]


def test_a_released_slot_passes_nothing_on():
    serving = served(themes_of())
    observe(serving, 1, 50, 1.0)
    release(serving, 1)
    asked(serving)
    assert terms(serving, 1) == (0, 0)
    assert 1 not in best(serving, CAPACITY)[0]


@pytest.mark.parametrize("history", [[1, 2, 3], [8, 9, 10], [22, 23, 24]])
def test_the_quick_interests_follow_the_exact_ones(history):
    serving = served(themes_of())
    asked(serving, history)
    exact, _ = all_terms(serving)
    total = fold_in_quickly(serving, np.array(history, np.int32), np.full(3, 10, np.float32))
    quick = [quick_interest(serving, slot) / total for slot in range(CAPACITY)]
    assert 0.5 < sum(quick) <= 1
    assert np.corrcoef(quick, exact)[0, 1] > 0.9
