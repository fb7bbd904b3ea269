import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.kernels.oracles import floats


def spectrum(signal):
    return np.ascontiguousarray(np.fft.rfft2(signal), np.complex64)


def bump(count, centre, sigma):
    distance = (np.arange(count) - centre + count / 2) % count - count / 2
    return np.exp(-0.5 * (distance / sigma) ** 2)


def test_taper(native, random):
    features, window = floats(random.normal(size=(3, 6, 10))), floats(random.uniform(size=(6, 10)))
    expected = features * window
    native.taper(features, window)
    assert_allclose(features, expected)


def test_gaussian_kernel_of_every_circular_shift(native, random):
    x, z = random.normal(size=(2, 5, 12, 18))
    power, kernel = np.empty((1, 12, 10), np.complex64), np.empty((1, 12, 18), np.float32)
    native.cross_power(spectrum(x), spectrum(z), power)
    energies = native.energy(spectrum(x)) + native.energy(spectrum(z))
    native.gaussian_kernel(floats(np.fft.irfft2(power)), energies, 0.002, kernel)
    distances = [[((x - np.roll(z, (-i, -j), (1, 2))) ** 2).sum() for j in range(18)] for i in range(12)]
    assert_allclose(kernel[0], np.exp(-0.002 * np.array(distances)), rtol=1e-4)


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


def test_scale_filter_arithmetic(native, random):
    model, sample = floats(random.normal(size=(2, 10, 75)))
    power, label = floats(random.uniform(1, 2, (2, 5)))
    a, z = model[::2] + 1j * model[1::2], sample[::2] + 1j * sample[1::2]
    response = np.empty((1, 1, 5), np.complex64)
    native.scale_response(model, power, sample, label, 0.01, response)
    assert_allclose(response[0, 0], label * (a.conj() * z).sum(axis=1) / (power + 0.01), rtol=1e-4)

    expected_power = 0.9 * power + 0.1 * (abs(z) ** 2).sum(axis=1)
    native.blend_scale(model, power, sample, 0.07, 0.1)
    shifted = z * np.exp(2j * np.pi * 0.07 * np.arange(5))[:, None]
    assert_allclose(model[::2] + 1j * model[1::2], 0.9 * a + 0.1 * shifted, atol=1e-5)
    assert_allclose(power, expected_power, rtol=1e-5)
