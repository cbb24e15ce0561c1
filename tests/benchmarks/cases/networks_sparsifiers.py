"""Each way to choose edges, as a step of `sparsify` and, for the filters, as a network.

Ours check every cell against its mirror, and list the kept edges by strength with their ties
settled, as the metrics need them. The baselines only mask a matrix, which for a single threshold
takes about as long as our check alone.
"""

import cohortgraph as cg
import numpy as np
import pandas as pd
from benchmarks import cohorts
from benchmarks.cases.networks_inputs import (
    OF_SERIES,
    edges_of,
    networks,
    partial_correlations,
    same_edges,
)
from benchmarks.frame import Case, Inputs, Peer
from scipy import stats
from scipy.sparse import csgraph
from scipy.spatial.distance import squareform

NETWORKS, PLANAR = networks(100, 1000), networks(30, 100)
GRID, NEIGHBOURS = np.arange(1, 51) / 100, np.arange(1, 21)
GROUP = Inputs(
    lambda nodes: [np.corrcoef(cohorts.series(nodes, 100, seed=seed).T) for seed in range(30)],
    {"nodes": 100},
    {"nodes": 400},
)


def edges(weights):
    return squareform(weights, checks=False)


def strongest(values, count):
    return values >= np.partition(values, -count)[-count]


def at_density(values, density):
    return strongest(values, int(density * len(values) + 0.5 + 1e-9))


def above_each(values, cuts):
    """The mean of the graphs of a grid, which is what `sparse_network` gives."""
    kept = np.zeros(values.shape, np.uint8)
    for cut in cuts:
        kept += values >= cut
    return kept / len(cuts)


def by_weight(weights):
    return weights * above_each(weights, GRID)


def by_density(weights):
    values = edges(weights)
    cuts = np.sort(values)[-(GRID * len(values) + 0.5 + 1e-9).astype(int)]
    return squareform(values * above_each(values, cuts))


def at_one_density(weights):
    values = edges(weights)
    return squareform(values * at_density(values, 0.1))


def nearest_neighbours(weights):
    weights = weights - np.eye(len(weights))
    ordered, kept = np.sort(weights), np.zeros(weights.shape, np.uint8)
    for cuts in ordered[:, -NEIGHBOURS].T:
        kept += (weights >= cuts) | (weights >= cuts[:, None])
    return weights * (kept / len(NEIGHBOURS))


def significance(weights):
    r = edges(weights)
    p = 2 * stats.t.sf(np.abs(r) * np.sqrt(298 / (1 - r**2)), 298)
    return squareform(r * (r > 0) * (stats.false_discovery_control(p) <= 0.05))


def spanning_tree(weights):
    tree = csgraph.minimum_spanning_tree(-np.triu(np.abs(weights), 1)).toarray() != 0
    return weights * (tree | tree.T)


def eco(weights):
    values = edges(weights)
    return squareform(values * strongest(np.abs(values), int(1.5 * len(weights) + 0.5)))


def disparity(weights):
    sizes = np.abs(weights - np.eye(len(weights)))
    passes = (1 - sizes / sizes.sum(axis=0)) ** (len(weights) - 2) <= 0.1
    return weights * (passes | passes.T)


def tmfg(weights):
    from fast_tmfg import TMFG

    return TMFG().fit_transform(pd.DataFrame(np.abs(weights)), "unweighted_sparse_W_matrix")


def logo(weights):
    cliques, separators, _ = tmfg(weights)
    precision = np.zeros_like(weights)
    for sign, sets in ((1, cliques), (-1, separators)):
        for block in (np.ix_(nodes, nodes) for nodes in sets):
            precision[block] += sign * np.linalg.inv(weights[block])
    return partial_correlations(precision)


def pmfg(weights):
    from planarity import is_planar

    kept, found = [], np.zeros_like(weights)
    pairs = np.column_stack(np.triu_indices(len(weights), 1))
    for one, other in pairs[np.argsort(-np.abs(edges(weights)))].tolist():
        if len(kept) < 3 * len(weights) - 6 and is_planar([*kept, (one, other)]):
            kept.append((one, other))
            found[one, other] = found[other, one] = weights[one, other]
    return found


def group_mask(group):
    kept = [at_density(edges(weights), 0.2) for weights in group]
    return squareform(edges(group[0]) * kept[0] * (np.mean(kept, axis=0) >= 0.5))


def group_density(group):
    mean = edges(sum(weights.clip(0) for weights in group))
    return squareform(edges(group[0]).clip(0) * at_density(mean, 0.1))


def graph_of(method, sparsify):
    network = {"method": "pearson", "layer": "bold"}
    fragment = {
        "features": {f"by_{method}": {"method": "graph", "network": network, "sparsify": sparsify}}
    }
    return OF_SERIES, fragment | ({"write_fitted": [f"by_{method}"]} if "group" in method else {})


def step(method, peer, **settings):
    sparsify = {"method": method, **settings}

    def ours(weights):
        return cg.sparse_network(weights, sparsify)

    study = graph_of(method, sparsify)
    return Case(f"sparsify.{method}", NETWORKS, ours, peer, same_edges(), study)


def group_step(peer, *steps, covers=()):
    def ours(group):
        return cg.sparse_network(group[0], cg.learn_masks(group, steps))

    method = steps[-1]["method"]
    study = graph_of(method, list(steps))
    return Case(f"sparsify.{method}", GROUP, ours, Peer("NumPy", peer), same_edges(), study, covers)


def as_network(method, inputs, peer, **settings):
    """It runs the step of the same name."""
    return Case(
        f"networks.{method}",
        inputs,
        lambda weights: getattr(cg, method)(weights, **settings),
        peer,
        same_edges(),
        edges_of(method, **({"significance": 0.4} if settings else {})),
        [f"cg.{method}", *[f"sparsify.{method}"] * (method != "logo")],
    )


CASES = [
    step("weight", Peer("NumPy", by_weight), grid=GRID.tolist()),
    step("density", Peer("NumPy", by_density), grid=GRID.tolist()),
    Case(
        "cg.sparse_network",
        NETWORKS,
        lambda weights: cg.sparse_network(weights, {"method": "density", "threshold": 0.1}),
        Peer("NumPy, at one density", at_one_density),
        same_edges(),
    ),
    step("nearest_neighbours", Peer("NumPy", nearest_neighbours), grid=NEIGHBOURS.tolist()),
    step(
        "significance",
        Peer("SciPy", significance),
        threshold=0.05,
        correction="fdr",
        observations=300,
    ),
    group_step(
        group_mask,
        {"method": "density", "threshold": 0.2},
        {"method": "group_mask", "threshold": 0.5},
        covers=["cg.learn_masks"],
    ),
    group_step(group_density, {"method": "group_density", "threshold": 0.1}),
    as_network("spanning_tree", NETWORKS, Peer("SciPy", spanning_tree)),
    as_network("eco", NETWORKS, Peer("NumPy", eco)),
    as_network("disparity", NETWORKS, Peer("NumPy", disparity), significance=0.1),
    as_network("tmfg", NETWORKS, Peer("fast-tmfg", lambda weights: weights * tmfg(weights)[2])),
    as_network("logo", NETWORKS, Peer("fast-tmfg", logo)),
    as_network("pmfg", PLANAR, Peer("planarity", pmfg)),
]
