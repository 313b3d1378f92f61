from dataclasses import replace

import numpy as np
import pytest

from models.planted import plant
from models.posts import Action, Post, Posts
from models.tcam.fitting import fit_posts, label_cells
from models.tcam.settings import TcamSettings, Variant
from models.tcam.summary import summarise

PLANTED = plant(posts=30_000, users=200, text=False)
SETTINGS = TcamSettings(interest_themes=24, context_themes=12)
ITEM = {name: index for index, name in enumerate(PLANTED.names)}
USER = {name: index for index, name in enumerate(PLANTED.users)}


@pytest.fixture(scope="module", params=list(Variant))
def fit(request):
    return fit_posts(PLANTED.posts, SETTINGS, request.param, 0)


def planted_items(fit, theme):
    return [ITEM[name] for name in fit.items[theme.item_keys]]


def test_it_recovers_each_users_mixing(fit):
    planted = PLANTED.own_share[[USER[name] for name in fit.users]]
    assert np.corrcoef(planted, fit.mixing)[0, 1] > 0.85
    assert np.abs(planted - fit.mixing).mean() < 0.12


def test_each_users_main_theme_is_their_communitys(fit):
    community_of_theme = {
        theme.number: PLANTED.item_community[planted_items(fit, theme)[0]]
        for theme in summarise(fit.themes, 1)
    }
    found = [community_of_theme[number] for number in fit.interests.argmax(1)]
    assert np.mean(found == PLANTED.community[[USER[name] for name in fit.users]]) > 0.95


def test_each_burst_leads_a_context_theme_that_peaks_while_it_lasts(fit):
    peaks = {}
    for theme in sorted(summarise(fit.themes, 1), key=lambda theme: theme.curve.max()):
        if theme.kind == "context":
            burst = PLANTED.item_burst[planted_items(fit, theme)[0]]
            peaks[burst] = fit.themes.intervals[theme.curve.argmax()] * SETTINGS.interval
    for burst, start in enumerate(PLANTED.burst_start):
        assert -1 < (peaks[burst] - start) / 86_400 < 3.5


def test_the_themes_shares_add_up(fit):
    themes = summarise(fit.themes, 5)
    assert sum(theme.share for theme in themes) == pytest.approx(1, abs=0.01)
    assert all((np.diff(theme.probabilities) <= 0).all() for theme in themes)


def test_the_seed_decides_the_fit():
    settings = replace(SETTINGS, fit_iterations=3)
    first, again, other = (fit_posts(PLANTED.posts, settings, Variant.TTCAM, seed) for seed in (1, 1, 2))
    assert (first.interests == again.interests).all()
    assert (first.interests != other.interests).any()


def test_forgotten_blocked_and_unrated_events_are_left_out():
    posts = [
        Post("ann", 1, ["gone"]),
        Post("ann", 2, action=Action.FORGET),
        Post("ann", 2, ["gone too"]),
        Post("ann", 3, ["spam", "back", "kept"]),
        Post("", 4, ["spam", "back"], action=Action.BLOCK),
        Post("", 5, ["back"], action=Action.UNBLOCK),
        Post("bob", 6, ["hidden"], action=Action.HIDE),
        Post("bob", 7, ["disliked"], weight=0),
    ]
    cells, _, items, _ = label_cells(Posts.of(posts), 10)
    assert sorted(items[cells.item]) == ["back", "kept"]


def test_itcam_refuses_more_intervals_than_it_can_number():
    posts = Posts.of([Post("ann", 60 * minute, ["python"]) for minute in range(66_000)])
    with pytest.raises(ValueError, match="66,000 intervals"):
        fit_posts(posts, replace(SETTINGS, interval=60), Variant.ITCAM, seed=0)
