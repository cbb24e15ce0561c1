import warnings
from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from cohortgraph.errors import InputError
from cohortgraph.graph.metrics import catalogue
from cohortgraph.graph.metrics.communities import partitions
from cohortgraph.graph.metrics.curves import module_curves, node_curves, threshold_curves
from cohortgraph.graph.metrics.nulls import rewired
from cohortgraph.graph.metrics.sweep import Options, Sweep
from cohortgraph.graph.sparsifiers.edge_order import rank_edges
from graph_cases import DENSITIES, graph_of, network, strongest

with warnings.catch_warnings(action="ignore"):
    import bct

FORMS = pytest.mark.parametrize(("weighted", "directed"), list(product([False, True], repeat=2)))
KINDS = pytest.mark.parametrize("kind", ["uniform", "counts", "apart"])
MODULE = np.arange(24) % 3
MODULES = {name: np.flatnonzero(place == MODULE) for place, name in enumerate("abc")}


def values(by_node):
    return np.array([value for _, value in sorted(dict(by_node).items())])


def distances(matrix):
    with np.errstate(divide="ignore"):
        distance = bct.distance_wei(np.where(matrix > 0, 1 / matrix, 0))[0]
    return np.ma.masked_invalid(distance + np.diag(np.full(len(matrix), np.nan)))


@np.errstate(all="ignore")
def node_peers(matrix, directed):
    graph, both = graph_of(matrix, directed), matrix + directed * matrix.T
    distance = distances(matrix)
    outward = graph.reverse() if directed else graph  # networkx measures paths into a node
    return {
        "degree": values(graph.degree),
        "out_degree": (matrix > 0).sum(axis=1),
        "in_degree": (matrix > 0).sum(axis=0),
        "strength": values(graph.degree(weight="weight")),
        "out_strength": matrix.sum(axis=1),
        "in_strength": matrix.sum(axis=0),
        "core_number": values(nx.core_number(graph)),
        "clustering": (bct.clustering_coef_wd if directed else bct.clustering_coef_wu)(matrix),
        "nodal_path_length": distance.mean(axis=1).filled(np.nan),
        "nodal_efficiency": (1 / distance).filled(0).sum(axis=1) / (len(matrix) - 1),
        "closeness": 12 * values(nx.closeness_centrality(outward, distance="length")),
        "local_efficiency": bct.efficiency_wei(matrix, local=True),
        "betweenness": values(nx.betweenness_centrality(graph, weight="length")),
        "pagerank": values(nx.pagerank(graph, tol=1e-14, max_iter=1000)),
        "participation": bct.participation_coef(both, MODULE),
        "within_module_degree": bct.module_degree_zscore(both, MODULE),
    }


@np.errstate(all="ignore")
def network_peers(matrix, weighted, directed):
    graph, distance = graph_of(matrix, directed), distances(matrix)
    pairs, efficiency = len(matrix) * (len(matrix) - 1), bct.efficiency_wei(matrix)
    clubs = [[bct.rich_club_bu, bct.rich_club_bd], [bct.rich_club_wu, bct.rich_club_wd]]
    club = np.ravel(clubs[weighted][directed](matrix, 4))[3 if weighted else 2]
    degrees = values(graph.degree)
    if weighted and (degrees > 3).all():  # bctpy gives up, but the club is the whole graph
        club = 1
    elif weighted and (degrees > 3).sum() > 1:
        club = np.nan_to_num(club)
    triangles = bct.transitivity_wd if directed else bct.transitivity_wu
    if directed:  # bctpy drops every triple once a node has no triangle
        possible = degrees * (degrees - 1) - 2 * ((matrix > 0) & (matrix.T > 0)).sum(axis=1)
        triangles = lambda m: bct.clustering_coef_wd(m) @ possible / possible.sum()  # noqa: E731
    with warnings.catch_warnings(action="ignore"):
        assortativity = nx.degree_pearson_correlation_coefficient(graph, weight="weight")
    return {
        "transitivity": np.nan_to_num(triangles(matrix)),
        "path_length": distance.mean(),
        "harmonic_path_length": 1 / efficiency,
        "zero_filled_path_length": distance.sum() / pairs,
        "reachable_share": distance.count() / pairs,
        "global_efficiency": efficiency,
        "assortativity": assortativity,
        "rich_club": club,
        "modularity": nx.community.modularity(graph, map(set, MODULES.values())),
        "density": nx.density(graph),
        "components": nx.number_connected_components(graph.to_undirected()),
    }


