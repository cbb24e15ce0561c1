"""Metrics of distance. An edge's length is 1 / weight; a node's paths are those that leave it."""

from collections.abc import Iterator

import numpy as np

from cohortgraph.arrays import Array, Floats
from cohortgraph.graph.metrics.distances import insert_edges, row_totals, without_edges
from cohortgraph.graph.metrics.hops import hop_totals
from cohortgraph.graph.metrics.sweep import Sweep, ratio, shared


def path_length(sweep: Sweep) -> Floats:
    """Mean distance over the reachable pairs; missing if there is none."""
    reachable, total, _ = pair_totals(sweep)
    return ratio(total, reachable)


def harmonic_path_length(sweep: Sweep) -> Floats:
    """The inverse of global efficiency; missing if no pair is reachable."""
    return ratio(np.ones(1), global_efficiency(sweep))


def zero_filled_path_length(sweep: Sweep) -> Floats:
    """Mean distance over all pairs; an unreachable pair counts as zero."""
    return pair_totals(sweep)[1] / sweep.edges.pairs


def reachable_share(sweep: Sweep) -> Floats:
    """Share of node pairs that a path joins."""
    return pair_totals(sweep)[0] / sweep.edges.pairs


def global_efficiency(sweep: Sweep) -> Floats:
    """Mean inverse distance over all pairs; an unreachable pair counts as zero."""
    return pair_totals(sweep)[2] / sweep.edges.pairs


def nodal_path_length(sweep: Sweep) -> Floats:
    """Mean distance to the nodes that a node reaches; missing if there is none."""
    reachable, total, _ = _node_totals(sweep)
    return ratio(total, reachable)


def nodal_efficiency(sweep: Sweep) -> Floats:
    """Mean inverse distance to all other nodes."""
    return _node_totals(sweep)[2] / (sweep.nodes - 1)


def closeness(sweep: Sweep) -> Floats:
    """The inverse of nodal path length, times the share of nodes reached (Wasserman and Faust)."""
    reachable, total, _ = _node_totals(sweep)
    return ratio(reachable**2 / (sweep.nodes - 1), total, 0.0)


@shared
def pair_totals(sweep: Sweep) -> Floats:
    """Reachable pairs, their summed distance, and their summed inverse distance."""
    edges, counts = sweep.edges, sweep.counts
    fine_grid = len(counts) >= 20 and edges.nodes <= 400  # where updating beats searching anew
    if not (sweep.options.weighted or fine_grid):
        return hop_totals(np.full(len(counts), edges.nodes), edges.ends, counts, edges.directed)
    lengths = _lengths(sweep)
    start = without_edges(edges.nodes, lengths, edges.directed)
    return insert_edges(*start, edges.ends, lengths, counts)


def distances(sweep: Sweep) -> Iterator[tuple[Array, float]]:
    """Each step's distances, in one array that is overwritten, and the mark for no path."""
    lengths = _lengths(sweep)
    distance, _, unreachable = state = without_edges(sweep.nodes, lengths, sweep.edges.directed)
    for added in sweep.additions():
        ends = sweep.edges.ends[added]
        insert_edges(*state, ends, lengths[added], np.array([len(ends)]))
        yield distance, unreachable


@shared
def _node_totals(sweep: Sweep) -> Floats:
    return np.stack([row_totals(*step) for step in distances(sweep)], axis=1)


def _lengths(sweep: Sweep) -> Array:
    return 1 / sweep.weights if sweep.options.weighted else np.ones(sweep.counts[-1], np.int16)
