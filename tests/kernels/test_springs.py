import numpy as np
from numpy.testing import assert_allclose

from netkin.kernels._springs import settle, smooth, spread

RNG = np.random.default_rng(0)
POINTS, PULL = RNG.normal(size=(2, 37)), RNG.random((37, 37))


def differences(points):
    apart = points[:, :, None] - points[:, None]
    return apart, np.hypot(*apart) + np.eye(len(apart[0]))


def unit(points):
    return (points - points.min(axis=1, keepdims=True)) / np.ptp(points, axis=1, keepdims=True)


def test_smoothing_spans_what_repeated_products_do():
    walk, found = np.eye(37) + PULL / PULL.sum(axis=1, keepdims=True), POINTS.copy()
    products = np.linalg.matrix_power(walk, 5) @ POINTS.T
    basis, triangle = np.linalg.qr(products - products.mean(axis=0))
    smooth(walk, 5, *found)
    assert_allclose(found.T, basis * np.sign(triangle.diagonal()), atol=1e-9)


def test_settling_follows_the_forces():
    expected, found, longest_moves = POINTS, POINTS.copy(), np.array([9.0, 0.5, 0.1])
    for longest in longest_moves:
        apart, distance = differences(expected)
        force = (apart * (distance**-2 - PULL * distance)).sum(axis=2) - 0.6 * expected
        expected = expected + force * np.minimum(0.2, longest / np.hypot(*force))
    settle(PULL, longest_moves, *found)
    assert_allclose(found, expected, atol=1e-9)


def test_spreading_pushes_close_points_apart():
    expected, found = unit(POINTS), POINTS.copy()
    for _ in range(3):
        apart, distance = differences(expected)
        expected = unit(expected + 0.4 * (apart * (0.13 / distance - 1).clip(0)).sum(axis=2))
    spread(0.13, 3, *found)
    assert_allclose(found, expected, atol=1e-9)
