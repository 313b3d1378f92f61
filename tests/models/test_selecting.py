import numpy as np
import pytest

from models.selecting import select_best


@pytest.mark.parametrize("k", [1, 10, 11, 32, 200])
def test_the_best_are_those_that_a_stable_sort_puts_first(k):
    random = np.random.default_rng(k)
    for count in [0, 1, k, *random.integers(700, size=100)]:
        distinct = random.choice([1, 5, 10_000])
        scores = (random.integers(distinct, size=count) - distinct // 2).astype(np.float32)
        best, best_scores = np.empty(count, np.int32), np.empty(count, np.float32)
        kept = select_best(scores, k, best, best_scores)
        assert best[:kept].tolist() == np.argsort(-scores, kind="stable")[:k].tolist()
        assert best_scores[:kept].tolist() == scores[best[:kept]].tolist()
