"""Parameters as tables that a user can open, with names in them."""

import numpy as np

Columns = dict[str, np.ndarray]
"""Columns of equal length. `value` is the parameter, and the others say whose it is."""


def by_column(matrix: np.ndarray, column: str, names: np.ndarray, **rows: np.ndarray) -> Columns:
    """A matrix with one entry to a row. `names` are those of its columns, and `rows` describe its rows."""
    owners = {name: values.repeat(len(names)) for name, values in rows.items()}
    return {**owners, column: np.tile(names, len(matrix)), "value": matrix.ravel()}


def numbered_names(kind: str, count: int) -> np.ndarray:
    return np.array([f"{kind}-{number}" for number in range(count)], object)
