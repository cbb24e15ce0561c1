"""Graph metrics beside igraph and bctpy: 200 nodes by 50 densities, with equal results."""

import sys

import bct
import igraph
import numpy as np
from cohortgraph.graph.metrics.curves import node_curves, threshold_curves
from cohortgraph.graph.metrics.nulls import rewired
from cohortgraph.graph.sparsifiers.edge_order import rank_edges
from threshold_curves import DENSITIES, modular, unstructured
from timing import best_times

NODES = 200
SWAPS = 10


def graphs(weights):
    """igraph at its best: one sort and a growing graph. Yields it with its weights."""
    rows, columns = np.triu_indices(len(weights), 1)
    values = weights[rows, columns]
    order = np.argsort(-values)[: (values > 0).sum()]
    ends, graph = np.column_stack([rows[order], columns[order]]), igraph.Graph(len(weights))
    for density in DENSITIES:
        graph.add_edges(ends[graph.ecount() : int(density * len(values) + 0.5 + 1e-9)].tolist())
        yield graph, values[order[: graph.ecount()]]


def matrices(weights):
    """The same for bctpy: one sort, and a comparison for each density."""
    weights = np.triu(weights, 1).clip(0)
    values = np.sort(weights[np.triu_indices(len(weights), 1)])[::-1]
    weights = weights + weights.T
    for density in DENSITIES:
        yield weights * (weights >= values[int(density * len(values) + 0.5 + 1e-9) - 1])


def igraph_local_efficiency(graph, weights):
    parts = map(graph.induced_subgraph, graph.get_adjlist())
    return [np.mean(part.harmonic_centrality()) if part.vcount() > 1 else 0 for part in parts]


def igraph_weighted_local_efficiency(graph, weights):
    graph.es["length"] = weights ** (-1 / 3)
    roots, values = np.zeros((NODES, NODES)), np.zeros(NODES)
    roots[*np.array(graph.get_edgelist()).T] = np.cbrt(weights)
    roots += roots.T
    for node, near in enumerate(graph.get_adjlist()):
        if graph.degree(node) > 1 and (part := graph.induced_subgraph(near)).ecount():
            distance = np.array(part.distances(weights="length"))
            np.fill_diagonal(distance, np.inf)
            pull = roots[node, near]
            values[node] = pull @ (1 / distance) @ pull / (len(near) * (len(near) - 1))
    return values


def igraph_betweenness(graph, lengths=None):
    return np.array(graph.betweenness(weights=lengths)) / ((NODES - 1) * (NODES - 2) / 2)


def bct_path_length(matrix):
    distance = bct.distance_wei_floyd(matrix, "inv")[0]
    return distance[np.isfinite(distance) & (distance > 0)].mean()


def igraph_rewiring(graph, weights):
    null = graph.copy()
    null.rewire(SWAPS * null.ecount())
    return null.degree()


def our_rewiring(weights):
    edges, degrees = rank_edges(weights), []
    for density in DENSITIES:
        (null,) = rewired(edges.take(slice(int(density * edges.pairs + 0.5 + 1e-9))), 1, SWAPS)
        degrees.append(np.bincount(null.ends.ravel(), minlength=NODES))
    return degrees


def ours(curves, metric, weighted=False):
    return lambda weights: curves(weights, density=DENSITIES, metrics=[metric], weighted=weighted)


# bctpy is left out where it searches or rewires edge by edge in Python, which takes minutes.
# igraph has no weighted clustering of Onnela's kind.
CASES = {
    "local efficiency": (
        ours(node_curves, "local_efficiency"),
        igraph_local_efficiency,
        lambda matrix: bct.efficiency_bin(matrix, local=True),
    ),
    "weighted local efficiency": (
        ours(node_curves, "local_efficiency", True),
        igraph_weighted_local_efficiency,
        None,
    ),
    "weighted path length": (
        ours(threshold_curves, "path_length", True),
        lambda graph, weights: graph.average_path_length(weights=(1 / weights).tolist()),
        bct_path_length,
    ),
    "betweenness of each node": (
        ours(node_curves, "betweenness"),
        lambda graph, weights: igraph_betweenness(graph),
        lambda matrix: bct.betweenness_bin(np.sign(matrix)) / ((NODES - 1) * (NODES - 2)),
    ),
    "mean betweenness": (
        ours(threshold_curves, "betweenness"),
        lambda graph, weights: igraph_betweenness(graph).mean(),
        lambda matrix: bct.betweenness_bin(np.sign(matrix)).mean() / ((NODES - 1) * (NODES - 2)),
    ),
    "weighted betweenness": (
        ours(node_curves, "betweenness", True),
        lambda graph, weights: igraph_betweenness(graph, (1 / weights).tolist()),
        None,
    ),
    "weighted clustering": (ours(node_curves, "clustering", True), None, bct.clustering_coef_wu),
    "rewiring": (our_rewiring, igraph_rewiring, None),
}


def compare(weights, with_cohortgraph, with_igraph, with_bctpy):
    """Seconds for cohortgraph, and for each peer by name."""
    peers = {}
    if with_igraph:
        peers["igraph"] = lambda: [with_igraph(*graph) for graph in graphs(weights)]
    if with_bctpy:
        peers["bctpy"] = lambda: [with_bctpy(matrix) for matrix in matrices(weights)]
    expected, results = np.ravel(with_cohortgraph(weights)), {}
    kept = [lambda name=name: results.update({name: peers[name]()}) for name in peers]
    own, *others = best_times(lambda: with_cohortgraph(weights), *kept, rounds=2)
    for result in results.values():
        np.testing.assert_allclose(np.ravel(result), expected, 1e-9, 1e-12)
    return own, dict(zip(peers, others, strict=True))


def main(names):
    print("| Metric | Network | igraph (ms) | bctpy (ms) | cohortgraph (ms) | Ratio |")
    print("|---|---|---|---|---|---|")
    for name in names or CASES:
        for kind in (modular, unstructured):
            own, peers = compare(kind(np.random.default_rng(NODES), NODES), *CASES[name])
            cells = [f"{peers[p] * 1000:.0f}" if p in peers else "" for p in ("igraph", "bctpy")]
            print(
                f"| {name} | {kind.__name__} | {' | '.join(cells)} | {own * 1000:.1f} "
                f"| {min(peers.values()) / own:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1:])
