import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.signal import correlate2d

from keepsight.kernels.fft import hartley
from tests.kernels.oracles import colour_bins, floats, spectrum

span = st.tuples(st.integers(-5, 35), st.integers(-5, 35)).map(sorted)
edges = st.tuples(span, span).map(lambda spans: (*spans[0], *spans[1]))
CODES = np.random.default_rng(0).integers(0, 32768, (24, 30), np.uint16)
BINS = colour_bins(CODES)


def mask(edges):
    y, x = np.indices(CODES.shape)
    return (edges[0] <= x) & (x < edges[1]) & (edges[2] <= y) & (y < edges[3])


def integral(image):
    return floats(np.pad(image.cumsum(0).cumsum(1), ((1, 0), (1, 0))))


@given(edges, edges, edges)
def test_blend_histogram(native, visible, box, hole):
    histogram = np.full(4096, 1 / 4096, np.float32)
    chosen = BINS[mask(visible) & mask(box) & ~mask(hole)]
    expected = 0.7 * histogram + 0.3 * np.bincount(chosen, minlength=4096) / chosen.size if chosen.size else 1 / 4096
    native.blend_histogram(histogram, CODES, visible, box, hole, 0.3)
    assert_allclose(histogram, expected, atol=1e-7)


def test_tabulate_likelihood(native, random):
    target, around, out = floats(random.uniform(size=(3, 4096)))
    native.tabulate_likelihood(target, around, 2, 0.1, out)
    assert_allclose(out, (target + 0.1) / (target + 0.1 + 2 * (around + 0.1)), rtol=1e-5)
    with pytest.raises(ValueError, match="unseen"):
        native.tabulate_likelihood(target, around, 2, 0, out)


@given(edges)
def test_sum_likelihood(native, visible):
    likelihood, sums = floats(np.random.default_rng(1).uniform(size=4096)), np.empty((25, 31), np.float32)
    native.sum_likelihood(CODES, visible, likelihood, sums)
    assert_allclose(sums, integral(likelihood[BINS] * mask(visible)), atol=1e-3)


@given(edges, edges)
def test_colour_presence(native, visible, box):
    random, chosen = np.random.default_rng(1), BINS[mask(visible) & mask(box)]
    target, likelihood = floats(random.dirichlet(np.full(4096, 0.1))), floats(random.uniform(size=4096))
    histogram, own = np.bincount(chosen, minlength=4096) / max(chosen.size, 1), target * likelihood
    expected = np.minimum(histogram, own).sum() / own.sum()
    assert native.colour_presence(CODES, visible, box, target, likelihood, 1e-5) == pytest.approx(expected, 1e-3)


@pytest.mark.parametrize("blocks", [1, 2])
def test_likelihood_plane(native, random, blocks):
    image, window = random.uniform(size=(9 * blocks, 12 * blocks)), floats(random.uniform(size=(9, 12)))
    out, cells = np.empty_like(window), image.reshape(9, blocks, 12, blocks).mean(axis=(1, 3))
    native.likelihood_plane(integral(image), window, 2.5, 0.5, out)
    plane = window * (cells - np.average(cells, weights=window))
    assert_allclose(out, 2.5 * plane / (np.linalg.norm(plane) + 0.5), atol=1e-4)


def test_box_mean(native, random):
    image = random.uniform(size=(10, 12))
    fine = np.pad(np.kron(image, np.ones((4, 4))), ((0, 8), (0, 0)))
    assert native.box_mean(integral(image), 4.25, 9, 3, 4.5) == pytest.approx(fine[27:45, 11:23].mean(), abs=1e-5)


def test_fuse_response(native, random):
    image, response = random.uniform(size=(32, 32)), floats(random.uniform(size=(1, 16, 16)))
    prior, fused = floats(random.uniform(0.5, 1, (16, 16))), np.empty((1, 16, 9), np.complex64)
    row, column, rivalry = native.fuse_response(
        spectrum(response), hartley(16), integral(image), 3, 4, 0.5, prior, fused
    )
    out = np.fft.irfft2(fused)

    means = correlate2d(np.pad(image, ((4, 4), (3, 3))), np.ones((8, 6)) / 48, "valid")[:32:2, :32:2]
    assert_allclose(out, response + 0.5 * np.fft.ifftshift(means), atol=1e-5)
    merit = out[0] * prior
    assert (row, column) == np.unravel_index(merit.argmax(), merit.shape)
    others = np.roll(merit, (3 - row, 2 - column), (0, 1))
    others[:7, :5] = 0
    assert rivalry == pytest.approx(others.max() / merit.max())


def test_add_contrast(native, random):
    image, scores = random.uniform(size=(20, 25)), np.ones((14, 21), np.float32)
    native.add_contrast(integral(image), 7, 5, 2, scores)
    kernel = np.pad(np.full((7, 5), 1 / 35), 3, constant_values=-1 / (13 * 11 - 35))
    assert_allclose(scores, 1 + 2 * correlate2d(np.pad(image, 3), kernel, "valid"), atol=1e-4)
