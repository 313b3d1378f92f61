"""BPTF, Bayesian probabilistic tensor factorisation (Xiong and others, 2010), by Gibbs sampling.

It predicts ratings, and a stream has only uses. So each used cell is a 1, and each sweep adds 0s for
random items of the same user and interval.
"""

from typing import NamedTuple

import numpy as np

from models.compiled import kernel
from models.evaluation.holdout_scans import scanning
from models.evaluation.holdout_split import Fold, Ranker
from models.tcam.settings import TcamSettings
from models.tcam.vectors import add_scaled

FACTORS = 16
NEGATIVES = 4
PRECISION = 20.0
"""α: the inverse variance of an observation."""
SWEEPS = 30
AVERAGED = 10
_USER, _INTERVAL, _ITEM = range(3)


class Observations(NamedTuple):
    cells: np.ndarray
    """[observation, (user, interval, item)]"""
    values: np.ndarray


class Evidence(NamedTuple):
    """What the observations say of each row of one factor matrix, as a Gaussian's natural parameters."""

    precision: np.ndarray
    shift: np.ndarray


Factors = tuple[np.ndarray, np.ndarray, np.ndarray]


def train_bptf(fold: Fold, settings: TcamSettings, seed: int) -> Ranker:
    random = np.random.default_rng(seed)
    users, intervals, items = (
        0.1 * random.standard_normal((rows, FACTORS), np.float32) for rows in fold.shape
    )
    factors = users, intervals + 1, items
    samples: list[list[np.ndarray]] = []
    for _ in range(SWEEPS):
        observations = _observe(fold, random)
        for mode, sample in ((_ITEM, _sample_rows), (_USER, _sample_rows), (_INTERVAL, _sample_chain)):
            sample(factors[mode], _evidence(observations, factors, mode), random)
        samples = [*samples[1 - AVERAGED :], [matrix.copy() for matrix in factors]]
    # Side by side, the samples' products add up to their average prediction.
    users, intervals, items = map(np.hstack, zip(*samples, strict=True))
    return scanning(lambda user, interval: (users[user] * intervals[interval]) @ items.T, fold)


def _observe(fold: Fold, random: np.random.Generator) -> Observations:
    used = fold.training
    cells = np.tile(np.column_stack([used.user, used.interval, used.item]), (1 + NEGATIVES, 1))
    cells[used.size :, _ITEM] = random.integers(fold.shape[_ITEM], size=NEGATIVES * used.size)
    return Observations(cells, (np.arange(len(cells)) < used.size).astype(np.float32))


def _evidence(observations: Observations, factors: Factors, mode: int) -> Evidence:
    rows = len(factors[mode])
    sums = Evidence(np.zeros((rows, FACTORS, FACTORS), np.float32), np.zeros((rows, FACTORS), np.float32))
    _add_evidence(observations, factors, mode, sums, np.empty(FACTORS, np.float32))
    return Evidence(*(PRECISION * part.astype(np.float64) for part in sums))


@kernel
def _add_evidence(
    observations: Observations, factors: Factors, mode: int, sums: Evidence, others: np.ndarray
) -> None:
    second, third = (mode + 1) % 3, (mode + 2) % 3
    for index, cell in enumerate(observations.cells):
        left, right = factors[second][cell[second]], factors[third][cell[third]]
        for factor in range(len(others)):
            others[factor] = left[factor] * right[factor]
        add_scaled(sums.shift[cell[mode]], observations.values[index], others)
        for factor in range(len(others)):
            add_scaled(sums.precision[cell[mode], factor], others[factor], others)


def _sample_rows(matrix: np.ndarray, evidence: Evidence, random: np.random.Generator) -> None:
    """Users or items, whose common Gaussian has a Gaussian-Wishart prior (μ0 = 0, β0 = 1, W0 = I)."""
    count, mean = len(matrix), matrix.mean(0, dtype=np.float64)
    scatter = (matrix - mean).T @ (matrix - mean) + count / (count + 1) * np.outer(mean, mean)
    precision = _sample_precision(scatter, count, random)
    centre = _sample_gaussian((count + 1) * precision, count * precision @ mean, random)
    matrix[:] = _sample_gaussian(evidence.precision + precision, evidence.shift + precision @ centre, random)


def _sample_chain(matrix: np.ndarray, evidence: Evidence, random: np.random.Generator) -> None:
    """Intervals, each of which is a Gaussian step from the one before; the first is a step from ones."""
    steps = np.diff(matrix, axis=0, prepend=1.0)
    precision = _sample_precision(steps.T @ steps, len(matrix), random)
    has_next = np.arange(len(matrix)) < len(matrix) - 1
    # Given the odd intervals, the even ones are independent of each other, and the reverse.
    for rows in (slice(0, None, 2), slice(1, None, 2)):
        neighbours = np.vstack([np.ones(FACTORS), matrix[:-1]]) + np.vstack([matrix[1:], np.zeros(FACTORS)])
        matrix[rows] = _sample_gaussian(
            evidence.precision[rows] + (1 + has_next[rows, None, None]) * precision,
            evidence.shift[rows] + neighbours[rows] @ precision,
            random,
        )


def _sample_precision(scatter: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """From the Wishart posterior, as the sum of its outer products."""
    root = np.linalg.cholesky(np.linalg.inv(np.eye(FACTORS) + scatter))
    draws = random.standard_normal((FACTORS + count, FACTORS)) @ root.T
    precision: np.ndarray = draws.T @ draws
    return precision


def _sample_gaussian(precision: np.ndarray, shift: np.ndarray, random: np.random.Generator) -> np.ndarray:
    noise = np.linalg.cholesky(precision) @ random.standard_normal((*shift.shape, 1))
    sample: np.ndarray = np.linalg.solve(precision, shift[..., None] + noise)[..., 0]
    return sample
