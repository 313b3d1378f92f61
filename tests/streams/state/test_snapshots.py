import numpy as np

from streams.state.snapshots import compress, expand


def test_a_value_of_many_frames_comes_back_whole():
    value = np.arange(3_000_000), "between", np.zeros(0, np.float32)
    numbers, text, empty = expand(compress(value), tuple[np.ndarray, str, np.ndarray])
    assert np.array_equal(numbers, value[0])
    assert (text, empty.dtype, len(empty)) == ("between", np.float32, 0)
