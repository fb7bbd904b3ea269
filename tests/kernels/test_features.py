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


@pytest.mark.parametrize("planes", [1, 3])
def test_pyramids(native, planes):
    image, out = noise(1, planes, 32, 48), np.empty((3, 31 * 4 * 6 + 3 * 5 * 7), np.float32)
    down, across = noise(2, 3, 16, 32) ** 4 / 3e10, noise(3, 3, 24, 48) ** 4 / 4e10
    small_down, small_across = noise(4, 3, 5, 16) / 2000, noise(5, 3, 7, 24) / 3000
    native.hog_pyramid(image, down, across, 4, 1e-4, work(), out)
    native.colour_pyramid(image, small_down, small_across, 0.4, work(), out)

    bgr = np.broadcast_to(image, (3, 32, 48))
    grey = np.tensordot([0.114, 0.587, 0.299], bgr, 1)
    opponents = np.tensordot([[0.25, 0.25, 0.25], [0, -1, 1], [1, -0.5, -0.5]], oracles.pooled(bgr, 2), 1)
    opponents -= opponents.mean(axis=(1, 2), keepdims=True)
    opponents *= 0.4 / (opponents.std() + 5)
    for k, row in enumerate(out):
        assert_allclose(row[:744], oracles.hog((down[k] @ grey @ across[k].T)[None], 4, 1e-4).ravel(), atol=1e-4)
        assert_allclose(
            row[744:], (small_down[k] @ opponents @ small_across[k].T).transpose(1, 0, 2).ravel(), atol=1e-4
        )


def test_project_window(native, random):
    image = random.integers(0, 256, (60, 70, 3), np.uint8)
    projection, window = floats(random.normal(size=(5, 43))), floats(random.uniform(size=(6, 8)))
    codes, out = np.empty((12, 16), np.uint16), np.empty((5, 6, 8), np.float32)
    table = colour_name_table()
    native.project_window(
        native.Frame(image), 33.3, 28.1, 47, 37, 4, 1e-4, table, projection, window, work(), codes, out
    )

    patch = oracles.sample(image, 33.3, 28.1, 47, 37, (3, 24, 32))
    assert_array_equal(codes, oracles.colour_codes(patch, 2))
    features = np.concatenate(
        [oracles.hog(patch, 4, 1e-4), oracles.pooled(table[codes, :12].transpose(2, 0, 1) / 255, 2)]
    )
    channels = np.tensordot(projection, features, 1)
    means = (channels * window).sum(axis=(1, 2), keepdims=True) / window.sum()
    assert_allclose(out, (channels - means) * window, atol=1e-4)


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
    image, out = noise(seed, planes, height, width), np.empty((16, height, width), np.int16)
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
