import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.items.records import ITEM
from models.memory import one_record
from models.terec.steps import hinge_step
from models.users.records import USER


def figure_2(user, items, positive, negatives, alpha, beta):
    items, rivals = items.copy(), items[negatives].mean(axis=0)
    eta = max(0, 1 - (user @ items[positive] - user @ rivals))
    new_user = user + alpha * eta * (items[positive] - rivals) - alpha * beta * user
    items[positive] += alpha * eta * user - alpha * beta * items[positive]
    items[negatives] -= alpha * eta * user / len(negatives) + alpha * beta * items[negatives]
    return new_user, items


@given(st.integers(0, 1000), st.integers(1, 5), st.floats(0.01, 0.3), st.floats(0, 0.5))
def test_a_step_is_that_of_figure_2(seed, count, alpha, beta):
    random, user, items = np.random.default_rng(seed), one_record(USER), np.zeros(8, ITEM)
    user["factors"], items["factors"] = random.normal(0, 0.5, 16), random.normal(0, 0.5, (8, 16))
    negatives = np.arange(2, 2 + count, dtype=np.int32)
    expected = figure_2(user["factors"].copy(), items["factors"], 1, negatives, alpha, beta)
    hinge_step(user, items, 1, negatives, alpha, beta)
    assert user["factors"] == pytest.approx(expected[0], abs=1e-5)
    assert items["factors"] == pytest.approx(expected[1], abs=1e-5)