@FORMS
@KINDS
def test_metrics_equal_bctpy_and_networkx(kind, weighted, directed):
    weights = network(seed=1, directed=directed, kind=kind)
    how = {"density": DENSITIES, "weighted": weighted, "directed": directed, "modules": MODULES}
    matrices = [strongest(weights, density, directed, weighted) for density in DENSITIES]
    nodes = [pd.DataFrame(node_peers(matrix, directed)) for matrix in matrices]
    whole = pd.DataFrame([network_peers(matrix, weighted, directed) for matrix in matrices])
    means = pd.DataFrame([each.mean() for each in nodes]).filter(catalogue.NETWORK_METRICS)
    for curves, expected in (
        (node_curves, pd.concat(nodes)),
        (threshold_curves, whole.join(means)),
    ):
        found = curves(weights, metrics=list(expected), rich_club_degree=3, **how)
        for metric in expected:
            np.testing.assert_allclose(found[metric], expected[metric], 1e-9, 1e-11, err_msg=metric)


@FORMS
def test_paths_of_more_nodes_than_a_word_has_bits(weighted, directed):
    igraph = pytest.importorskip("igraph")
    weights, grid = network(150, 2, directed, "modular"), np.arange(1, 21) ** 2 / 1000
    how = {"weighted": weighted, "directed": directed}
    fine = threshold_curves(weights, density=grid, metrics=["path_length"], **how)
    for density in grid[[2, 5, -1]]:
        matrix = strongest(weights, density, directed, weighted)
        graph = igraph.Graph.Weighted_Adjacency(matrix, "directed" if directed else "undirected")
        lengths = 1 / np.array(graph.es["weight"])
        single = threshold_curves(weights, density=density, metrics=["path_length"], **how)
        expected = graph.average_path_length(weights=lengths)
        np.testing.assert_allclose([single.iloc[0, 0], fine.path_length[density]], expected)
        found = node_curves(weights, density=density, metrics=["betweenness"], **how)
        expected = np.array(graph.betweenness(weights=lengths)) * (2 - directed) / (149 * 148)
        np.testing.assert_allclose(found.betweenness, expected, atol=1e-12)


def test_local_efficiency_of_more_neighbours_than_a_word_has_bits():
    weights = network(150, 3, kind="modular")
    weights[0] = weights[:, 0] = 1
    found = node_curves(weights, density=[0.04, 0.5], metrics=["local_efficiency"])
    for density, rows in found.groupby("density"):
        expected = bct.efficiency_bin(strongest(weights, density), local=True)
        np.testing.assert_allclose(rows.local_efficiency, expected)


@pytest.mark.parametrize("weighted", [False, True])
def test_eigenvector_centrality_equals_bctpy(weighted):
    weights = network(90, 4)
    found = node_curves(
        weights, density=DENSITIES, metrics=["eigenvector_centrality"], weighted=weighted
    )
    matrices = (strongest(weights, density, weighted=weighted) for density in DENSITIES)
    expected = list(map(bct.eigenvector_centrality_und, matrices))
    np.testing.assert_allclose(found.to_numpy().ravel(), np.ravel(expected), atol=1e-9)


def test_components_that_tie_share_the_eigenvector():
    two_triangles_and_an_edge = np.kron(np.eye(3), np.ones((3, 3)))[:8, :8]
    found = node_curves(two_triangles_and_an_edge, sparsify=[], metrics=["eigenvector_centrality"])
    np.testing.assert_allclose(found.to_numpy().ravel(), [6**-0.5] * 6 + [0, 0])


def test_core_strength_marks_the_s_cores_of_bctpy():
    weights = strongest(network(seed=5), 0.3)
    found = node_curves(weights, sparsify=[], metrics=["core_strength"], weighted=True)
    for level in found.core_strength.unique():
        for near in (level - 1e-9, level + 1e-9):
            inside = bct.score_wu(weights, near)[0].any(axis=0)
            np.testing.assert_array_equal(found.core_strength > near, inside)


