"""The filters against networkx, fast-tmfg and worked cases."""

from itertools import combinations

import cohortgraph as cg
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from cohortgraph.graph.sparsifiers.planarity import is_planar
from cohortgraph.study.features.sparsifiers import Sparsify
from fast_tmfg import TMFG
from numpy.testing import assert_allclose, assert_array_equal
from support import REFERENCE


def correlations(seed, nodes):
    rng = np.random.default_rng(seed)
    shared = rng.normal(size=(150, 3)) @ rng.normal(size=(3, nodes))
    return np.corrcoef((shared + 2 * rng.normal(size=(150, nodes))).T)


def test_the_planarity_test_agrees_with_networkx():
    rng, answers = np.random.default_rng(0), []
    for _ in range(1500):
        nodes = int(rng.integers(5, 30))
        graph = nx.gnm_random_graph(nodes, int(nodes * rng.uniform(1, 2.2)), seed=rng)
        answers.append(is_planar(nodes, rng.permutation(np.array(graph.edges))))
        assert answers[-1] == nx.is_planar(graph)
    assert 0.3 < np.mean(answers) < 0.7


@pytest.mark.parametrize(("seed", "nodes"), [(0, 6), (1, 14), (2, 30)])
def test_the_pmfg_is_the_greedy_planar_graph(seed, nodes):
    matrix, graph = correlations(seed, nodes), nx.empty_graph(nodes)
    for pair in sorted(combinations(range(nodes), 2), key=lambda pair: -abs(matrix[pair])):
        graph.add_edge(*pair)
        if not nx.is_planar(graph):
            graph.remove_edge(*pair)
    assert_allclose(cg.pmfg(matrix), matrix * nx.to_numpy_array(graph))
    assert graph.size() == 3 * nodes - 6


@pytest.mark.parametrize(("seed", "nodes"), [(0, 8), (1, 12), (2, 40), (3, 90)])
def test_the_tmfg_equals_fast_tmfg_and_logo_fits_its_edges(seed, nodes):
    matrix = correlations(seed, nodes)
    *_, precision = TMFG().fit_transform(pd.DataFrame(abs(matrix)), "logo", pd.DataFrame(matrix))
    kept, scale = cg.tmfg(matrix), np.sqrt(np.diag(precision))
    assert_allclose(kept, matrix * (precision != 0) - np.eye(nodes), atol=1e-12)
    graph = nx.from_numpy_array(kept)
    assert (graph.size(), nx.is_planar(graph), nx.is_chordal(graph)) == (3 * nodes - 6, True, True)
    implied = np.linalg.inv((np.eye(nodes) - cg.logo(matrix)) * np.outer(scale, scale))
    assert_allclose(implied[kept != 0], kept[kept != 0], atol=1e-10)


@pytest.mark.parametrize("nodes", [2, 3, 4])
def test_up_to_four_nodes_keep_every_edge(nodes):
    matrix = correlations(0, nodes)
    assert_allclose(cg.tmfg(matrix), matrix - np.eye(nodes), atol=1e-12)
    assert_allclose(cg.pmfg(matrix), matrix - np.eye(nodes), atol=1e-12)
    inverse = np.linalg.inv(matrix)
    assert cg.logo(matrix)[0, 1] == pytest.approx(
        -inverse[0, 1] / np.diag(inverse)[:2].prod() ** 0.5
    )


def test_the_tree_and_eco_go_by_size():
    matrix = correlations(4, 20)
    tree = nx.maximum_spanning_tree(nx.from_numpy_array(abs(matrix)))
    assert_allclose(cg.spanning_tree(matrix), np.sign(matrix) * nx.to_numpy_array(tree))
    thirtieth = np.sort(abs(np.triu(matrix, 1)), axis=None)[-30]
    assert_array_equal(np.triu(cg.eco(matrix)) != 0, abs(np.triu(matrix, 1)) >= thirtieth)


def test_the_disparity_filter_and_the_pmfg_equal_netbone():
    edges, weights = pd.read_csv(REFERENCE / "netbone.tsv", sep="\t"), np.zeros((12, 12))
    ends = edges["source"], edges["target"]
    weights[ends] = weights[ends[::-1]] = edges["weight"]
    assert_array_equal(cg.pmfg(weights)[ends] != 0, edges["in_pmfg"])
    for significance in (0.05, 0.2, 0.5):
        kept = cg.disparity(weights, significance)[ends] != 0
        assert_array_equal(kept, edges["p_value"] <= significance)


def test_the_disparity_filter_on_a_worked_case():
    # At node 0 the edges hold 0.8, 0.1 and 0.1 of the strength: p = 0.04, 0.81, 0.81. At node 2
    # they hold 0.25 and 0.75, as at node 3: p = 0.75, 0.25. Node 1 has one edge: p = 1.
    weights = np.zeros((4, 4))
    weights[0, 1:], weights[2, 3] = [-0.8, 0.1, 0.1], 0.3
    weights += weights.T
    counts = cg.threshold_curves(
        weights,
        sparsify=[{"method": "disparity", "grid": [0.039, 0.041, 0.26, 0.74, 0.76]}],
        negative="absolute",
        metrics=["density"],
    )
    assert_allclose(counts["density"] * 6, [0, 1, 2, 2, 4])
    assert_allclose(cg.disparity(weights), np.minimum(weights, 0))
    with pytest.raises(cg.InputError, match=r"No correlation stands out.*allow_empty"):
        cg.disparity(weights, 0.01)
    outgoing = cg.sparse_network(
        abs(np.triu(weights)), [{"method": "disparity", "threshold": 0.3}], directed=True
    )
    assert np.argwhere(outgoing).tolist() == [[0, 1], [2, 3]]


@pytest.mark.parametrize("directed", [False, True])
def test_the_disparity_filter_hands_on_its_edges_by_strength_and_then_by_node(directed):
    weights = np.random.default_rng(0).integers(0, 6, (150, 150)) ** 2.0
    weights = weights if directed else np.minimum(weights, weights.T)
    first, then = {"method": "disparity", "threshold": 0.3}, {"method": "eco", "threshold": 3}
    kept = cg.sparse_network(weights, first, directed=directed)
    assert_array_equal(
        cg.sparse_network(weights, [first, then], directed=directed),
        cg.sparse_network(kept, then, directed=directed),
    )


@pytest.mark.parametrize("name", ["tmfg", "pmfg", "spanning_tree", "eco", "disparity"])
def test_a_filter_is_the_same_as_a_step_and_in_any_node_order(name):
    matrix = pd.DataFrame(correlations(5, 16) ** 3)
    expected = getattr(cg, name)(matrix)
    steps = [step.build() for step in Sparsify.model_validate({"method": name}).root]
    assert_allclose(cg.sparse_network(matrix, steps, negative="absolute"), expected.abs())
    shuffled = getattr(cg, name)(matrix.sample(frac=1, axis=1, random_state=0))
    assert_allclose(shuffled.loc[matrix.index, matrix.columns], expected)


@pytest.mark.parametrize("step", ["tmfg", "pmfg"])
def test_a_planar_step_makes_no_edge_that_the_sign_rule_dropped(step):
    matrix = correlations(6, 8)
    matrix[0] = matrix[:, 0] = -0.5
    kept = cg.sparse_network(matrix, [step])
    assert kept.min() == kept[0].max() == 0 < kept.max()
    assert not cg.sparse_network(-abs(matrix), [step]).any()
    with pytest.raises(cg.InputError, match="not defined for a directed"):
        cg.sparse_network(matrix, [step], directed=True)
