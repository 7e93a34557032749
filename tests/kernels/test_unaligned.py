import numba
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from netkin.kernels._simd import LANES64, splat, store
from netkin.kernels._unaligned import load_part, transpose


def read_part(values, start, count, out):
    store(out, 0, load_part(values, start, count, splat(out, -1.0)))


def copy_transposed(source, target):
    transpose(source, target)


@pytest.mark.parametrize("prepare", [numba.njit, lambda function: function])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_compiled_and_defined_operations_agree_with_numpy(prepare, dtype):
    values, read, copy = np.arange(400, dtype=dtype), prepare(read_part), prepare(copy_transposed)
    for count in (-3, 0, 1, LANES64 - 1, LANES64, 99):
        out = np.empty(LANES64)
        read(values, 7, count, out)
        assert out.tolist() == [7 + lane if lane < count else -1 for lane in range(LANES64)]
    for height, width in np.ndindex(19, 19):
        source = values.reshape(20, 20)[1 : 3 + height, 1 : 2 + width]
        target, expected = np.zeros((2, 21, 21))
        expected[: source.shape[1], : len(source)] = source.T
        copy(source, target)
        assert_array_equal(target, expected)
