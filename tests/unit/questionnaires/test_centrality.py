"""Centralities of signed networks, against qgraph, networkx and worked cases."""

from collections import Counter
from itertools import combinations

import cohortgraph as cg
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support import real_data


def signed(seed, nodes=12, density=0.3):
    random = np.random.default_rng(seed)
    weights = random.uniform(-0.3, 1, (nodes, nodes)) * (random.random((nodes, nodes)) < density)
    names = [f"q{node}" for node in range(nodes)]
    return pd.DataFrame(np.triu(weights, 1) + np.triu(weights, 1).T, names, names)


@pytest.mark.parametrize("correlation", ["pearson", "polychoric"])
def test_against_qgraph(correlation):
    folder = real_data("../reference/psychometric/bfi")
    weights, expected = (
        pd.read_csv(folder / f"ebicglasso_{correlation}_tight_{name}.tsv", sep="\t", index_col=0)
        for name in ("pcor", "centrality")
    )
    found = cg.centrality(weights)
    measures = ["strength", "expected_influence", "closeness", "betweenness"]
    assert_allclose(found[measures], expected[measures], atol=1e-9)
    assert found.groupby("community").apply(lambda rows: set(rows.index.str[0])).map(len).max() == 1


@pytest.mark.parametrize("seed", range(6))
def test_bridges_against_networkx(seed):
    weights = signed(seed)
    home = {node: place % 3 for place, node in enumerate(weights)}
    found = cg.centrality(weights, {k: [n for n in home if home[n] == k] for k in range(3)})
    graph = nx.from_pandas_adjacency((1 / weights[weights > 0]).fillna(0))
    paths = dict(nx.all_pairs_dijkstra(graph))
    through = Counter(
        node
        for one, other in combinations(home, 2)
        if home[one] != home[other]
        for node in paths[one][1].get(other, [])[1:-1]
    )
    for node, row in found.iterrows():
        others = [each for each in home if home[each] != home[node]]
        reached = [paths[node][0][each] for each in others if each in paths[node][0]]
        onward = sum(weights[node][via] * weights[via][others].sum() for via in home)
        assert row["bridge_strength"] == pytest.approx(weights[node][others].abs().sum())
        assert row["bridge_expected_influence"] == pytest.approx(weights[node][others].sum())
        assert row["two_step_bridge_influence"] == pytest.approx(
            weights[node][others].sum() + onward
        )
        assert row["bridge_closeness"] == pytest.approx(1 / np.mean(reached) if reached else 0)
        assert row["bridge_betweenness"] == through[node]


def test_closeness_is_of_the_largest_part():
    weights = np.zeros((6, 6))
    weights[0, 1], weights[1, 2], weights[3, 4] = 0.5, -0.25, 0.9
    found = cg.centrality(weights + weights.T)
    assert_allclose(found["closeness"], [1 / 8, 1 / 6, 1 / 10, 0, 0, 0])
    assert found["betweenness"].tolist() == [0, 1, 0, 0, 0, 0]
    assert found["community"].tolist() == list("111223")


def test_an_empty_network_has_zeros():
    assert (cg.centrality(np.zeros((4, 4))).select_dtypes("number") == 0).all(axis=None)


@pytest.mark.parametrize("seed", range(4))
def test_order_and_reversed_items_leave_communities_alone(seed):
    weights = signed(seed, 20)
    found, order = cg.centrality(weights), np.random.default_rng(seed).permutation(weights.index)
    pd.testing.assert_frame_equal(cg.centrality(weights.loc[order, order]).loc[found.index], found)
    signs = np.resize([1, -1, 1], 20)
    assert cg.centrality(weights * np.outer(signs, signs))["community"].equals(found["community"])


@pytest.mark.parametrize(
    ("communities", "message"),
    [
        ({"a": ["q0", "q1"], "b": ["Q2"]}, "Did you mean 'q2'"),
        ({"a": ["q0", "q1"], "b": ["q1", "q2"]}, "'q1' twice"),
        ({"a": ["q0", "q1"]}, "lacks 'q2'"),
    ],
)
def test_communities_must_cover_the_nodes(communities, message):
    with pytest.raises(cg.InputError, match=message):
        cg.centrality(signed(1, 3), communities)
