import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import nnls
from scipy.signal import correlate

from keepsight.kernels.workspace import work
from tests.kernels.oracles import floats

seeds = st.integers(0, 2**16)


def unit(rows):
    return floats(rows / np.linalg.norm(rows, axis=-1, keepdims=True))


def lloyd(points, centres, rounds, inertia):
    for _ in range(rounds):
        owners = ((points[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1) == np.arange(len(centres))[:, None]
        mass = owners.sum(axis=1, keepdims=True) + inertia
        centres = np.where(mass > 0, (owners @ points + inertia * centres) / np.maximum(mass, 1e-9), centres)
    return centres


@given(st.integers(1, 20), st.integers(1, 50), st.integers(1, 1100), seeds)
def test_matmul(native, rows, terms, columns, seed):
    random = np.random.default_rng(seed)
    left, right = floats(random.normal(size=(rows, terms))), floats(random.normal(size=(terms, columns)))
    if seed % 2:
        left = floats(np.tril(np.triu(left), 2))
    out = np.empty((rows, columns), np.float32)
    native.matmul(left, right, out)
    assert_allclose(out, left @ right, atol=1e-4)


@given(st.integers(1, 60), st.sampled_from([0, 5]), st.booleans(), st.sampled_from([0, 0.05]), seeds)
def test_lasso_meets_its_optimality_conditions(native, count, offset, positive, ridge, seed):
    random = np.random.default_rng(seed)
    atoms, signals = unit(random.normal(offset, size=(count, 24))), unit(random.normal(offset, size=(9, 24)))
    atoms[-1] = atoms[0]
    codes, explained = np.empty((9, count), np.float32), np.empty(9, np.float32)
    native.lasso(atoms @ atoms.T, signals @ atoms.T, codes, explained, 0.01, positive, ridge)
    residuals = signals - codes @ atoms
    slopes = residuals @ atoms.T - ridge * codes
    assert_allclose(slopes[codes != 0], 0.01 * np.sign(codes[codes != 0]), atol=5e-5)
    assert (slopes if positive else abs(slopes)).max() <= 0.01 + 5e-5
    assert not positive or codes.min() >= 0
    assert_allclose(1 - explained, (residuals**2).sum(axis=1), atol=1e-4)


@pytest.mark.parametrize(("rounds", "inertia"), [(1, 0), (10, 0), (1, 3)])
def test_kmeans(native, random, rounds, inertia):
    points, centres = floats(random.normal(size=(100, 9))), floats(random.normal(size=(13, 9)))
    centres[0] = 50
    expected = lloyd(points, centres, rounds, inertia)
    native.kmeans(points, centres, rounds, work(), inertia)
    assert_allclose(centres, expected, atol=1e-5)


def test_patches_are_clustered_and_coded_region_by_region(native, random):
    patches, atoms = unit(random.normal(size=(12, 10))), unit(random.normal(size=(3, 5, 10)))
    members = random.permutation(12).reshape(3, 4).astype(np.int32)
    columns, grams = floats(atoms.transpose(0, 2, 1)), np.empty((3, 5, 5), np.float32)
    native.cluster_patches(patches, members, columns, grams, 2, 1, work())
    atoms = unit(np.array([lloyd(patches[own], seeds, 1, 2) for own, seeds in zip(members, atoms, strict=True)]))
    assert_allclose(columns, atoms.transpose(0, 2, 1), atol=1e-5)

    exact, early = np.empty((2, 12), np.float32)
    native.patch_residuals(patches, members, columns, grams, 0, 0, work(), exact)
    failed = native.patch_residuals(patches, members, columns, grams, 0, 0.45, work(), early)
    expected = [[nnls(region, patches[i])[1] ** 2 for i in own] for own, region in zip(members, columns, strict=True)]
    assert_allclose(exact[members], expected, atol=1e-4)
    assert ((early < 0.45) == (exact < 0.45)).all()
    assert 0 < failed == (exact >= 0.45).sum()


@pytest.mark.parametrize(("mean", "share"), [(0, 0.5), (9, 0.999), (-9, 0.999)])
def test_windows_are_scored_and_cut(native, random, mean, share):
    code, weights = (
        (random.uniform(size=(16, 30, 37)) < share).astype(np.int16),
        floats(random.normal(mean, 1, (16, 9, 5))),
    )
    code[:, 0, 0], code[3], code[7] = 0, 0, 1
    scores, windows = np.empty((22, 33), np.float32), np.empty((2, weights.size), np.float32)
    native.score_windows(code, weights, work(), scores)
    assert_allclose(scores, correlate(floats(code), weights, "valid")[0], atol=1e-3 * abs(weights).sum())
    native.cut_windows(code, np.array([[0, 3], [21, 32]], np.int32), 9, 5, windows)
    assert_allclose(windows, [code[:, :9, 3:8].ravel(), code[:, 21:, 32:].ravel()])


@given(st.sampled_from([0.02, 0.5, 20, 1000]), seeds)
def test_svm_meets_its_optimality_conditions(native, cost, seed):
    random = np.random.default_rng(seed)
    labels = np.where(np.arange(40) < 9, 1, -1)
    samples, counts = floats(random.normal(size=(40, 33)) + 0.2 * labels[:, None]), random.integers(1, 9, 40)
    totals = floats(np.where(labels > 0, counts[:9].sum(), counts[9:].sum()))
    limits = floats(labels * np.maximum(np.float32(cost) * floats(counts) / totals, np.float32(0.001)))
    gram = np.zeros((45, 45), np.float32)
    native.extend_gram(samples[:25], 0, gram)
    native.extend_gram(samples, 25, gram)
    assert_allclose(gram[:40, :40], samples @ samples.T, atol=1e-4)

    duals, scores, weights = floats(random.normal(size=40) / 50), np.empty(40, np.float32), np.empty(33, np.float32)
    bias = native.train_svm(samples, gram, floats(labels * counts), cost, duals, scores, weights, 1e-3, 10000)
    assert_allclose(weights, duals @ samples, atol=1e-4)
    assert_allclose(scores, samples @ weights + bias, atol=1e-3)
    assert duals.sum() == pytest.approx(0, abs=1e-4)
    assert (duals / limits >= 0).all()
    assert (duals / limits <= 1).all()
    assert (labels * scores)[duals != limits].min() > 1 - 2e-3
    assert (labels * scores)[duals != 0].max() < 1 + 2e-3


@given(st.integers(0, 30), st.integers(0, 30), seeds)
def test_drop_idle(native, old, budget, seed):
    random = np.random.default_rng(seed)
    counts, duals, scores = (floats(random.choice(values, 30)) for values in ([-2, 1], [0, 0.3], [-2.5, -1, 1.9, 2]))
    expected = counts * ((np.arange(30) < old) | (duals != 0))
    if np.count_nonzero(expected) > budget:
        expected *= (abs(scores) < 2) | (duals != 0)
    native.drop_idle(counts, duals, scores, old, budget, 2)
    assert_allclose(counts, expected)


def test_merging_joins_the_closest_of_a_class(native, random):
    samples, counts = floats(random.normal(size=(20, 7))), floats([*random.integers(1, 5, 6), 0, *[-1] * 13])
    pool = [(count, sample) for count, sample in zip(counts, samples.copy(), strict=True) if count]
    while len(pool) > 9:
        positives = sum(count > 0 for count, _ in pool)
        _, i, j = min(
            (((u - v) ** 2).sum(), i, j)
            for i, (s, u) in enumerate(pool)
            for j, (t, v) in enumerate(pool[:i])
            if s * t > 0 and (s < 0 or positives > 5)
        )
        (s, u), (t, v) = pool.pop(i), pool.pop(j)
        pool.append((s + t, (s * u + t * v) / (s + t)))

    gram = samples @ samples.T
    assert native.merge_prototypes(samples, gram, counts, np.zeros(20, np.float32), 9, 5) == 9
    expected = sorted([*sample, count] for count, sample in pool)
    assert_allclose(sorted(np.column_stack([samples, counts])[:9].tolist()), expected, atol=1e-4)
    assert_allclose(gram[:9, :9], samples[:9] @ samples[:9].T, atol=1e-4)
