import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from keepsight.kernels.fft import hartley
from keepsight.kernels.workspace import work
from tests.kernels.oracles import floats, spectrum


def bump(count, centre, sigma):
    distance = (np.arange(count) - centre + count / 2) % count - count / 2
    return np.exp(-0.5 * (distance / sigma) ** 2)


def test_taper(native, random):
    features, window = floats(random.normal(size=(3, 6, 10))), floats(random.uniform(size=(6, 10)))
    expected = features * window
    native.taper(features, window)
    assert_allclose(features, expected)


def test_cross_power(native, random):
    x, z = spectrum(random.normal(size=(2, 5, 12, 18)))
    power = np.empty((1, 12, 10), np.complex64)
    native.cross_power(x, z, power)
    assert_allclose(power[0], (x.conj() * z).sum(axis=0), atol=1e-3)


@pytest.mark.parametrize("grid", [2, 6, 18])
def test_gaussian_kernel_of_every_circular_shift(native, random, grid):
    pair = random.normal(size=(2, 5, grid, grid))
    spectra, kernel = spectrum(pair), np.empty((1, grid, grid // 2 + 1), np.complex64)
    for other in (0, 1):
        native.gaussian_kernel(spectra[0], spectra[other], 0.002, hartley(grid), kernel)
        distances = [((pair[0] - np.roll(pair[other], (-i, -j), (1, 2))) ** 2).sum() for i, j in np.ndindex(grid, grid)]
        assert_allclose(np.fft.irfft2(kernel).ravel(), np.exp(-0.002 * np.array(distances)), rtol=1e-4)


@given(st.integers(1, 32), st.integers(0, 99))
def test_highest_cell(native, half, seed):
    plane = np.random.default_rng(seed).normal(size=(2 * half, 2 * half))
    assert plane[native.highest_cell(spectrum(plane[None]), hartley(2 * half))] > plane.max() - 1e-4


def test_blend_dual(native, random):
    dual, label = spectrum(random.normal(size=(2, 1, 8, 8)))
    kernel = random.uniform(0.1, 2, dual.shape).astype(np.complex64)
    expected = 0.75 * dual + 0.25 * label / (kernel + 0.01)
    native.blend_dual(dual, kernel, label, 0.01, 0.25)
    assert_allclose(dual, expected, rtol=1e-4, atol=1e-5)


def test_blend_shifted(native, random):
    old, new = random.normal(size=(2, 3, 12, 16))
    model = spectrum(old)
    native.blend_shifted(model, spectrum(new), 2, -3, 0.25)
    assert_allclose(np.fft.irfft2(model), 0.75 * old + 0.25 * np.roll(new, (-2, 3), (1, 2)), atol=1e-5)


@pytest.mark.parametrize(("row", "column"), [(0.3, -0.45), (-5.2, 7.49), (3, 0)])
def test_newton_finds_a_peak_between_cells(native, row, column):
    response = np.outer(bump(24, row, 1.2), bump(32, column, 1.5))[None]
    assert_allclose(
        native.newton_peak(spectrum(response), 32, round(row), round(column), 5), (row, column, 1), atol=5e-3
    )


@pytest.mark.parametrize(("count", "centre"), [(33, 1.3), (33, -9.6), (16, 2.25)])
def test_newton_finds_a_scale_between_levels(native, count, centre):
    response = spectrum(bump(count, centre, 1.44)[None, None])
    assert native.newton_best(response, count, 5) == pytest.approx(centre, abs=1e-3)
    assert native.newton_best(response, count, 0) == round(centre)


def moved_moments(mean, variance, sample, rate):
    return mean + rate * (sample - mean), (1 - rate) * (variance + rate * abs(sample - mean) ** 2)


@pytest.mark.parametrize("distrust", [0, 2])
def test_scale_filter_arithmetic(native, random, distrust):
    def joined(rows):
        return rows[::2] + 1j * rows[1::2]

    mean, sample, weights = floats(random.normal(size=(3, 10, 75)))
    spread, label = floats(random.uniform(size=(5, 75))), floats(random.uniform(1, 2, 5))
    shifted = joined(sample) * np.exp(2j * np.pi * 0.07 * np.arange(5))[:, None]
    new_mean, variance = moved_moments(joined(mean), spread**2, shifted, 0.1)
    native.learn_scale(mean, spread, sample, 0.07, 0.1, distrust, 0.01, work(), weights)
    trust = 1 / (1 + distrust * variance / (variance + 1e-3 * abs(new_mean) ** 2).mean(axis=1, keepdims=True))
    power = (trust * (abs(new_mean) ** 2 + variance)).sum(axis=1, keepdims=True)
    assert_allclose(joined(mean), new_mean, atol=1e-5)
    assert_allclose(spread**2, variance, atol=1e-5)
    assert_allclose(joined(weights), trust * new_mean / (power + 0.01), atol=1e-6)

    response = np.empty((1, 1, 5), np.complex64)
    native.scale_response(weights, sample, label, response)
    assert_allclose(response[0, 0], label * (joined(weights).conj() * joined(sample)).sum(axis=1), atol=1e-5)


def test_blend_moments(native, random):
    old, new = random.normal(size=(2, 3, 12, 16))
    mean, variance = spectrum(old), floats(random.uniform(size=(3, 12, 9)))
    expected = moved_moments(mean, variance, spectrum(np.roll(new, (-2, 3), (1, 2))), 0.25)
    native.blend_moments(mean, variance, spectrum(new), 2, -3, 0.25)
    assert_allclose(mean, expected[0], atol=1e-4)
    assert_allclose(variance, expected[1], rtol=1e-4)


def test_an_admm_round_solves_each_frequency_exactly(native, random):
    mean, confined, multiplier, result = spectrum(random.normal(size=(4, 5, 6, 8)) / 7)
    variance, label = floats(random.uniform(size=mean.shape)), spectrum(random.normal(size=(1, 6, 8)))
    x, v, prior, y = (np.moveaxis(a, 0, -1)[..., None] for a in (mean, variance, confined - multiplier, label))
    matrix = x @ x.conj().swapaxes(-1, -2) + (3 * v + 2) * np.eye(5)
    expected = np.moveaxis(np.linalg.solve(matrix, x * y.conj() + 2 * prior)[..., 0], -1, 0) + multiplier

    out = np.empty_like(mean)
    native.fit_moments(mean, variance, label, confined, multiplier, 3, 2, out)
    assert_allclose(out, expected, atol=1e-4)
    native.settle(result, confined, multiplier)
    assert_allclose(confined, result)
    assert_allclose(multiplier, expected - result, atol=1e-4)
