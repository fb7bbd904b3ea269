import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax

from tests.kernels.oracles import colour_bins, floats


def distances_of(native, image):
    out = np.empty(image.shape[1:], np.float32)
    native.barrier_distance(floats(image), out)
    return out


def swept_barriers(image):
    b, g, r = np.broadcast_to(image, (3, *image.shape[1:]))
    opponents = [(b + g + r) / 3, 128 + 0.75 * (r - g), 128 + 0.75 * (b - (r + g) / 2)]
    colours = np.floor(np.stack(opponents, axis=-1) + 0.5).clip(0, 255)
    high, low, last = np.full_like(colours, 255), np.zeros_like(colours), len(colours) - 1
    for axis in (0, 1, 0):
        c, h, lo = (array.swapaxes(0, axis) for array in (colours, high, low))
        h[[0, -1]] = lo[[0, -1]] = c[[0, -1]]
        for row, before in [(i, i - 1) for i in range(1, last + 1)] + [(i, i + 1) for i in range(last - 1, 0, -1)]:
            new_high, new_low = np.maximum(h[before], c[row]), np.minimum(lo[before], c[row])
            better = (new_high - new_low).sum(-1) < (h[row] - lo[row]).sum(-1)
            h[row, better], lo[row, better] = new_high[better], new_low[better]
    return (high - low).sum(-1)


@given(st.integers(1, 64), st.sampled_from([1, 3]), st.integers(0, 99))
def test_barrier_distance(native, side, planes, seed):
    image = np.random.default_rng(seed).integers(-20, 280, (planes, side, side)).astype(float)
    assert_array_equal(distances_of(native, image), swept_barriers(image))


def test_only_what_is_cut_off_from_the_border_stands_out(native):
    image, island = np.full((1, 20, 20), 50), np.zeros((20, 20))
    image[0, 3:6, :12] = image[0, 10:15, 8:13] = 200
    island[10:15, 8:13] = 150
    assert_array_equal(distances_of(native, image), island)


@pytest.mark.parametrize(("inner", "outer"), [(0, 1), (0, 7), (12, 18), (23, 24)])
def test_ring_mean(native, random, inner, outer):
    values, reach = floats(random.uniform(size=(48, 48))), abs(np.indices((48, 48)) - 23.5).max(axis=0)
    assert native.ring_mean(values, inner, outer) == pytest.approx(
        values[(inner < reach) & (reach < outer)].mean(), 1e-4
    )


@pytest.mark.parametrize(("side", "reach"), [(48, 10), (22, 10), (4, 1)])
def test_edge_profiles(native, random, side, reach):
    distances, codes = floats(random.uniform(0, 90, (side, side))), random.integers(0, 32768, (side, side), np.uint16)
    likelihood = floats(random.uniform(size=4096))
    half = side // 2
    out = np.empty((4, half), np.float32)
    native.edge_profiles(distances, 60, codes, likelihood, reach, out)

    evidence, expected = (likelihood[colour_bins(codes)] + np.minimum(distances / 60, 1)) / 2, []
    for plane in (evidence, evidence.T):
        highest = np.max([plane[i - 1 : i + 2].mean(axis=0) for i in range(half - reach, half + reach)], axis=0)
        expected += [highest[:half][::-1], highest[half:]]
    assert_allclose(out, expected, atol=1e-6)


def test_place_edges(native, random):
    profiles, first = floats(random.uniform(size=(2, 4, 24)))
    places = np.arange(3, 21)
    scores = [
        [
            4 * (now[:at] - 0.6).sum()
            - 0.5 * abs(at - 10)
            - 3 * now[at - 1 : at + 1].sum()
            - 2 * ((now[at - 3 : at + 4] - then[7:14]) ** 2).sum()
            for at in places
        ]
        for now, then in zip(profiles, first, strict=True)
    ]
    moves = native.place_edges(profiles, first, 10, 0.6, 4, 0.5, 3, 2)
    assert_allclose(moves, softmax(scores, axis=1) @ (places - 10), atol=1e-4)
