import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.ndimage import map_coordinates

from tests.kernels import oracles
from tests.kernels.oracles import floats

LAYOUTS = {
    "plain": lambda a: a,
    "upside down": lambda a: a[::-1],
    "mirrored": lambda a: a[:, ::-1],
    "channels reversed": lambda a: a[..., ::-1],
    "all reversed": lambda a: a[::-1, ::-1, ::-1],
    "every other": lambda a: a[::2, ::2],
    "transposed": lambda a: a.transpose(1, 0, 2),
    "planar": np.asfortranarray,
    "one row repeated": lambda a: np.broadcast_to(a[:1].copy(), a.shape),
    "one channel": lambda a: a[..., 0],
}


@settings(max_examples=300)
@given(
    size=st.tuples(st.integers(1, 70), st.integers(1, 70), st.sampled_from([1, 3, 4])),
    dtype=st.sampled_from(["u1", "u2", "i2", "i4", "f4", "f8"]),
    layout=st.sampled_from(list(LAYOUTS)),
    rgb=st.booleans(),
    grey=st.booleans(),
    seed=st.integers(0, 2**16),
)
def test_any_frame_is_sampled_as_the_oracle_does(native, size, dtype, layout, rgb, grey, seed):
    random = np.random.default_rng(seed)
    image = LAYOUTS[layout](random.integers(0, 256, size).astype(dtype))
    box = *random.uniform(-20, 90, 2), *np.exp(random.uniform(-1, 6, 2))
    frame = native.Frame(image, rgb, 10, 0.25).brightened(2)
    out = np.empty((1 if grey else frame.planes, *random.integers(1, 40, 2)), np.float32)
    native.sample(frame, *box, out)
    bgr = image[..., 2::-1] if rgb and frame.planes == 3 else image
    assert_allclose(out, (oracles.sample(bgr, *box, out.shape) - 10) / 2, atol=2e-3)


@pytest.mark.parametrize("step", [0.3, 1, 2, 3.7, 6, 16])
def test_a_ramp_is_read_at_the_exact_position_at_any_step(native, step):
    ramp = np.tile(np.arange(400, dtype=np.float32) + 0.5, (4, 1))
    across, down = np.empty((1, 1, 8), np.float32), np.empty((1, 8, 1), np.float32)
    native.sample(native.Frame(ramp), 200.37, 2, 8 * step, 1, across)
    native.sample(native.Frame(ramp.T), 2, 200.37, 1, 8 * step, down)
    for out in (across, down):
        assert_allclose(out.ravel(), 200.37 + (np.arange(8) - 3.5) * step, atol=1e-3)


@pytest.mark.parametrize("rows", [63, 64])
def test_a_very_high_box_is_sampled_as_the_oracle_does(native, random, rows):
    image, out, box = (
        random.integers(0, 256, (3000, 5), np.uint8),
        np.empty((1, rows, 3), np.float32),
        (2, 1400.3, 4, 2900),
    )
    native.sample(native.Frame(image), *box, out)
    assert_allclose(out, oracles.sample(image, *box, out.shape), atol=2e-3)


def test_fine_texture_is_averaged_out_of_a_small_patch_of_a_large_box(native, random):
    image, out = random.integers(0, 256, (1100, 1100), np.uint8), np.empty((1, 32, 32), np.float32)
    native.sample(native.Frame(image), 550, 550, 1000, 1000, out)
    assert_allclose(out, oracles.sample(image, 550, 550, 1000, 1000, out.shape), atol=2e-3)
    assert out.std() < image.std() / 5


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_unreadable_pixels_are_refused_only_where_they_are_read(native, value):
    image, out = np.ones((40, 40), np.float32), np.empty((1, 8, 8), np.float32)
    image[30, 30] = value
    native.sample(native.Frame(image), 8, 8, 8, 8, out)
    with pytest.raises(ValueError, match="NaN or infinite"):
        native.sample(native.Frame(image), 30, 30, 8, 8, out)


@pytest.mark.parametrize("nearest", [False, True])
def test_warp_matches_scipy(native, random, nearest):
    image = floats(random.uniform(0, 255, (30, 41)))
    maps = floats(random.normal(size=(20, 2, 3)) * [1, 1, 15] + [0, 0, 15])
    out = np.empty((20, 7, 19), np.float32)
    native.warp(image, maps, nearest, -1, out)
    row, column = np.mgrid[:7, :19]
    x, y = np.einsum("kij,jrc->ikrc", maps, [column, row, np.ones_like(row)])
    inside = (x >= -0.5) & (x < 40.5) & (y >= -0.5) & (y < 29.5)
    expected = map_coordinates(image, [y, x], order=0 if nearest else 1, mode="nearest")
    assert_allclose(out, np.where(inside, expected, -1), atol=0.01)
