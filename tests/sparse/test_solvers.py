"""Each solver against an independent one, or against the conditions that its optimum must meet."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import linprog, minimize
from sklearn.linear_model import ElasticNet, Lasso, MultiTaskLasso

from keepsight.sparse import admm, local_coding, solvers
from keepsight.sparse.features import unit

EXACT = {"fit_intercept": False, "tol": 1e-7, "max_iter": 100_000}


def problem(count=12, atoms=6, length=30, seed=0):
    """Samples made of half the atoms, with noise, and with three pixels spoilt."""
    random = np.random.default_rng(seed)
    dictionary = unit(random.normal(size=(atoms, length)) + 0.7)
    samples = random.normal(0.3, 0.4, (count, atoms // 2)) @ dictionary[: atoms // 2]
    samples += random.normal(0, 0.02, samples.shape)
    samples[:, :3] += 0.5
    return samples.astype(np.float32), dictionary


def with_identity(atoms):
    return np.vstack([atoms, np.eye(atoms.shape[1])]).T


def assert_optimal_non_negative(values, slope):
    """The objective's slope vanishes on the support, and points inwards elsewhere."""
    assert values.min() == 0 < values.max()
    assert_allclose(slope[values > 0], 0, atol=1e-3)
    assert slope.min() > -1e-3


@pytest.mark.parametrize("positive", [False, True])
def test_lasso_matches_scikit_learn(positive):
    samples, atoms = problem()
    expected = Lasso(0.05 / 30, positive=positive, **EXACT).fit(atoms.T.astype(float), samples.T).coef_
    assert_allclose(solvers.lasso(atoms @ atoms.T, samples @ atoms.T, 0.05, positive=positive), expected, atol=1e-3)


@pytest.mark.parametrize("ridge", [0, 0.2])
def test_trivial_templates_match_an_elastic_net_on_the_whole_dictionary(ridge):
    samples, atoms = problem()
    fit = partial(solvers.lasso, atoms @ atoms.T, penalty=0.05, ridge=ridge)
    found = solvers.with_trivial_templates(samples, atoms, fit, lambda r: solvers.soft(r, 0.05) / (1 + ridge), 300, 0)
    oracle = ElasticNet((0.05 + ridge) / 30, l1_ratio=0.05 / (0.05 + ridge), **EXACT)
    assert_allclose(np.hstack(found), oracle.fit(with_identity(atoms), samples.T).coef_, atol=2e-3)


def test_sparse_prototypes_leave_a_clipped_residual_orthogonal_to_the_basis():
    samples, atoms = problem()
    basis = np.linalg.qr(atoms.T)[0].T
    shrink = partial(solvers.soft, threshold=0.05)
    codes, errors = solvers.with_trivial_templates(samples, basis, lambda z: z, shrink, 300, 0)
    left = samples - codes @ basis - errors
    assert_allclose(left @ basis.T, 0, atol=1e-4)
    assert_allclose(left, (samples - codes @ basis).clip(-0.05, 0.05), atol=1e-6)


@pytest.mark.parametrize("count", [2, 40])
def test_joint_sparsity_with_trivial_templates_matches_scikit_learn(count):
    samples, atoms = problem(count)
    fit = partial(solvers.joint_lasso, atoms @ atoms.T, penalty=0.4, iterations=200)
    found = solvers.with_trivial_templates(samples, atoms, fit, partial(solvers.shrink_groups, threshold=0.4), 60, 0)
    expected = MultiTaskLasso(0.4 / 30, **EXACT).fit(with_identity(atoms), samples.T).coef_
    assert_allclose(np.hstack(found), expected, atol=2e-3)


def test_joint_sparsity_across_parts_is_optimal():
    samples, atoms = map(np.array, zip(*(problem(seed=seed) for seed in range(3)), strict=True))
    grams, correlations = atoms @ atoms.swapaxes(1, 2), samples @ atoms.swapaxes(1, 2)
    codes = solvers.joint_lasso(grams, correlations, 1.5, 500)
    pull, codes = (correlations - codes @ grams).reshape(-1, 6), codes.reshape(-1, 6)
    lengths = np.linalg.norm(codes, axis=0)
    used = lengths > 0
    assert 0 < used.sum() < 6
    assert_allclose(pull[:, used], 1.5 * codes[:, used] / lengths[used], atol=1e-3)
    assert np.linalg.norm(pull[:, ~used], axis=0).max() <= 1.5


@pytest.mark.parametrize("ridge", [0, 1])
def test_bounded_error_lasso_is_optimal(ridge):
    samples, atoms = problem()
    codes, errors = solvers.bounded_error_lasso(samples, atoms, 0.05, 0.03, ridge, 1000)
    left = samples - codes @ atoms - errors
    assert_optimal_non_negative(codes, 0.05 - left @ atoms.T)
    signs = np.where(errors == 0, np.sign(left), np.sign(errors))
    assert_optimal_non_negative(abs(errors), 0.03 + signs * (ridge * errors - left))


