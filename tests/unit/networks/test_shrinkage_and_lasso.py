import numpy as np
import pandas as pd
import pytest
from cohortgraph.errors import InputError
from cohortgraph.networks import group_lasso
from cohortgraph.networks.correlation import (
    fisher_z_correlation,
    partial_correlation,
    partial_from_precision,
    pearson,
    shrunk_correlation,
    spearman,
)
from cohortgraph.networks.group_lasso import group_graphical_lasso
from cohortgraph.networks.lasso import graphical_lasso, sparse_inverse
from cohortgraph.networks.series.smoothing import smoothed_correlation
from nilearn.connectome import ConnectivityMeasure, group_sparse_covariance, prec_to_partial
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import gaussian_filter1d
from scipy.stats import spearmanr, zscore
from sklearn import covariance


def observations(seed, rows=60, nodes=8):
    rng = np.random.default_rng(seed)
    modules = rng.normal(size=(rows, 3))[:, np.arange(nodes) % 3]
    return (modules + rng.normal(size=(rows, nodes))) * np.arange(1, nodes + 1) + 10


def test_pearson_and_spearman_equal_numpy_and_scipy():
    values = observations(0).round()
    assert_allclose(pearson(values), np.corrcoef(values.T) - np.eye(8), atol=1e-12)
    assert_allclose(spearman(values), spearmanr(values)[0] - np.eye(8), atol=1e-12)


def test_fisher_z_is_atanh():
    values = observations(0)
    assert_allclose(
        np.tanh(fisher_z_correlation(values)), np.corrcoef(values.T) - np.eye(8), atol=1e-12
    )


@pytest.mark.parametrize(
    ("estimate", "kind", "shrinkage", "peer", "nodes"),
    [
        (shrunk_correlation, "covariance", "ledoit_wolf", covariance.LedoitWolf(), 90),
        (shrunk_correlation, "covariance", 0.3, covariance.ShrunkCovariance(shrinkage=0.3), 8),
        (partial_correlation, "partial correlation", "ledoit_wolf", covariance.LedoitWolf(), 90),
        (partial_correlation, "partial correlation", 0, covariance.EmpiricalCovariance(), 8),
    ],
)
def test_shrunk_and_partial_correlations_equal_nilearn(estimate, kind, shrinkage, peer, nodes):
    values = observations(1, nodes=nodes)
    expected = ConnectivityMeasure(peer, kind=kind).fit_transform([zscore(values)])[0]
    assert_allclose(estimate(values, shrinkage), expected - np.eye(nodes), atol=1e-10)


def test_partial_correlation_asks_for_a_penalty_where_it_has_no_inverse():
    with pytest.raises(InputError, match=r"70 nodes need more than 60.*shrinkage.*min_time_points"):
        partial_correlation(observations(1, nodes=70), 0)
    values = observations(1)
    with pytest.raises(InputError, match=r"linear combinations.*graphical_lasso"):
        partial_correlation(values - values.mean(axis=1, keepdims=True), 0)


@pytest.mark.parametrize("estimate", [shrunk_correlation, partial_correlation])
def test_shrinking_all_the_way_needs_consent(estimate):
    noise = np.random.default_rng(0).normal(size=(50, 3))
    assert covariance.ledoit_wolf_shrinkage(zscore(noise)) == 1
    with pytest.raises(InputError, match="No edge is left"):
        estimate(noise, "ledoit_wolf")
    assert not estimate(noise, "ledoit_wolf", allow_empty=True).any()


def test_smoothing_nodes_on_a_line_equals_a_gaussian_filter():
    table = pd.DataFrame(observations(2), columns=list("abcdefgh"))
    places = {node: [3.0 * place, 4.0 * place] for place, node in enumerate(table)}
    sigma = 9 / 5 / np.sqrt(8 * np.log(2))
    smooth = gaussian_filter1d(zscore(table), sigma, axis=1, mode="constant", radius=8)
    for coordinates in (places, pd.DataFrame(places).T):
        found = smoothed_correlation(table[list("hgfedcba")], coordinates, fwhm=9)
        assert_allclose(
            found.loc[table.columns, table.columns], np.corrcoef(smooth.T) - np.eye(8), atol=1e-12
        )
    with pytest.raises(InputError, match="lacks 'z'"):
        smoothed_correlation(table.rename(columns={"a": "z"}), places, fwhm=9)