@pytest.mark.parametrize("weighted", [False, True])
@np.errstate(all="ignore")
def test_signed_metrics_equal_bctpy_and_networkx(weighted):
    weights = network(seed=6) - 0.2
    how = {"weighted": weighted, "negative": "keep", "modules": MODULES}
    for density in (0.3, 1):
        matrix = strongest(weights, density, weighted=weighted, signed=True)
        positive, negative, *_ = bct.strengths_und_sign(matrix)
        triangles = values(nx.clustering(graph_of(matrix), weight="weight"))
        spread = bct.participation_coef_sign(matrix, MODULE)
        expected = {
            "strength": matrix.sum(axis=0),
            "positive_strength": positive,
            "negative_strength": np.abs(negative),
            "clustering": triangles * matrix.max(),  # networkx divides by the largest weight
            "participation": spread[0],
            "negative_participation": spread[1],
            "within_module_degree": bct.module_degree_zscore(matrix, MODULE),
        }
        found = node_curves(weights, density=density, metrics=list(expected), **how)
        np.testing.assert_allclose(found, pd.DataFrame(expected), atol=1e-12)
        found = threshold_curves(weights, density=density, metrics=["modularity"], **how)
        assert found.iloc[0, 0] == pytest.approx(bct.modularity_und_sign(matrix, MODULE)[1])


@FORMS
def test_found_modules_are_as_good_as_those_of_networkx(weighted, directed):
    weights, gains = network(60, 7, directed, "modular"), []
    for density in DENSITIES:
        matrix = strongest(weights, density, directed, weighted)
        edges, graph = rank_edges(matrix, directed), graph_of(matrix, directed)
        options = Options(weighted, resolution=1.2)
        (module,) = partitions(Sweep(edges, np.array([len(edges.ends)]), options))
        ours = nx.utils.groups(dict(enumerate(module))).values()
        theirs = nx.community.louvain_communities(graph, resolution=1.2, seed=1)
        quality = [nx.community.modularity(graph, each, resolution=1.2) for each in (ours, theirs)]
        how = {"weighted": weighted, "directed": directed, "resolution": 1.2}
        found = threshold_curves(matrix, sparsify=[], metrics=["modularity"], **how)
        assert found.iloc[0, 0] == pytest.approx(quality[0])
        gains.append(quality[0] - quality[1])
    assert np.mean(gains) > -0.005


def test_modules_are_found_among_negative_edges():
    weights = np.where(MODULE[:, None] == MODULE, 0.3, -0.3) + 0.3 * network(seed=8)
    how = {"sparsify": [], "metrics": ["modularity"], "weighted": True, "negative": "keep"}
    pd.testing.assert_frame_equal(
        threshold_curves(weights, **how), threshold_curves(weights, modules=MODULES, **how)
    )


@FORMS
def test_module_values_come_from_its_own_graph_or_from_its_nodes(weighted, directed):
    weights, metrics = network(seed=9, directed=directed), ["density", "global_efficiency"]
    how = {"weighted": weighted, "directed": directed}
    found = module_curves(
        weights, density=DENSITIES, modules=MODULES, metrics=metrics, means=["strength"], **how
    )
    for (density, name), row in found.iterrows():
        matrix, nodes = strongest(weights, density, directed, weighted), MODULES[name]
        own = matrix[np.ix_(nodes, nodes)]
        strength = (matrix + directed * matrix.T)[nodes].sum(axis=1).mean()
        np.testing.assert_allclose(row, [(own > 0).sum() / 56, bct.efficiency_wei(own), strength])


@pytest.mark.parametrize("directed", [False, True])
def test_nulls_keep_degrees_and_forget_the_rest(directed):
    edges = rank_edges(strongest(network(60, 10, directed, "modular"), 0.1, directed), directed)
    kind = nx.DiGraph if directed else nx.Graph
    original = kind(edges.ends.tolist())
    for null in rewired(edges, 3):
        graph = kind(null.ends.tolist())
        assert dict(graph.degree) == dict(original.degree)
        assert not directed or dict(graph.in_degree) == dict(original.in_degree)
        assert not nx.number_of_selfloops(graph)
        assert nx.intersection(graph, original).size() < 0.25 * original.size()


def test_nulls_draw_every_graph_equally_often():
    """Degrees 2, 2, 2, 2, 1, 1 allow 31 graphs, which differ in how many swaps succeed."""
    edges = rank_edges(nx.to_numpy_array(nx.path_graph(6)))
    drawn = pd.Series(
        frozenset(map(frozenset, null.ends.tolist())) for null in rewired(edges, 6200, 30)
    )
    counts = drawn.value_counts()
    assert len(counts) == 31
    assert ((counts - 200) ** 2 / 200).sum() < 60  # the 99.9th percentile of chi-square


