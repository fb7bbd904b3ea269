import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression

from keepsight.kernels import native
from keepsight.sparse import Classifier, Subspace, Templates, features, rectangles, samplers, states


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_an_upright_patch_at_full_size_is_the_frames_own_pixels(random):
    image = random.integers(0, 256, (60, 80), np.uint8)
    patch = states.cut(native.Frame(image), states.state_of((11, 7, 20, 30)), (30, 20))
    assert_allclose(patch[0], image[7:37, 11:31], atol=0.01)


@pytest.mark.parametrize("zoom", [1, 10])
def test_patches_follow_the_affine_map(zoom):
    y, x = (np.mgrid[: 120 * zoom, : 160 * zoom] + 0.5) / zoom
    where = np.array([[80, 60, 40, 30, 0.3, 0.1], [50, 70, 20, 50, -1.0, 0]])
    patches = states.cut(native.Frame(x + 0.5 * y), where * [zoom, zoom, zoom, zoom, 1, 1], (6, 8))
    points = np.stack(np.meshgrid((np.arange(8) - 3.5) / 8, (np.arange(6) - 2.5) / 6), axis=-1)
    for (*centre, width, height, turn, skew), patch in zip(where, patches, strict=True):
        rotation = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
        matrix = rotation @ [[1, skew], [0, 1]] @ np.diag([width, height])
        assert_allclose(patch, (points @ matrix.T + centre) @ [1, 0.5], atol=0.02)


@pytest.mark.parametrize("centred", [False, True])
def test_local_patches_are_normalised_windows(random, centred):
    patches = random.random((2, 12, 16), np.float32)
    windows = sliding_window_view(patches, (6, 6), (1, 2))[:, ::2, ::2].reshape(2, -1, 36)
    windows = windows - centred * windows.mean(axis=2, keepdims=True)
    expected = windows / np.linalg.norm(windows, axis=2, keepdims=True)
    assert_allclose(features.local_patches(patches, 6, 2, centred), expected, atol=1e-5)


def test_a_flat_patch_whitens_to_zero():
    assert not features.whiten(np.full((3, 180), [[0], [0.1], [254.7]], np.float32)).any()


def test_resampling_copies_in_proportion_and_fills_up_with_the_winner():
    where = np.arange(4.0)[:, None] * np.ones(6)
    kept = samplers.resample(where, np.log([0.24, 0.52, 0.23, 0.01]) - 5000, 10)
    assert np.bincount(kept[:, 0].astype(int), minlength=4).tolist() == [2, 6, 2, 0]


def test_background_samples_keep_clear_of_the_target(random):
    state = states.state_of((0, 0, 40, 80))
    assert (abs(samplers.background(state, random, 200) - state)[:, :2] >= [10, 20]).all()


def test_a_novel_sample_replaces_the_least_used_template_but_never_the_first():
    axes = np.eye(6, dtype=np.float32)
    templates, code = Templates.of(axes[:5]), np.float32([-0.3, 0.3, -0.1, 0.2, 0.1])
    assert_array_equal(templates.updated(axes[1], code, 40).atoms, axes[:5])
    assert_array_equal(templates.updated(axes[5], code, 40).atoms, axes[[0, 1, 5, 3, 4]])
    assert_array_equal(templates.atoms, np.eye(6)[:5])


def test_incremental_components_match_those_of_all_the_data(random):
    samples = (random.normal(size=(20, 4)) * [8, 4, 2, 1] @ random.normal(size=(4, 30)) + 3).astype(np.float32)
    subspace = Subspace.at(samples[0])
    for batch in np.split(samples, 4):
        subspace = subspace.updated(batch, 4)
    expected = PCA(4).fit(samples)
    assert_allclose(subspace.mean, expected.mean_, atol=1e-4)
    assert_allclose(subspace.spreads, expected.singular_values_, rtol=1e-4)
    assert_allclose(abs(subspace.basis @ expected.components_.T), np.eye(4), atol=1e-3)


def test_the_classifier_matches_scikit_learn(random):
    samples = random.normal(size=(40, 60)).astype(np.float32) / 4
    found = Classifier.trained(samples[:10], samples[10:], 0.1)
    oracle = LogisticRegression(C=10, fit_intercept=False, tol=1e-8).fit(
        np.c_[samples, np.ones(40)], np.arange(40) < 10
    )
    assert_allclose([*found.weights, found.bias], oracle.coef_[0], atol=5e-3)


def test_rectangle_features_and_their_odds_match_direct_sums(random):
    image = random.integers(0, 256, (20, 24)).astype(np.float32)
    corners, signs = rectangles.draw(random, 7, np.array([20, 16]))
    expected = np.zeros((5, 5, 7))
    for y, x, feature, k in np.ndindex(5, 5, 7, 4):
        left, top, right, bottom = corners[feature, k].tolist()
        expected[y, x, feature] += signs[feature, k] * image[y + top : y + bottom, x + left : x + right].sum()
    sums, shifts = rectangles.integrate(image), np.array(list(np.ndindex(5, 5)), np.uint64)
    assert_array_equal(rectangles.features_at(sums, corners, signs, shifts), expected.reshape(25, 7))
    means, spreads = np.float32([expected[2, 2], expected[0, 0]]), random.uniform(500, 900, (2, 7)).astype(np.float32)
    own, other = (norm.logpdf(expected, mean, spread) for mean, spread in zip(means, spreads, strict=True))
    assert_allclose(rectangles.log_odds(sums, corners, signs, means, spreads**2, 5), (own - other).sum(2), atol=1e-3)