@pytest.mark.parametrize(("rows", "penalty"), [(60, 0.05), (60, 0.3), (15, 0.2)])
def test_graphical_lasso_equals_scikit_learn(rows, penalty):
    values = observations(3, rows, nodes=20)
    _, precision = covariance.graphical_lasso(
        np.corrcoef(values.T), penalty, tol=1e-9, enet_tol=1e-12, max_iter=1000
    )
    found = graphical_lasso(values, penalty)
    assert_allclose(found, prec_to_partial(precision) - np.eye(20), atol=1e-5)
    assert_array_equal(found != 0, precision - np.diag(np.diag(precision)) != 0)


@pytest.mark.parametrize("seed", range(6))
def test_any_warm_start_ends_at_the_optimum(seed):
    correlation, fit = np.corrcoef(observations(seed, 10 + 8 * seed, 25).T), None
    for penalty in np.random.default_rng(seed).permutation(np.geomspace(0.01, 1, 8)):
        start, before = fit, fit and fit.precision.copy()
        fit = sparse_inverse(correlation, penalty, start, tolerance=1e-9)
        slope, signs = np.linalg.inv(fit.precision) - correlation, np.sign(fit.precision)
        np.fill_diagonal(signs, 0)
        assert np.abs(slope).max() < penalty + 1e-5
        assert_allclose(slope[fit.precision != 0], penalty * signs[fit.precision != 0], atol=1e-5)
        assert start is None or np.array_equal(start.precision, before)


def test_graphical_lasso_refuses_no_edges_and_no_convergence():
    with pytest.raises(InputError, match=r"No edge is left\. Lower `penalty`"):
        graphical_lasso(observations(1), 0.99)
    with pytest.raises(InputError, match=r"did not converge.*Raise `penalty`"):
        graphical_lasso(observations(1, rows=5), 1e-12)


def test_group_graphical_lasso_equals_nilearn():
    group = [observations(seed) for seed in range(5)]
    # nilearn penalises the norm over individuals, not the root mean square.
    _, precisions = group_sparse_covariance(
        list(map(zscore, group)), 0.15 / np.sqrt(5), max_iter=200, tol=1e-9
    )
    for person, found in enumerate(group_graphical_lasso(group, 0.15)):
        expected = partial_from_precision(precisions[..., person])
        assert_allclose(found, expected, atol=1e-4)
        assert_array_equal(found != 0, expected != 0)
        assert 0 < np.count_nonzero(found) < 56


def test_a_new_person_gets_the_groups_edges_whoever_else_is_scored():
    group, new = [observations(seed) for seed in range(5)], [observations(8), observations(9, 6)]
    group[1][:, 2] = new[0][:, 0] = np.nan
    together = group_graphical_lasso(group, 0.2, new=new)
    assert_array_equal(together[1], group_graphical_lasso(group, 0.2, new=new[1:])[0])
    assert_array_equal(together[1] != 0, group_graphical_lasso(group, 0.2)[0] != 0)
    assert np.isnan(together[0][0, 1:]).all()
    assert np.isfinite(together[0][1:, 1:]).all()


def test_group_graphical_lasso_refuses_no_edges_and_no_convergence(monkeypatch):
    group = [observations(seed) for seed in range(3)]
    with pytest.raises(InputError, match="No edge is left"):
        group_graphical_lasso(group, 0.9)
    monkeypatch.setattr(group_lasso, "MOST_STEPS", 3)
    with pytest.raises(InputError, match="did not converge"):
        group_graphical_lasso(group)


def test_by_default_the_rounding_of_a_filtered_series_decides_no_partial_correlation():
    filtered = np.fft.irfft(np.fft.rfft(observations(4, 200, 60), axis=0)[:20], 200, axis=0)
    filtered /= filtered.std(axis=0)
    coarse, fine = (partial_correlation(filtered.round(digits)) for digits in (2, 3))
    assert np.abs(coarse - fine).max() < 0.02
    assert np.abs(partial_correlation(filtered.round(2), 0) - fine).max() > 0.3


@pytest.mark.parametrize("estimate", [graphical_lasso, partial_correlation, spearman])
def test_a_correlation_matrix_is_not_taken_for_observations(estimate):
    with pytest.raises(InputError, match="correlation or covariance matrix"):
        estimate(np.corrcoef(observations(0).T))