def test_small_worldness_agrees_with_nulls_from_igraph():
    igraph = pytest.importorskip("igraph")
    ring = nx.to_numpy_array(nx.watts_strogatz_graph(60, 8, 0.1, seed=1))
    graph, measured = igraph.Graph.Adjacency(ring.astype(int).tolist(), "undirected"), []
    for _ in range(301):
        measured.append(
            [graph.transitivity_avglocal_undirected("zero"), graph.average_path_length()]
        )
        graph.rewire(10 * graph.ecount())
    gamma, lambda_ = measured[0] / np.mean(measured[1:], axis=0)
    metrics = ["normalised_clustering", "normalised_path_length", "small_worldness"]
    found = threshold_curves(ring, sparsify=[], metrics=metrics, nulls=300)
    np.testing.assert_allclose(found.iloc[0], [gamma, lambda_, gamma / lambda_], rtol=0.06)


@FORMS
def test_a_value_depends_on_its_own_threshold_alone(weighted, directed):
    weights = network(seed=11, directed=directed)
    offered = catalogue.NETWORK_METRICS
    metrics = [name for name in offered if not catalogue.objection(name, offered, directed, "drop")]
    how = {"metrics": metrics, "weighted": weighted, "directed": directed, "nulls": 2}
    alone = [threshold_curves(weights, density=density, **how) for density in (0.4, 0, 0.1)]
    together = threshold_curves(weights, density=[0.4, 0, 0.1], **how)
    pd.testing.assert_frame_equal(together, pd.concat(alone), rtol=1e-10)
    assert together.loc[0.4].notna().all()
    assert set(together.columns[together.loc[0].isna()]) == {
        *("path_length", "harmonic_path_length", "assortativity", "rich_club", "modularity"),
        *("normalised_clustering", "normalised_path_length", "small_worldness"),
    }


def test_node_values_follow_their_labels_and_skip_an_empty_node():
    names = [f"r{number}" for number in range(24)]
    frame = pd.DataFrame(network(seed=12), names, names)
    order = np.random.default_rng(1).permutation([*names, "empty"])
    metrics = [name for name in catalogue.NODE_METRICS if name != "negative_participation"]
    metrics.remove("negative_strength")
    modules = {"left": names[:12], "right": names[12:]}
    how = {"density": [0.2, 0.4], "metrics": metrics, "weighted": True}
    expected = node_curves(frame, modules=modules, **how)
    gapped = frame.reindex(index=order, columns=order)
    found = node_curves(gapped, modules={"rest": ["empty"], **modules}, **how)
    pd.testing.assert_frame_equal(found.loc[expected.index], expected)
    assert found.xs("empty", level="node").isna().all(axis=None)


def test_counts_are_scaled_alike_for_everyone():
    counts, metrics = 500 * network(kind="counts"), ["clustering", "local_efficiency", "strength"]
    how = {"weight": [0, 600], "metrics": metrics, "weighted": True}
    raw, doubled = (threshold_curves(n * counts, **how) for n in (1, 2))
    kept = counts.clip(0) * (1 - np.eye(len(counts)))
    assert raw["clustering"].iloc[0] == pytest.approx(bct.clustering_coef_wu(kept).mean())
    np.testing.assert_allclose(doubled.iloc[0], 2 * raw.iloc[0])
    np.testing.assert_allclose(threshold_curves(counts, weight_scale=2000, **how), raw / 2000)


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({"metrics": ["pagerank"]}, "Measure it for each node"),
        ({"metrics": ["eigenvector_centrality"], "directed": True}, "not defined for a directed"),
        ({"metrics": ["path_length"], "negative": "keep"}, "not defined with negative edges"),
        ({"metrics": ["negative_strength"]}, "Set `negative` to keep"),
        ({"metrics": ["modularity"], "modules": {"a": [0, 1]}}, "lacks '2'"),
        ({"modules": {"a": [0, 99]}}, "names '99'"),
        ({"modules": {"a": [0, 1], "b": [1]}}, "lists '1' twice"),
        ({"nulls": 0}, "above zero"),
        ({"metrics": []}, "no metric"),
    ],
)
def test_what_is_undefined_is_refused(how, message):
    with pytest.raises(InputError, match=message):
        threshold_curves(network(), density=0.2, **how)
