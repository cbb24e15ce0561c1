"""Graph metrics along a grid of densities, beside igraph or, where it lacks one, bctpy."""

import warnings

import cohortgraph as cg
import numpy as np
from benchmarks.cases.networks_inputs import OF_SERIES, networks
from benchmarks.frame import Case, Peer, close

FINE, COARSE = np.arange(1, 51) / 100, np.arange(1, 11) / 25
NETWORKS, SMALLER = networks(100, 300), networks(50, 150)


def ranked(weights, densities):
    rows, columns = np.triu_indices(len(weights), 1)
    values = weights[rows, columns]
    order = np.argsort(-values)[: (values > 0).sum()]
    counts = (densities * len(values) + 0.5 + 1e-9).astype(int)
    return np.column_stack([rows[order], columns[order]]), values[order], counts


def with_igraph(measure, densities=COARSE):
    """At its best: one sort, and a growing graph. `measure` also gets its weights."""

    def curves(weights):
        import igraph

        ends, values, counts = ranked(weights, densities)
        graph, found = igraph.Graph(len(weights)), []
        for count in counts:
            graph.add_edges(ends[graph.ecount() : count].tolist())
            found.append(measure(graph, values[:count]))
        return found

    return Peer("igraph", curves)


def with_bctpy(measure):
    def curves(weights):
        import bct

        _, values, counts = ranked(weights, COARSE)
        weights = np.triu(weights, 1) + np.triu(weights, 1).T
        return [measure(bct, weights * (weights >= values[count - 1])) for count in counts]

    return Peer("bctpy", curves)


def default_metrics(graph, _):
    """One search serves both metrics of paths."""
    hops, pairs = np.array([(low, n) for low, _, n in graph.path_length_hist(False).bins()]).T
    efficiency = (pairs / hops).sum() / (graph.vcount() * (graph.vcount() - 1) / 2)
    clustering = graph.transitivity_avglocal_undirected(mode="zero")
    return clustering, hops @ pairs / pairs.sum(), efficiency


def local_efficiency(graph, _):
    parts = map(graph.induced_subgraph, graph.get_adjlist())
    return [np.mean(part.harmonic_centrality()) if part.vcount() > 1 else 0 for part in parts]


def weighted_local_efficiency(graph, weights):
    graph.es["length"] = weights ** (-1 / 3)
    roots, values = np.zeros((graph.vcount(),) * 2), np.zeros(graph.vcount())
    roots[*np.array(graph.get_edgelist()).T] = np.cbrt(weights)
    roots += roots.T
    for node, near in enumerate(graph.get_adjlist()):
        if len(near) > 1 and (part := graph.induced_subgraph(near)).ecount():
            distance = np.array(part.distances(weights="length"))
            np.fill_diagonal(distance, np.inf)
            pull = roots[node, near]
            values[node] = pull @ (1 / distance) @ pull / (len(near) * (len(near) - 1))
    return values


def betweenness(graph, lengths=None):
    pairs = (graph.vcount() - 1) * (graph.vcount() - 2) / 2
    return np.array(graph.betweenness(weights=lengths)) / pairs


def closeness(graph, _):
    parts = graph.connected_components()
    reached = np.array(parts.sizes())[parts.membership] - 1
    return np.nan_to_num(graph.closeness()) * reached / (graph.vcount() - 1)


def eigenvector(graph, weights):
    with warnings.catch_warnings(action="ignore"):  # of graphs that are not connected
        values = np.array(graph.eigenvector_centrality(weights=weights.tolist()))
    return values / np.linalg.norm(values)


def rich_club(graph, _):
    degrees = np.array(graph.degree())
    return graph.induced_subgraph(np.flatnonzero(degrees > degrees.mean())).density()


def small_worldness(graph, _):
    def measured(each):
        return each.transitivity_avglocal_undirected(mode="zero"), each.average_path_length()

    nulls = [graph.copy() for _ in range(5)]
    for null in nulls:
        null.rewire(10 * null.ecount())
    clustering, path_length = measured(graph) / np.mean(list(map(measured, nulls)), axis=0)
    return clustering / path_length


def systems(weights):
    return {system: range(system, len(weights), 7) for system in range(7)}


def in_systems(graph, _):
    parts = (graph.induced_subgraph(range(first, graph.vcount(), 7)) for first in range(7))
    return [[part.density(), part.transitivity_avglocal_undirected("zero")] for part in parts]


def own_system(matrix):
    return np.arange(len(matrix)) % 7 + 1


