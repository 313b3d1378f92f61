from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pytest

from models.tcam.cuboid import Cells
from models.tcam.job import RefitJob
from models.tcam.settings import Variant
from models.tcam.weighting import Audience, audience_within, item_weights
from tests.tcam_data import SMALL, random_cells


class Parameters(NamedTuple):
    """As in the paper. In ITCAM, each interval has a time-oriented topic to itself."""

    mixing: np.ndarray
    interests: np.ndarray
    user_topics: np.ndarray
    contexts: np.ndarray
    time_topics: np.ndarray


def parameters_of(fit):
    contexts, time_topics = fit.context.mixtures(), (fit.context.item_counts / fit.context.totals).T
    if pairs := fit.item_contexts:
        contexts = np.eye(len(pairs.totals))
        time_topics = np.tile(fit.terms.item_prior.astype(float), (len(contexts), 1))
        time_topics[pairs.interval, pairs.item] += pairs.counts
        time_topics /= pairs.totals[:, None]
    user_topics = (fit.interest.item_counts / fit.interest.totals).T
    parts = fit.terms.mixing, fit.interest.mixtures(), user_topics, contexts, time_topics
    return Parameters(*(part.astype(float) for part in parts))


def dense(cuboid):
    scores = np.zeros((len(cuboid.user_keys), len(cuboid.intervals), len(cuboid.item_keys)))
    scores[cuboid.user, cuboid.interval, cuboid.item] = cuboid.score
    return scores


def joint(now):
    """P(s = 1, z, v | u) as [u, 1, v, z] and P(s = 0, x, v | u, t) as [u, t, v, x]; Eq. 1."""
    own = np.einsum("u,uz,zv->uvz", now.mixing, now.interests, now.user_topics)[:, None]
    public = np.einsum("u,tx,xv->utvx", 1 - now.mixing, now.contexts, now.time_topics)
    return own, public, own.sum(3) + public.sum(3)


def normalised(counts):
    return counts / counts.sum(1, keepdims=True)


def plain_iteration(scores, now, settings, item_based):
    own, public, probability = joint(now)
    own, public = (part * (scores / probability)[..., None] for part in (own, public))
    by_popularity = settings.theme_prior * scores.sum((0, 1)) / scores.sum()
    contexts = normalised(public.sum((0, 2)) + settings.mixture_prior / public.shape[3])
    return Parameters(
        mixing=(own.sum((1, 2, 3)) + settings.mixing_prior * settings.usual_mixing)
        / (scores.sum((1, 2)) + settings.mixing_prior),
        interests=normalised(own.sum((1, 2)) + settings.mixture_prior / own.shape[3]),
        user_topics=normalised(own.sum((0, 1)).T + by_popularity),
        contexts=now.contexts if item_based else contexts,
        time_topics=normalised(public.sum((0, 1)).T + by_popularity),
    )


def objective(scores, now, settings, item_based):
    """Eq. 3, plus the log of the priors."""
    usual, popularity = settings.usual_mixing, scores.sum((0, 1)) / scores.sum()
    mixtures = [now.interests] if item_based else [now.interests, now.contexts]
    return (
        (scores * np.log(joint(now)[2])).sum()
        + settings.mixing_prior * (usual * np.log(now.mixing) + (1 - usual) * np.log(1 - now.mixing)).sum()
        + settings.mixture_prior * sum(np.log(mixture).mean(1).sum() for mixture in mixtures)
        + settings.theme_prior * (np.log(np.vstack([now.user_topics, now.time_topics])) @ popularity).sum()
    )


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("variant", Variant)
def test_an_iteration_is_the_papers_equations(variant, threads):
    settings = replace(SMALL, fit_iterations=3, fit_threads=threads, interest_themes=18)
    fit = RefitJob(random_cells(0), settings, variant, 0).fit()
    expected = plain_iteration(dense(fit.cuboid), parameters_of(fit), settings, variant.item_based)
    fit.iterate(1)
    for found, wanted in zip(parameters_of(fit), expected, strict=True):
        np.testing.assert_allclose(found, wanted, rtol=1e-4)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("variant", Variant)
def test_em_never_lowers_its_objective(variant, seed):
    prior = [0.001, 1, 10, 100][seed]
    settings = replace(SMALL, fit_iterations=1, mixing_prior=prior, mixture_prior=prior, theme_prior=prior)
    fit = RefitJob(random_cells(seed), settings, variant, seed).fit()
    values = []
    for iteration in range(40):
        values.append(objective(dense(fit.cuboid), parameters_of(fit), settings, variant.item_based))
        fit.iterate(1, learn_topics=iteration % 5 > 0)
    assert np.diff(values).min() > 1e-6 * values[0], "only float32 rounding may lower it"
    assert values[-1] > values[0] + 1


def test_the_weighting_is_equations_17_to_20():
    cells = random_cells(1)
    used = np.zeros((25, 6, 40), bool)
    used[cells.user, cells.interval, cells.item] = True
    everyone, of_item = used.any((1, 2)).sum(), used.any(1).sum(0)[cells.item]
    bursty = used.sum(0)[cells.interval, cells.item] / used.any(2).sum(0)[cells.interval] * everyone / of_item
    weights = np.log(everyone / of_item) * bursty
    np.testing.assert_allclose(item_weights(audience_within(cells)), weights)

    literal = RefitJob(cells, replace(SMALL, weighting_exponent=1), Variant.W_TTCAM, 0).fit().cuboid
    weighted = cells.scores() * weights
    np.testing.assert_allclose(
        np.sort(literal.score / literal.score.sum()), np.sort(weighted / weighted.sum()), rtol=1e-4
    )


def test_the_workers_counts_lower_the_weight_of_an_item_that_the_sample_makes_look_rare():
    cells = random_cells(1)
    nothing = np.zeros(cells.size, int)

    def share_of_item(counted):
        audience = Audience(nothing, nothing, np.where(cells.item == 3, counted, 0), 1000)
        themes = RefitJob(cells, SMALL, Variant.W_TTCAM, 0, audience=audience).run()
        return themes.popularity[themes.item_keys == 3][0]

    assert share_of_item(900) < share_of_item(0) / 3


def test_higher_ratings_count_for_more_on_any_scale():
    users, items = np.arange(40) // 2, np.arange(40) % 2
    for scale in (1, 1e-20, 1e20):
        cells = Cells.of_events(users, np.zeros(40), items, scale * np.where(items, 4, 1))
        np.testing.assert_allclose(
            RefitJob(cells, SMALL, Variant.TTCAM, 0).run().popularity, [0.2, 0.8], 1e-5
        )


@pytest.mark.parametrize("variant", Variant)
@pytest.mark.parametrize("weights", [[1], [1e-38, 1, 3e38], [3e38, 3e38]])
def test_tiny_and_extreme_inputs_give_finite_themes(variant, weights):
    count = len(weights)
    cells = Cells.of_events(np.zeros(count), np.arange(count), np.arange(count), np.array(weights))
    themes = RefitJob(cells, replace(SMALL, fit_threads=2), variant, 0).run()
    assert all(np.isfinite(part).all() for part in themes if isinstance(part, np.ndarray))
    assert len(themes.item_keys) == count
