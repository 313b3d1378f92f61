import numpy as np

from models.compiled import kernel
from models.lanes import WIDTH, exp2, larger, load, log2, store, total, where_positive


@kernel
def _apply(values, results):
    x = load(values, 0)
    store(results, (0, 0), log2(x * x))
    store(results, (1, 0), exp2(x))
    store(results, (2, 0), where_positive(x, 2 - x) + larger(x, 1))
    return total(x)


def test_lanes_agree_with_numpy():
    x, results = np.linspace(-20.3, 21, WIDTH, dtype=np.float32), np.empty((3, WIDTH), np.float32)
    assert np.isclose(_apply(x, results), x.sum(), atol=1e-4)
    assert np.allclose(results[0], np.log2(x * x), atol=3e-4)
    assert np.allclose(results[1], 2**x, rtol=3e-4)
    assert np.allclose(results[2], np.where(x > 0, 2 - x, 0) + np.maximum(x, 1))
