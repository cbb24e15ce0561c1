import networkx as nx
import numpy as np
import pandas as pd
import pytest
from cohortgraph.data.batches import Records
from cohortgraph.data.individuals import Individuals
from cohortgraph.errors import InputError
from cohortgraph.features.curves import Curves
from cohortgraph.graph.metrics.catalogue import FLAGS
from cohortgraph.graph.metrics.curves import (
    learn_masks,
    node_curves,
    sparse_network,
    threshold_curves,
)
from cohortgraph.graph.metrics.measurement import Measurement
from cohortgraph.graph.sparsifiers.group_masks import GroupDensity, GroupMask
from cohortgraph.graph.sparsifiers.thresholds import (
    Density,
    NearestNeighbours,
    Significance,
    SpanningTree,
    Weight,
)
from cohortgraph.networks.base import EstimatedAlone
from cohortgraph.networks.correlation import pearson
from graph_cases import network, strongest
from scipy import stats
from scipy.signal import lfilter
from sklearn.neighbors import kneighbors_graph
from statsmodels.api import OLS
from statsmodels.stats.multitest import multipletests


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("negative", ["drop", "absolute", "keep"])
@pytest.mark.parametrize("kind", ["uniform", "counts"])
def test_density_and_weight_follow_the_sign_rule(kind, negative, directed):
    weights, how = (
        network(directed=directed, kind=kind),
        {"negative": negative, "directed": directed},
    )
    ruled = {"drop": weights.clip(0), "absolute": np.abs(weights), "keep": weights}[negative]
    for density in (0, 0.1, 0.55, 1):
        expected = strongest(ruled, density, directed, signed=True)
        np.testing.assert_array_equal(sparse_network(weights, [Density(density)], **how), expected)
    above = np.abs(weights).max() / 4
    found = sparse_network(weights, [Weight(above)], **how)
    np.testing.assert_array_equal(found, ruled * (np.abs(ruled) > above))
    np.testing.assert_array_equal(sparse_network(weights, [], **how), ruled)


def test_weights_that_differ_only_in_late_digits_are_ranked():
    weights = 0.5 + 1e-10 * network(40)
    np.testing.assert_array_equal(sparse_network(weights, [Density(0.1)]), strongest(weights, 0.1))


@pytest.mark.parametrize("kind", ["uniform", "apart"])
def test_spanning_tree_equals_networkx_and_is_filled_up(kind):
    weights = network(kind=kind).clip(0)
    tree = nx.to_numpy_array(nx.maximum_spanning_tree(nx.from_numpy_array(weights)))
    np.testing.assert_array_equal(sparse_network(weights, [SpanningTree(0.01)]), tree)
    others = strongest(weights - tree, (40 - (tree > 0).sum() / 2) / 276)
    np.testing.assert_array_equal(sparse_network(weights, [SpanningTree(40 / 276)]), tree + others)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("mutual", [False, True])
def test_nearest_neighbours_equal_scikit_learn(mutual, directed):
    weights = network(directed=directed)
    distance = (2 - weights) * (1 - np.eye(24))
    for k in (1, 4, 20):
        out, into = (
            kneighbors_graph(each, k, metric="precomputed").toarray() > 0
            for each in (distance, distance.T)
        )
        kept = out & into.T if mutual else out | (into.T & (not directed))
        found = sparse_network(weights, [NearestNeighbours(k, mutual)], directed=directed)
        np.testing.assert_array_equal(found, weights.clip(0) * kept)


def correlated(rows=40, nodes=14):
    rng = np.random.default_rng(1)
    return rng.normal(size=(rows, nodes)) + rng.normal(size=(rows, 1)) * np.linspace(-1, 1, nodes)


@pytest.mark.parametrize("correction", ["none", "fdr", "bonferroni"])
def test_significance_equals_scipy_and_statsmodels(correction):
    series, upper = correlated(), np.triu_indices(14, 1)
    weights = np.corrcoef(series.T)
    p = stats.pearsonr(series[:, upper[0]], series[:, upper[1]]).pvalue
    if correction != "none":
        p = multipletests(p, method=correction.replace("fdr", "fdr_bh"))[1]
    gapped = np.pad(weights, (0, 1), constant_values=np.nan)  # an empty node adds no test
    levels = [1e-9, 0.01, 0.05, 0.3]
    step = Significance(levels, correction, observations=40)
    found = sparse_network(gapped, [step], weighted=False)[upper]
    expected = np.mean([(p <= level) & (weights[upper] > 0) for level in levels], axis=0)
    assert 0 < expected.mean() < 0.5
    np.testing.assert_allclose(found, expected)


def test_significance_of_partial_correlations_equals_a_regression():
    series = correlated(30)
    precision = np.linalg.inv(np.cov(series.T))
    weights = -precision / np.sqrt(np.outer(np.diag(precision), np.diag(precision)))
    p = OLS(series[:, 0], np.column_stack([np.ones(30), series[:, 1:]])).fit().pvalues[1:]
    for level in np.concatenate([p * 0.999, p * 1.001]).clip(max=1):
        step = Significance(level, partial=True, observations=30)
        kept = sparse_network(weights, [step], negative="keep")[0, 1:] != 0
        np.testing.assert_array_equal(kept, p <= level)


