import itertools
import math
from fractions import Fraction

import cohortgraph as cg
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from cohortgraph.graph.metrics.curves import sparse_network
from cohortgraph.graph.sparsifiers.thresholds import Density

METRICS = [
    *("clustering", "transitivity", "path_length", "reachable_share"),
    *("global_efficiency", "density", "components"),
]
DENSITIES = [0, 0.01, 0.05, 0.1, 0.25, 0.35, 0.5, 0.85, 1]


def random_network(kind, nodes, seed):
    rng = np.random.default_rng(seed)
    weights = rng.uniform(-0.5, 1, (nodes, nodes))
    apart = np.arange(nodes) % 3
    weights = {
        "signed": weights,
        "complete": np.abs(weights),
        "tied": weights.round(1),
        "nearly tied": 0.5 + weights * 1e-9,
        "equal": np.ones_like(weights),
        "empty": -np.abs(weights),
        "disconnected": weights * (apart[:, None] == apart),
        "chain": np.abs(weights) * np.eye(nodes, k=1),
    }[kind]
    return np.triu(weights, 1) + np.triu(weights, 1).T + np.eye(nodes)


def graph_of(weights, density=None, above=0):
    pairs = list(itertools.combinations(range(len(weights)), 2))
    ranked = sorted((pair for pair in pairs if weights[pair] > above), key=lambda p: -weights[p])
    if density is not None:
        ranked = ranked[: math.floor(Fraction(str(density)) * len(pairs) + Fraction(1, 2))]
    graph = nx.empty_graph(len(weights))
    graph.add_edges_from((*p, {"weight": weights[p], "length": 1 / weights[p]}) for p in ranked)
    return graph


def by_networkx(graph, weighted=False):
    search = nx.shortest_path_length(graph, weight="length" if weighted else None)
    distances = [d for source, row in search for target, d in row.items() if source != target]
    pairs = len(graph) * (len(graph) - 1)
    local = np.array(list(nx.clustering(graph, weight="weight" if weighted else None).values()))
    triples = np.array([k * (k - 1) for _, k in graph.degree])
    if weighted:  # networkx divides by each graph's own largest weight
        local = local * max((w for *_, w in graph.edges(data="weight")), default=0)
    return [
        local.mean(),
        local @ triples / max(triples.sum(), 1) if weighted else nx.transitivity(graph),
        np.mean(distances) if distances else np.nan,
        len(distances) / pairs,
        sum(1 / d for d in distances) / pairs if weighted else nx.global_efficiency(graph),
        nx.density(graph),
        nx.number_connected_components(graph),
    ]


KINDS = ["signed", "complete", "tied", "nearly tied", "equal", "empty", "disconnected", "chain"]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_metrics_equal_networkx_along_densities(kind, weighted):
    for seed, nodes in enumerate([2, 3, 7, 20, 30 if weighted else 66]):
        weights = random_network(kind, nodes, seed)
        found = cg.threshold_curves(weights, density=DENSITIES, metrics=METRICS, weighted=weighted)
        expected = [by_networkx(graph_of(weights, density), weighted) for density in DENSITIES]
        np.testing.assert_allclose(found, expected, rtol=1e-10, atol=1e-10)


@pytest.mark.parametrize("kind", KINDS)
def test_metrics_equal_networkx_along_unordered_weights(kind):
    weights, grid = random_network(kind, 25, 1), [0.5, 0, 0.9, 0.3, 1, 0.7]
    found = cg.threshold_curves(weights, weight=grid, metrics=METRICS)
    expected = [by_networkx(graph_of(weights, above=threshold)) for threshold in grid]
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-10)
    assert found.index.tolist() == grid


def test_distances_longer_than_a_byte():
    found = cg.threshold_curves(random_network("chain", 300, 0), weight=0, metrics=["path_length"])
    assert found.iloc[0, 0] == pytest.approx(301 / 3, abs=1e-10)


def test_half_an_edge_rounds_up_exactly():
    weights = random_network("complete", 10, 0)  # 0.7 * 45 is 31.499999999999996 in binary
    assert cg.threshold_curves(weights, density=0.7, metrics=["density"]).iloc[0, 0] == 32 / 45


def test_a_node_with_missing_edges_is_left_out():
    weights = random_network("signed", 12, 3)
    gapped = np.insert(np.insert(weights, 4, np.nan, axis=0), 4, np.nan, axis=1)
    gapped[4, 4] = 1
    pd.testing.assert_frame_equal(
        *(cg.threshold_curves(w, density=DENSITIES, metrics=METRICS) for w in (weights, gapped))
    )


def test_absolute_sign_rule_labels_and_untouched_input():
    weights = random_network("signed", 15, 4)
    before, frame = weights.copy(), pd.DataFrame(weights).sample(frac=1, random_state=1)
    expected = cg.threshold_curves(np.abs(weights), density=DENSITIES)
    for given in (weights, frame):
        found = cg.threshold_curves(given, density=DENSITIES, negative="absolute")
        pd.testing.assert_frame_equal(found, expected)
    np.testing.assert_array_equal(weights, before)


def test_cut_ties_and_short_densities_are_flagged():
    weights = np.array([[0, 0.5, 0.5], [0.5, 0, -1], [0.5, -1, 0]])
    flags = cg.threshold_curves(
        weights, density=[0.3, 0.7, 1], metrics=["tie_cut", "too_few_edges"]
    )
    assert flags.to_numpy().tolist() == [[1, 0], [0, 0], [0, 1]]


def test_mean_network_is_the_mean_of_the_sparsified_ones():
    weights, grid = random_network("signed", 14, 5), [0.1, 0.3, 0.9]
    expected = np.mean([nx.to_numpy_array(graph_of(weights, d), weight=None) for d in grid], axis=0)
    found = sparse_network(weights, [Density(grid)], weighted=False)
    np.testing.assert_allclose(found, expected)


@pytest.mark.parametrize(
    ("weights", "options", "message"),
    [
        (np.triu(np.ones((4, 4))), {"density": 0.5}, "symmetric"),
        (np.full((3, 3), np.inf), {"density": 0.5}, "finite"),
        (np.ones((3, 4)), {"density": 0.5}, "shape"),
        (np.ones((3, 3)), {"density": [10]}, "from 0 to 1"),
        (np.ones((3, 3)), {}, "one grid"),
        (np.ones((3, 3)), {"density": 1, "metrics": ["clusterin"]}, "Did you mean 'clustering'"),
    ],
)
def test_bad_input_is_explained(weights, options, message):
    with pytest.raises(cg.InputError, match=message):
        cg.threshold_curves(weights, **options)