def metric(name, peer, inputs=NETWORKS, agree=None, *, of_nodes=True, modules=None, **how):
    def ours(weights):
        curves = cg.node_curves if of_nodes else cg.threshold_curves
        return curves(
            weights, density=COARSE, metrics=[name], modules=modules and modules(weights), **how
        )

    title = f"{'weighted ' * how.get('weighted', False)}{name}{' of nodes' * of_nodes}"
    return Case(
        title, inputs, ours, peer, flat(agree or close()), covers=["cg.node_curves"] * of_nodes
    )


def flat(agree):
    return lambda ours, theirs: agree(np.ravel(ours), np.ravel(theirs))


def graph_of(name, network, **settings):
    sparsify = {"method": "density", "grid": FINE.tolist()}
    features = {"method": "graph", "network": network, "sparsify": sparsify, **settings}
    return OF_SERIES, {"features": {name: features}}


PEARSON = {"method": "pearson", "layer": "bold"}
DEFAULTS = ["clustering", "path_length", "global_efficiency"]
OF_NODES = [
    "strength",
    "local_efficiency",
    "betweenness",
    "eigenvector_centrality",
    "participation",
]
CASES = [
    Case(
        "features.graph",
        networks(116, 400),
        lambda weights: cg.threshold_curves(weights, density=FINE, metrics=DEFAULTS),
        with_igraph(default_metrics, FINE),
        study=graph_of("curves", PEARSON),
        covers=["cg.threshold_curves"],
    ),
    Case(
        "networks.given",
        NETWORKS,
        lambda weights: cg.threshold_curves(
            weights, density=COARSE, metrics="path_length", weighted=True
        ),
        with_igraph(
            lambda graph, weights: graph.average_path_length(weights=(1 / weights).tolist())
        ),
        flat(close()),
        graph_of(
            "tracts", {"method": "given", "layer": "tracts"}, weighted=True, node_metrics=OF_NODES
        ),
    ),
    Case(
        "cg.module_curves",
        NETWORKS,
        lambda weights: cg.module_curves(
            weights, density=COARSE, modules=systems(weights), metrics=["density", "clustering"]
        ),
        with_igraph(in_systems),
        flat(close()),
    ),
    metric("degree", with_igraph(lambda graph, _: graph.degree())),
    metric(
        "strength", with_igraph(lambda graph, w: graph.strength(weights=w.tolist())), weighted=True
    ),
    metric(
        "clustering", with_igraph(lambda graph, _: graph.transitivity_local_undirected(mode="zero"))
    ),
    metric(
        "clustering", with_bctpy(lambda bct, graph: bct.clustering_coef_wu(graph)), weighted=True
    ),
    metric("nodal_efficiency", with_igraph(lambda graph, _: graph.harmonic_centrality())),
    metric("closeness", with_igraph(closeness)),
    metric("local_efficiency", with_igraph(local_efficiency)),
    metric("local_efficiency", with_igraph(weighted_local_efficiency), SMALLER, weighted=True),
    metric("betweenness", with_igraph(lambda graph, _: betweenness(graph))),
    metric(
        "betweenness",
        with_igraph(lambda graph, w: betweenness(graph, (1 / w).tolist())),
        weighted=True,
    ),
    metric("eigenvector_centrality", with_igraph(eigenvector), weighted=True),
    metric("pagerank", with_igraph(lambda graph, _: graph.pagerank())),
    metric("core_number", with_igraph(lambda graph, _: graph.coreness())),
    metric(
        "participation",
        with_bctpy(lambda bct, graph: bct.participation_coef(graph, own_system(graph))),
        modules=systems,
        weighted=True,
    ),
    metric(
        "within_module_degree",
        with_bctpy(lambda bct, graph: bct.module_degree_zscore(graph, own_system(graph))),
        modules=systems,
        weighted=True,
    ),
    metric(
        "transitivity",
        with_igraph(lambda graph, _: graph.transitivity_undirected()),
        of_nodes=False,
    ),
    metric(
        "components",
        with_igraph(lambda graph, _: len(graph.connected_components())),
        of_nodes=False,
    ),
    metric(
        "assortativity", with_igraph(lambda graph, _: graph.assortativity_degree()), of_nodes=False
    ),
    metric("rich_club", with_igraph(rich_club), of_nodes=False),
    # Both find a local optimum, and draw their own null networks.
    metric(
        "modularity",
        with_igraph(lambda graph, _: graph.community_multilevel().modularity),
        agree=close(0.02),
        of_nodes=False,
    ),
    metric(
        "small_worldness",
        with_igraph(small_worldness),
        networks(100, 200),
        close(0.3),
        of_nodes=False,
        nulls=5,
    ),
]
