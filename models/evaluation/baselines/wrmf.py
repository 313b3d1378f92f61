"""Weighted regularised matrix factorisation (Hu, Koren and Volinsky, 2008), from the optional `implicit`."""

import numpy as np

from models.evaluation.baselines.factors import Factors, initial_factors, periodically
from models.evaluation.baselines.rules import at_its_best
from models.evaluation.stream import SlicedLists, Task

DIMENSIONS = 32
CONFIDENCE = 10.0
ITERATIONS = 2
"""Of each refit, which starts from the last."""
GROWTH = 0.02
SETTINGS = ((0.1, 10.0), (0.03, 5.0), (0.1, 30.0), (1.0, 30.0))
"""To choose between: the latest share of the events that a refit reads, and the regularisation."""


def wrmf(task: Task) -> SlicedLists:
    return at_its_best(task, [_refitted(task, *setting) for setting in SETTINGS])


def _refitted(task: Task, window: float, regularisation: float) -> SlicedLists:
    from implicit.cpu.als import AlternatingLeastSquares
    from scipy.sparse import csr_matrix

    stream = task.stream
    user_factors, item_factors = initial_factors(task, DIMENSIONS, 0.01)

    def train(end: int) -> Factors:
        events = slice(int(end * (1 - window)), end)
        users, row = np.unique(stream.event_user[events], return_inverse=True)
        items, column = np.unique(stream.items.values[events], return_inverse=True)
        uses = csr_matrix((np.ones(len(row), np.float32), (row, column)))
        uses.data = 1 + CONFIDENCE * np.log1p(uses.data)
        model = AlternatingLeastSquares(DIMENSIONS, regularisation, iterations=ITERATIONS, num_threads=1)
        model.user_factors, model.item_factors = user_factors[users], item_factors[items]
        model.fit(uses, show_progress=False)
        user_factors[users], item_factors[items] = model.user_factors, model.item_factors
        known = np.zeros((users[-1] + 1, DIMENSIONS), np.float32)
        known[users] = model.user_factors
        return Factors(known, model.item_factors, items)

    return periodically(task, train, GROWTH)
