import numpy as np
import pytest

from models.blend.inputs import FEATURES, TRAITS_FROM
from models.blend.network import new_network, score, train
from models.memory import one_record
from models.ranking.records import POOL

COUNT = 21


def random_pool():
    random, pool = np.random.default_rng(0), one_record(POOL)
    pool["count"] = pool["own_count"] = COUNT
    pool["inputs"], pool["own_inputs"] = range(TRAITS_FROM), TRAITS_FROM
    pool["features"][:, :COUNT] = random.normal(0, 0.2, (TRAITS_FROM, COUNT))
    pool["traits"] = random.normal(0, 1, FEATURES)
    return pool


def probabilities(weights, pool):
    hidden, output, linear = np.split(weights.astype(float), [16 * FEATURES, 16 * FEATURES + 16])
    features = pool["features"][:, :COUNT].T
    inputs = np.hstack([features, np.tile(pool["traits"][TRAITS_FROM:], (COUNT, 1))])
    odds = np.exp(features @ linear[:TRAITS_FROM] + np.maximum(inputs @ hidden.reshape(-1, 16), 0) @ output)
    return odds / odds.sum()


def scored(network, pool):
    score(network["weights"], pool)
    return pool["scores"][:COUNT]


def test_scores_are_a_softmax_of_a_linear_term_plus_relu_units():
    network, pool = new_network(0), random_pool()
    assert scored(network, pool) == pytest.approx(probabilities(network["weights"], pool), rel=2e-3)


def test_on_average_a_step_follows_the_gradient_of_the_loss():
    pool, start, steps = random_pool(), new_network(0)["weights"].astype(float), []
    for offset in np.linspace(0, 1, 50, endpoint=False):
        network = new_network(0)
        network["squares"], network["paces"] = 1e6, 1e3
        scored(network, pool)
        train(network, pool, np.array([3], np.int32), offset)
        steps.append(network["weights"] - start)
    moved = [np.log(probabilities(start + nudge, pool)[3]) for nudge in np.eye(len(start)) * 1e-6]
    gradient = (np.array(moved) - np.log(probabilities(start, pool)[3])) / 1e-6
    assert np.mean(steps, axis=0) == pytest.approx(gradient, abs=0.01)
