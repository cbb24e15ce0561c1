import cohortgraph as cg
import numpy as np
import pandas as pd
import pytest
from cohortgraph.data.batches import Records
from cohortgraph.data.individuals import Individuals
from cohortgraph.data.simulated.series import simulate_series, simulated_ids
from cohortgraph.errors import InputError
from cohortgraph.features import tangent
from cohortgraph.features.tangent import TangentEdges
from nilearn.connectome import ConnectivityMeasure
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import eigvalsh
from scipy.stats import zscore
from support import real_data


def individuals(series):
    nodes = pd.DataFrame({"node": list(map(str, range(series[0].shape[1])))})
    arrays = dict(zip(simulated_ids(len(series)), series, strict=True))
    return Individuals.of_layer("bold", Records(nodes, arrays))


def simulated(nodes=14, points=40):
    return [simulate_series(i, nodes, points, 1).to_numpy(copy=True) for i in simulated_ids(24)]


def rows(train, scored, **options):
    source = TangentEdges("bold", **options)
    source.learn(individuals(train))
    return np.array(list(source.rows(individuals(scored))))


def from_nilearn(train, scored):
    peer = ConnectivityMeasure(kind="tangent").fit(list(map(zscore, train)))
    return peer.transform(list(map(zscore, scored)))[:, *np.triu_indices(train[0].shape[1], 1)]


@pytest.mark.parametrize(("nodes", "points"), [(14, 80), (40, 25)])
def test_tangent_edges_equal_nilearn(nodes, points):
    series = simulated(nodes, points)
    expected = from_nilearn(series[:18], series)
    assert_allclose(rows(series[:18], series, tolerance=1e-8), expected, atol=1e-5)
    assert_allclose(rows(series[:18], series), expected, atol=1e-3)


def test_tangent_edges_equal_nilearn_on_abide():
    series = map(np.loadtxt, sorted((real_data("abide") / "series").iterdir())[::12])
    series = [each for each in series if each.std(axis=0).all()]
    assert_allclose(rows(series, series), from_nilearn(series, series), atol=2e-3)


def test_a_row_depends_on_neither_who_else_is_scored_nor_the_training_order():
    series = simulated()
    together = rows(series[:18], series[18:])
    assert_array_equal(rows(series[:18], [series[20]])[0], together[2])
    assert_allclose(rows(series[17::-1], series[18:]), together, atol=1e-10)


def test_an_empty_node_has_missing_edges_and_disturbs_no_others():
    series = simulated()
    series[0][:, 0] = series[20][:, 0] = np.nan
    found = rows(series[:18], series[19:21])
    assert np.flatnonzero(np.isnan(found)).tolist() == list(range(91, 91 + 13))
    whole = rows(simulated()[:18], simulated()[19:21])
    assert np.corrcoef(found[1, 13:], whole[1, 13:])[0, 1] > 0.95


def test_missing_nodes_add_nothing_to_the_distance_from_the_mean():
    mean, own = (np.corrcoef(each.T) for each in simulated()[:2])
    block = np.ix_(*[np.arange(2, 14)] * 2)
    own[:2] = own[:, :2] = np.nan
    logarithm = tangent._logarithm(own, mean, np.linalg.inv(np.linalg.cholesky(mean)))
    expected = np.log(eigvalsh(own[block], mean[block]))
    assert_allclose(np.linalg.eigvalsh(logarithm), np.sort([0, 0, *expected]), atol=1e-10)


def test_a_mean_that_does_not_converge_stops(monkeypatch):
    monkeypatch.setattr(tangent, "MOST_STEPS", 1)
    with pytest.raises(InputError, match="did not converge"):
        rows(simulated(), simulated(), tolerance=1e-8)


def test_the_public_function_equals_the_features_and_keeps_labels():
    series = simulated(nodes=4)
    assert_allclose(cg.tangent(series), rows(series, series))
    frames = [pd.DataFrame(each, columns=list("abcd")) for each in series]
    found = cg.tangent(frames[:20], new=frames[20:])
    assert_allclose(found, rows(series[:20], series[20:]), atol=1e-12)
    assert found.columns[:2].tolist() == [("a", "b"), ("a", "c")]
    with pytest.raises(InputError, match="same columns"):
        cg.tangent(frames, new=[frames[0][list("dcba")]])
