"""Centralities of one signed network, on the scales that psychometric papers report.

An edge's length is 1 / |weight|. Bridge centralities (Jones et al. 2021) count only what leads
to other communities than a node's own, and their paths use only the positive edges.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.graph.metrics import brokerage, paths
from cohortgraph.graph.metrics.communities import partitions
from cohortgraph.graph.metrics.sweep import Options, Sweep, ratio
from cohortgraph.graph.sparsifiers.edge_order import rank_edges


@dataclass
class SignedNetwork:
    weights: Floats  # symmetric and finite, with a zero diagonal
    communities: Integers | None = None  # of each node; by default those that are found

    @cached_property
    def absolute(self) -> Sweep:
        return _whole(self.weights, "absolute")

    @cached_property
    def found_communities(self) -> Integers:
        """By the Louvain method on absolute weights, so that reversing an item changes nothing.

        They are numbered in the order of their first nodes.
        """
        found = partitions(self.absolute)[0]
        _, firsts, which = np.unique(found, return_index=True, return_inverse=True)
        return firsts.argsort().argsort()[which]

    @cached_property
    def across(self) -> Array:
        """Which pairs of nodes are in different communities."""
        own = self.found_communities if self.communities is None else self.communities
        return own[:, None] != own

    @cached_property
    def distances(self) -> Floats:
        return _distances(self.absolute)

    @cached_property
    def positive_distances(self) -> Floats:
        return _distances(_whole(self.weights, "drop"))


def strength(network: SignedNetwork) -> Floats:
    return np.abs(network.weights).sum(axis=1)


def expected_influence(network: SignedNetwork) -> Floats:
    return network.weights.sum(axis=1)


def closeness(network: SignedNetwork) -> Floats:
    """1 / the sum of distances, within the largest component; zero outside it."""
    reached = np.isfinite(network.distances)
    sizes = reached.sum(axis=1)
    totals = network.distances.sum(axis=1, where=reached)
    return ratio(np.ones(1), totals * (sizes == sizes.max()), 0.0)


def betweenness(network: SignedNetwork) -> Floats:
    """The unordered pairs of other nodes whose shortest path passes through; ties share one."""
    nodes = len(network.weights)
    return brokerage.betweenness(network.absolute)[0] * (nodes - 1) * (nodes - 2) / 2


def bridge_strength(network: SignedNetwork) -> Floats:
    return np.abs(network.weights).sum(axis=1, where=network.across)


def bridge_expected_influence(network: SignedNetwork) -> Floats:
    return network.weights.sum(axis=1, where=network.across)


def two_step_bridge_influence(network: SignedNetwork) -> Floats:
    """Bridge expected influence, and the products of the weights along paths of two edges."""
    weights = network.weights
    return (weights + weights @ weights).sum(axis=1, where=network.across)


def bridge_closeness(network: SignedNetwork) -> Floats:
    """1 / the mean distance to the nodes of other communities that it reaches; zero if none."""
    distances = network.positive_distances
    reached = network.across & np.isfinite(distances)
    return ratio(reached.sum(axis=1), distances.sum(axis=1, where=reached), 0.0)


def bridge_betweenness(network: SignedNetwork) -> Floats:
    """The pairs of other nodes, from two communities, with a shortest path through it."""
    distances = network.positive_distances
    first, second = np.nonzero(np.triu(network.across & np.isfinite(distances)))
    shortest = distances[first, second] * brokerage.EQUAL_LENGTH
    on_path = [np.count_nonzero(row[first] + row[second] <= shortest) for row in distances]
    as_an_end = np.bincount(np.concatenate([first, second]), minlength=len(distances))
    return np.subtract(on_path, as_an_end, dtype=float)


CENTRALITIES: dict[str, Callable[[SignedNetwork], Floats]] = {
    each.__name__: each
    for each in (
        *(strength, expected_influence, closeness, betweenness),
        *(bridge_strength, bridge_expected_influence, two_step_bridge_influence),
        *(bridge_closeness, bridge_betweenness),
    )
}


def _whole(weights: Floats, negative: str) -> Sweep:
    edges = rank_edges(weights, False, negative)
    return Sweep(edges, np.array([len(edges.weights)]), Options(weighted=True))


def _distances(sweep: Sweep) -> Floats:
    return next(paths.distances(sweep))[0][:, : sweep.nodes]
