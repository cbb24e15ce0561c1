"""How large each graph is, and where its threshold could not be followed exactly."""

import numpy as np

from cohortgraph.arrays import Array, Floats
from cohortgraph.graph.metrics.sweep import Sweep
from cohortgraph.graph.sparsifiers.edge_order import joins


def density(sweep: Sweep) -> Floats:
    """Share of node pairs that are edges: the density achieved."""
    return sweep.counts / sweep.edges.pairs


def size(sweep: Sweep) -> Floats:
    """Number of nodes, without those whose edges are all missing."""
    return np.full(len(sweep.counts), float(sweep.nodes))


def components(sweep: Sweep) -> Array:
    """Number of (weakly) connected components, isolated nodes included."""
    joining = np.flatnonzero(joins(sweep.nodes, sweep.edges.ends))
    return sweep.nodes - np.searchsorted(joining, sweep.counts)


def tie_cut(sweep: Sweep) -> Array:
    """One where the threshold falls between equally strong edges, so node order decided."""
    return np.zeros(len(sweep.counts)) if sweep.flags is None else sweep.flags()[0]


def too_few_edges(sweep: Sweep) -> Array:
    """One where the edges do not reach the density asked for."""
    return np.zeros(len(sweep.counts)) if sweep.flags is None else sweep.flags()[1]


def no_edges(sweep: Sweep) -> Array:
    """One where no edge is left."""
    return sweep.counts == 0
