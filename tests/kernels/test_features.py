import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from keepsight.kernels.workspace import work
from keepsight.parts.features import colour_name_table
from tests.kernels import oracles
from tests.kernels.oracles import floats

planes = st.sampled_from([1, 3])
sides = st.integers(2, 20)
seeds = st.integers(0, 2**16)


def noise(seed, *shape):
    return floats(np.random.default_rng(seed).uniform(0, 255, shape))


@given(planes, sides, sides, st.integers(2, 6), seeds)
def test_hog(native, planes, rows, columns, cell, seed):
    image, out = noise(seed, planes, rows * cell, columns * cell), np.empty((31, rows, columns), np.float32)
    native.hog(image, work(), out)
    assert_allclose(out, oracles.hog(image, cell), atol=2e-5)


def test_hog_of_a_flat_image_is_zero(native):
    out = np.ones((31, 4, 4), np.float32)
    native.hog(np.full((3, 16, 16), 90, np.float32), work(), out)
    assert not out.any()


def test_hog_pyramid(native):
    image, factors = noise(1, 60, 70), floats([[0.8, 0.9], [1, 1], [1.3, 1.1]])
    out = np.empty((3, 31 * 4 * 5), np.float32)
    native.hog_pyramid(native.Frame(image), 33.3, 28.1, 25, 21, factors, 4, 5, 4, work(), out)
    for row, (across, down) in zip(out, factors, strict=True):
        patch = oracles.sample(image, 33.3, 28.1, 25 * across, 21 * down, (1, 16, 20))
        assert_allclose(row, oracles.hog(patch, 4).ravel(), atol=1e-4)


@given(planes, sides, sides, st.sampled_from([1, 2, 4]), st.integers(1, 4), seeds)
def test_colour_names(native, planes, rows, columns, pool, cell, seed):
    image = np.floor(1.2 * noise(seed, planes, rows * cell * pool, columns * cell * pool) - 20)
    codes, out = np.empty((rows * cell, columns * cell), np.uint16), np.empty((11, rows, columns), np.float32)
    native.colour_codes(image, codes)
    assert_array_equal(codes, oracles.colour_codes(image, pool))
    native.colour_names(codes, colour_name_table(), out)
    assert_allclose(out, oracles.pooled(colour_name_table()[codes, :11].transpose(2, 0, 1) / 255, cell), atol=1e-6)


@pytest.mark.parametrize(
    ("rgb", "name"), [((0, 0, 0), 0), ((20, 60, 230), 1), ((128, 128, 128), 3), ((20, 170, 30), 4), ((230, 0, 0), 8)]
)
def test_plain_colours_get_their_names(rgb, name):
    assert colour_name_table()[np.dot(np.array(rgb) // 8, [1, 32, 1024])].argmax() == name


# A lightness within rounding error of a bin's edge may fall on either side, so a few values may differ.
@given(planes, sides, sides, st.integers(2, 7), seeds)
def test_iif(native, planes, rows, columns, window, seed):
    image, out = noise(seed, planes, rows * 4, columns * 4), np.empty((rows, columns), np.float32)
    native.iif(image, window, work(), out)
    error = abs(out - oracles.pooled(oracles.darker_share(image, window), 4) + 0.5)
    assert np.median(error) < 1e-6
    assert error.mean() < 2e-4


@given(planes, st.integers(8, 50), st.integers(8, 50), seeds)
def test_step_code(native, planes, height, width, seed):
    image, out = noise(seed, planes, height, width), np.empty((16, height, width), np.float32)
    native.step_code(image, 4, work(), out)
    assert (out != oracles.step_code(image, 4)).mean() < 1e-3


@pytest.mark.parametrize("flatness", [0, 3])
def test_cut_patches(native, flatness):
    image, out = noise(2, 1, 20, 24), np.empty((8 * 10, 37), np.float32)
    native.cut_patches(image, 6, 2, flatness, out)
    patches = np.lib.stride_tricks.sliding_window_view(image[0], (6, 6))[::2, ::2].reshape(-1, 36)
    patches = np.column_stack([patches - bool(flatness) * patches.mean(axis=1, keepdims=True), [6 * flatness] * 80])
    assert_allclose(out, patches / np.linalg.norm(patches, axis=1, keepdims=True), atol=1e-5)


def test_shapes_that_do_not_fit_are_refused(native):
    with pytest.raises(ValueError, match="whole, square cells"):
        native.hog(noise(0, 1, 16, 20), work(), np.empty((31, 4, 4), np.float32))
    with pytest.raises(ValueError, match="work space"):
        native.hog(noise(0, 1, 16, 16), work()[:10], np.empty((31, 4, 4), np.float32))
