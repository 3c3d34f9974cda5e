import numpy as np
from earmark.core.common.progress import SILENT
from earmark.core.ridge.exact import ExactRidge
from earmark.core.ridge.kernel import PENALTY, WIDTH, Scaler, distances, kernel, whitening
from earmark.core.ridge.sketch import SketchedRidge
from hypothesis import given
from hypothesis import strategies as st
from sklearn.kernel_ridge import KernelRidge


def problem(seed, count):
    """Return random rows, targets and groups. There are always at least two groups."""
    random = np.random.default_rng(seed)
    rows = random.normal(0, 0.3, (count, 12)).astype(np.float32)
    targets = random.normal(size=(count, 3))
    groups = np.r_[0, 1, random.integers(0, 6, count - 2)]
    return rows, targets, groups


def peer(rows, targets):
    return KernelRidge(alpha=PENALTY, kernel="rbf", gamma=1 / WIDTH).fit(rows.astype(np.float64), targets)


@given(st.integers(0, 999), st.lists(st.integers(1, 39), max_size=4))
def test_growing_and_leaving_out_match_scikit_learns_refits(seed, cuts):
    rows, targets, groups = problem(seed, 40)
    ridge = ExactRidge(12)
    for part in np.split(rows, sorted(cuts)):
        ridge.extend(part)
    weights = ridge.solve(targets)
    np.testing.assert_allclose(
        kernel(distances(rows, ridge.centres)) @ weights, peer(rows, targets).predict(rows), atol=1e-3
    )
    held, nearest = ridge.held_out(targets, weights, groups, np.arange(40))
    for group in set(groups):
        out = groups == group
        np.testing.assert_allclose(held[out], peer(rows[~out], targets[~out]).predict(rows[out]), atol=1e-3)
        np.testing.assert_allclose(nearest[out], distances(rows[out], rows[~out]).min(axis=1), atol=1e-4)


def test_the_sketch_matches_brute_force_over_its_centres():
    rows, targets, groups = problem(0, 300)
    groups[:150] = 9  # a group with more rows than there are centres
    chosen = np.arange(0, 300, 5)
    unscaled = Scaler(mean=np.zeros(12, np.float32), scale=np.ones(12, np.float32))
    sketch = SketchedRidge(rows, unscaled, chosen, SILENT)
    across = kernel(distances(rows, rows[chosen])).astype(np.float64)
    penalty = PENALTY * (across[chosen] + 1e-3 * np.eye(len(chosen)))

    def brute(kept):
        """Return every row's prediction after training on the kept rows."""
        weights = np.linalg.solve(across[kept].T @ across[kept] + penalty, across[kept].T @ targets[kept])
        return across @ weights

    np.testing.assert_allclose(across @ sketch.solve(targets), brute(groups >= 0), atol=0.01)
    held, _ = sketch.held_out(targets, None, groups, np.arange(300))
    for group in set(groups):
        np.testing.assert_allclose(held[groups == group], brute(groups != group)[groups == group], atol=0.02)


def test_whitening_inverts():
    matrix = np.cov(np.random.default_rng(0).normal(size=(301, 900)))
    np.testing.assert_allclose(whitening(matrix).T @ whitening(matrix), np.linalg.inv(matrix), atol=1e-9)
