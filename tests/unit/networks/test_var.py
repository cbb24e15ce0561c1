import numpy as np
import pandas as pd
import pytest
from cohortgraph.errors import InputError
from cohortgraph.networks.series.var import (
    LagPairs,
    _largest_penalties,
    graphical_var,
    sparse_var,
    var,
)
from numpy.testing import assert_allclose, assert_array_equal
from statsmodels.tsa.api import VAR
from support import REFERENCE


def reference(name):
    return pd.read_csv(REFERENCE / "var" / f"{name}.tsv", sep="\t", index_col=0)


def diary(person):
    """A seventh, empty beep stands for the night."""
    beeps = pd.MultiIndex.from_product([range(1, 31), range(1, 8)])
    return reference("data").loc[person].set_index(["day", "beep"]).reindex(beeps)


def autoregressive(seed, points=120, nodes=4):
    rng = np.random.default_rng(seed)
    effects = 0.4 * np.eye(nodes) + 0.35 * np.eye(nodes, k=1)
    values = rng.normal(size=(points, nodes)) + 0.7 * rng.normal(size=(points, 1))
    for t in range(1, points):
        values[t] += values[t - 1] @ effects
    return values * np.arange(1, nodes + 1) + 5


def test_var_equals_statsmodels():
    values = autoregressive(1)
    fit = VAR(values).fit(1)
    assert_allclose(var(values, weight="raw"), fit.coefs[0].T, atol=1e-10)
    precision = np.linalg.inv(fit.sigma_u)
    partial = np.eye(4) - precision / np.sqrt(np.outer(*[np.diag(precision)] * 2))
    assert_allclose(var(values, "contemporaneous"), partial, atol=1e-10)


@pytest.mark.parametrize("person", [1, 2, 3])
def test_var_equals_r_with_nights_and_missed_prompts(person):
    series = diary(person)
    for found, expected in [
        (var(series, weight="raw"), reference(f"id{person}_ols_raw_beta").iloc[:, 1:].T),
        (var(series), reference(f"id{person}_ols_scaled_beta").T[1:]),
        (var(series, weight="partial"), reference(f"id{person}_ols_scaled_pdc")),
        (var(series, "contemporaneous"), reference(f"id{person}_ols_scaled_pcc")),
    ]:
        assert list(found.index) == list(found.columns) == list(series.columns)
        assert_allclose(found, expected, atol=1e-10)


@pytest.mark.parametrize("person", [1, 2, 3])
def test_graphical_var_equals_r(person):
    series, summary = diary(person), reference("gvar_summary").loc[person]
    size = int(summary["n_lambda"])
    lags = LagPairs.of(series.to_numpy())
    fit = sparse_var(lags, penalties=size)
    assert len(lags.later) == summary["lag_pairs"]
    assert fit.temporal_penalty == pytest.approx(summary["lambda_beta"], rel=1e-9)
    assert fit.contemporaneous_penalty == pytest.approx(summary["lambda_kappa"], rel=1e-9)
    assert fit.ebic == pytest.approx(summary["ebic"], abs=5e-3)
    assert_allclose(fit.slopes, reference(f"id{person}_gvar_beta").T[1:], atol=1e-4)
    assert_allclose(fit.precision, reference(f"id{person}_gvar_kappa"), atol=3e-4)  # R stops early
    for network, name in [("temporal", "pdc"), ("contemporaneous", "pcc")]:
        found = graphical_var(series, network, penalties=size).to_numpy()
        expected = reference(f"id{person}_gvar_{name}").to_numpy()
        assert_allclose(found, expected, atol=1e-4)
        assert_array_equal(found != 0, expected != 0)


@pytest.mark.parametrize("seed", range(6))
def test_the_shortened_search_finds_the_best_of_the_whole_grid(seed):
    lags = LagPairs.of(autoregressive(seed, points=40 + 30 * seed, nodes=5))
    temporal, contemporaneous = (np.geomspace(top, top / 20, 8) for top in _largest_penalties(lags))
    every = [sparse_var(lags, 0.25, 2, b, k).ebic for b in temporal for k in contemporaneous]
    assert sparse_var(lags, 0.25, 8).ebic == pytest.approx(min(every), abs=1e-4)


@pytest.mark.parametrize("estimate", [var, graphical_var])
def test_the_order_of_days_does_not_matter(estimate):
    days = diary(1).to_numpy().reshape(30, 7, 5)
    assert_allclose(estimate(np.vstack(days[::-1])), estimate(np.vstack(days)), atol=1e-8)


@pytest.mark.parametrize("estimate", [var, graphical_var])
def test_a_node_that_varies_only_outside_the_pairs_has_missing_edges(estimate):
    values = autoregressive(2)
    found = estimate(np.column_stack([values, np.arange(120) == 119]))
    assert np.isnan(found[4]).all()
    assert np.isnan(found[:, 4]).all()
    assert_allclose(found[:4, :4], estimate(values))


def test_what_cannot_be_estimated_stops_with_a_remedy():
    values = autoregressive(3, points=12, nodes=11)
    with pytest.raises(InputError, match=r"11 pairs.*least 13.*graphical_var.*min_time_points"):
        var(values)
    with pytest.raises(InputError, match="temporal_penalty"):
        graphical_var(values)
    with pytest.raises(InputError, match=r"did not converge.*larger `temporal_penalty`"):
        graphical_var(values, temporal_penalty=1e-3, contemporaneous_penalty=0.1)
    with pytest.raises(InputError, match="linear combinations"):
        var(values[:, [0, 1, 1]])
    with pytest.raises(InputError, match="Did you mean 'temporal'"):
        var(values, "temporl")
    values[::2] = np.nan
    with pytest.raises(InputError, match="Only 0 time points directly follow"):
        var(values)


def test_an_empty_network_needs_consent():
    noise = np.random.default_rng(0).normal(size=(60, 4))
    with pytest.raises(InputError, match=r"No edge.*allow_empty"):
        graphical_var(noise, temporal_penalty=2)
    assert not graphical_var(noise, temporal_penalty=2, allow_empty=True).any()


def test_by_default_no_edge_depends_on_a_unit():
    values = np.random.default_rng(0).normal(size=(60, 3))
    assert_allclose(var(values * [1, 100, 0.1]), var(values))