@pytest.mark.parametrize("directed", [False, True])
def test_group_masks_are_learnt_from_the_group_alone(directed):
    shared = network(seed=20, directed=directed)
    *group, new = (shared + network(seed=seed, directed=directed) for seed in range(11))
    votes = sum(strongest(each, 0.3, directed, weighted=False) for each in group)
    shares = [0.1, 0.3, 0.7, 1]
    steps = learn_masks(group, [Density(0.3), GroupMask(shares)], directed=directed)
    expected = np.mean(
        [strongest(new, 0.3, directed) * (votes >= n) for n in (1, 3, 7, 10)], axis=0
    )
    np.testing.assert_allclose(sparse_network(new, steps, directed=directed), expected)

    mean, grid = np.clip(group, 0, None).mean(axis=0), [0, 0.1, 0.4]
    steps = learn_masks(group, [GroupDensity(grid)], directed=directed)
    masks = np.mean([strongest(mean, each, directed, weighted=False) for each in grid], axis=0)
    np.testing.assert_allclose(sparse_network(new, steps, directed=directed), new.clip(0) * masks)


@pytest.mark.parametrize(
    ("kind", "grid"),
    [
        (Density, [0.3, 0.1]),
        (NearestNeighbours, [2, 5]),
        (SpanningTree, [0, 0.2]),
        (Weight, [0, 0.8]),
    ],
)
def test_a_chain_equals_its_steps_in_turn(kind, grid):
    weights, how = (
        network(),
        {"metrics": ["strength", "path_length", "clustering"], "weighted": True},
    )
    for after in ([], [NearestNeighbours(3)], [Density(0.15), Weight(0.6)]):
        found = threshold_curves(weights, sparsify=[Weight(0.2), kind(grid), *after], **how)
        assert found.index.name == kind.name
        for threshold in grid:
            left = weights
            for step in [Weight(0.2), kind(threshold), *after]:
                left = sparse_network(left, [step])
            expected = threshold_curves(left, sparsify=[], **how).iloc[0]
            np.testing.assert_allclose(found.loc[threshold], expected)


def test_flags_pass_along_a_chain():
    weights = np.array([[0, 2, 2, 0], [2, 0, 1, 0], [2, 1, 0, 0], [0, 0, 0, 0]])

    def flags(*steps):
        return threshold_curves(weights, sparsify=steps, metrics=list(FLAGS)).values.tolist()

    assert flags(Density([0, 1 / 6, 1]), Weight(0)) == [[0, 0, 1], [1, 0, 0], [0, 1, 0]]
    assert flags(Density(1), NearestNeighbours([1, 2])) == [[1, 1, 0], [0, 1, 0]]


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (lambda: [Density([0.1]), Weight([0.2])], "Only one step"),
        (lambda: [NearestNeighbours(0.5)], "whole numbers"),
        (lambda: [Significance(0.05)], "observations"),
        (lambda: [Significance(0.05, "FDR ")], "Did you mean 'fdr'"),
        (lambda: [Significance(0.05, observations=20, partial=True)], "no degree of freedom"),
        (lambda: [Significance(0.05, observations=20)], "Only correlations"),
        (lambda: [GroupMask(0.5)], "must first learn"),
        (lambda: learn_masks([network(), -network()], [GroupMask(1)]), "keeps no edge"),
        (lambda: learn_masks([network()], [Density([0.1]), GroupMask(1)]), "before the step"),
    ],
)
def test_bad_steps_are_explained(steps, message):
    with pytest.raises(InputError, match=message):
        sparse_network(network(kind="counts"), steps())


def test_steps_are_written_as_in_a_study_file():
    weights = network()
    written = [
        {"method": "density", "threshold": 0.4},
        {"method": "nearest_neighbours", "grid": [2, 4], "mutual": True},
    ]
    expected = sparse_network(weights, [Density(0.4), NearestNeighbours([2, 4], True)])
    np.testing.assert_array_equal(sparse_network(weights, written), expected)
    for step, message in [
        ("densty", "Did you mean 'density'"),
        ("density", "either a `grid`"),
        ({"method": "eco", "grid": [2], "threshold": 3}, "either a `grid`"),
        ({"method": "nearest_neighbours", "threshold": 2, "mutal": True}, "mean 'mutual'"),
        ({"method": "tmfg", "threshold": 2}, "no setting 'threshold'"),
    ]:
        with pytest.raises(InputError, match=message):
            sparse_network(weights, step)


def test_the_order_of_a_frame_decides_no_tie_module_or_null_network():
    frame = pd.DataFrame(network(kind="counts")).rename(index="r{}".format, columns="r{}".format)
    order = np.random.default_rng(0).permutation(frame.columns)
    mixed, step = frame.loc[order, order], {"method": "density", "threshold": 0.2}
    how = {"sparsify": step, "metrics": ["tie_cut", "modularity", "small_worldness"], "nulls": 2}
    assert threshold_curves(frame, **how)["tie_cut"].all()
    assert threshold_curves(mixed, **how).equals(threshold_curves(frame, **how))
    assert sparse_network(mixed, step).equals(sparse_network(frame, step).loc[order, order])
    one, other = (node_curves(each, density=[0.2], metrics=["degree"]) for each in (frame, mixed))
    assert other.equals(one.loc[other.index])


@pytest.mark.parametrize(("memory", "gaps"), [(0, 0), (0.7, 0), (0.7, 0.2)])
def test_unrelated_series_are_significant_at_the_stated_rate(memory, gaps):
    rng = np.random.default_rng(1)
    series = lfilter([1], [1, -memory], rng.normal(size=(200, 80)), axis=0)
    series[rng.random(200) < gaps] = np.nan
    nodes = pd.DataFrame({"node": list(map(str, range(80)))})
    X = Individuals.of_layer("bold", Records(nodes, {"one": series}))

    def kept(step):
        plan = Measurement([step], ["density"], negative="absolute")
        return Curves(EstimatedAlone("bold", pearson), "bold", plan).matrix(X).item()

    assert 0.035 < kept(Significance(0.05)) < 0.065
    assert (kept(Significance(0.05, observations=160)) > 0.15) == bool(memory)