def test_graph_lasso_is_optimal():
    samples, atoms = problem()
    links = np.triu(np.random.default_rng(1).random((6, 6), np.float32), 1) / 10
    links += links.T
    codes = solvers.graph_lasso(atoms @ atoms.T, samples @ atoms.T, links, 0.04, 0.8, 500)
    laplacian = np.diag(links.sum(axis=1)) - links
    assert_optimal_non_negative(codes, (codes @ atoms - samples) @ atoms.T + 0.04 + 1.6 * codes @ laplacian)


def test_alm_without_the_rank_term_matches_a_linear_programme():
    samples, atoms = problem(4)
    codes = admm.low_rank_sparse(samples, atoms, 0, 0.1, 0.5, 1500, growth=1.002)
    costs, columns = np.repeat([0.1, 0.5], [6, 30]), with_identity(atoms)
    for sample, code in zip(samples, codes, strict=True):
        best = linprog(np.tile(costs, 2), A_eq=np.hstack([columns, -columns]), b_eq=sample).fun
        assert costs @ abs(np.concatenate([code, sample - code @ atoms])) == pytest.approx(best, rel=1e-3)


@pytest.mark.parametrize(("iterations", "growth", "slack"), [(800, 1.003, 1e-3), (15, 1.2, 0.02)])
def test_alm_reaches_the_minimum_of_a_smoothed_objective(iterations, growth, slack):
    samples, atoms = problem(8, 4, 20)

    def objective(codes, smoothing=0.0):
        codes = codes.reshape(8, 4).astype(float)
        terms = np.linalg.svd(codes, compute_uv=False), codes, samples - codes @ atoms
        return np.dot([2, 0.1, 0.5], [np.hypot(term, smoothing).sum() for term in terms])

    best = np.zeros(32)
    for smoothing in (1e-2, 1e-3, 1e-4):
        best = minimize(objective, best, (smoothing,)).x
    codes = admm.low_rank_sparse(samples, atoms, 2, 0.1, 0.5, iterations, growth)
    assert objective(codes) == pytest.approx(objective(best), rel=slack)


def test_circulant_codes_match_a_lasso_on_every_shift():
    random = np.random.default_rng(0)
    templates = unit(random.normal(size=(2, 90))).reshape(2, 3, 5, 6)
    samples = np.float32([np.roll(templates[1], (2, -1), (1, 2)) + random.normal(0, 0.05, (3, 5, 6))])
    shifts = np.array([np.roll(each, shift, (1, 2)).ravel() for each in templates for shift in np.ndindex(5, 6)])
    codes = admm.Circulant(templates).code(samples, 0.05, 200)
    assert_allclose(codes.ravel(), Lasso(0.05 / 90, **EXACT).fit(shifts.T, samples.ravel()).coef_, atol=1e-3)
    assert np.unravel_index(codes.argmax(), codes.shape) == (0, 1, 2, 5)


def test_local_codes_are_constrained_least_squares_on_the_nearest_atoms():
    samples, atoms = problem(37, 10)
    for sample, *found in zip(samples, *local_coding.code_locally(samples, atoms), strict=True):
        nearest = np.argsort(np.linalg.norm(atoms - sample, axis=1))[:3]
        gram = (atoms[nearest] - sample) @ (atoms[nearest] - sample).T
        weights = np.linalg.solve(gram + local_coding.RIDGE * np.trace(gram) * np.eye(3), np.ones(3))
        weights /= weights.sum()
        assert_allclose(np.hstack(found), [*nearest, *weights, weights @ gram @ weights], atol=1e-3)


def test_selection_picks_one_atom_from_each_cluster():
    samples = np.repeat(np.eye(4), [9, 3, 20, 5], axis=0) + np.random.default_rng(0).normal(0, 0.02, (37, 4))
    assert sorted(local_coding.select_atoms(samples.astype(np.float32), 4).argmax(axis=1)) == [0, 1, 2, 3]


def test_errors_from_the_gram_matrix_and_their_bound():
    samples, atoms = problem()
    atoms = np.vstack([atoms, atoms[0]])
    best = np.linalg.lstsq(atoms.T.astype(float), samples.T, rcond=1e-6)[0].T
    expected = ((samples - best @ atoms) ** 2).sum(axis=1)
    assert_allclose(solvers.least_squared_error(samples, atoms), expected, atol=1e-4)
    assert_allclose(solvers.squared_error(samples, atoms @ atoms.T, samples @ atoms.T, best), expected, atol=1e-4)
