"""Metrics of a division into modules, which is given or found in each graph."""

from typing import NamedTuple

import numba
import numpy as np

from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.errors import InputError
from cohortgraph.graph.arcs import arcs_of
from cohortgraph.graph.metrics.sweep import Sweep, ratio, shared

LEAST_GAIN = 1e-12


class Quality(NamedTuple):
    """Modularity is the `gains` of the edges within modules, less each module's expected share.

    That is its sum of `sent` times its sum of `received`, with a row for each sign of edge.
    """

    gains: Floats
    sent: Floats
    received: Floats


def modularity(sweep: Sweep) -> Floats:
    """Newman's Q; missing without edges. Negative edges count as in Rubinov and Sporns (2011)."""
    values = np.full(len(sweep.counts), np.nan)
    for step, (ends, weights) in enumerate(sweep.graphs()):
        if len(ends):
            gains, sent, received = _quality(sweep, ends, weights)
            module = partitions(sweep)[step]
            within = gains @ (module.take(ends[:, 0]) == module.take(ends[:, 1]))
            values[step] = within - (_pooled(sent, module) * _pooled(received, module)).sum()
    return values


def participation(sweep: Sweep) -> Floats:
    """How evenly a node's positive edges spread over modules; zero if it has none."""
    return _spread(sweep, 1)


def negative_participation(sweep: Sweep) -> Floats:
    """The same of its negative edges."""
    return _spread(sweep, -1)


def within_module_degree(sweep: Sweep) -> Floats:
    """A node's strength within its module, as a z-score there; zero if all are equal."""
    scores = []
    for graph, module in zip(sweep.graphs(), partitions(sweep), strict=True):
        own = _module_sums(*arcs_of(sweep.nodes, *graph), module)[0]
        members = np.bincount(module)[module]
        centred = own - np.bincount(module, own)[module] / members
        sd = np.sqrt(np.bincount(module, centred**2)[module] / members)
        scores.append(ratio(centred, sd * (sd > 1e-12 * np.abs(own)), 0.0))
    return np.array(scores)


@shared
def partitions(sweep: Sweep) -> list[Integers]:
    """Each node's module at each step, numbered below the number of nodes."""
    if sweep.modules is not None:
        return [np.unique(sweep.modules, return_inverse=True)[1]] * len(sweep.counts)
    return [_louvain(ends, _quality(sweep, ends, weights)) for ends, weights in sweep.graphs()]


def modules_of(nodes: int, ends: Array, weights: Floats) -> Integers:
    """Each node's module, from a row of `ends` for each undirected edge of positive weight."""
    linked, ends = np.unique(ends, return_inverse=True)
    module = len(linked) + np.arange(nodes)
    if len(linked) > np.iinfo(np.uint16).max:
        raise InputError(f"{len(linked):,} nodes are too many to find communities. Merge some.")
    if len(linked):
        gains, strengths = weights / weights.sum(), np.zeros((2, len(linked)))
        strengths[0] = np.bincount(ends.ravel(), gains.repeat(2)) / 2
        ends = np.ascontiguousarray(ends, np.uint16)
        module[linked] = _louvain(ends, Quality(gains, strengths, strengths))
    return module


def _spread(sweep: Sweep, sign: int) -> Floats:
    values = []
    for (ends, weights), module in zip(sweep.graphs(), partitions(sweep), strict=True):
        arcs = arcs_of(sweep.nodes, ends, np.maximum(sign * weights, 0))
        _, total, squares = _module_sums(*arcs, module)
        values.append(1 - ratio(squares, total**2, 1.0))
    return np.array(values)


def _quality(sweep: Sweep, ends: Array, weights: Floats) -> Quality:
    gains, (sent, received) = np.zeros(len(ends)), np.zeros((2, 2, sweep.nodes))
    for row, sign in enumerate((1, -1)):
        sizes = np.maximum(sign * weights, 0)
        if not (total := sizes.sum()):
            continue
        factor = 1 if sign > 0 else -total / np.abs(weights).sum()
        out, into = (np.bincount(side, sizes, sweep.nodes) / total for side in ends.T)
        if not sweep.edges.directed:
            out = into = (out + into) / 2
        gains += factor / total * sizes
        sent[row], received[row] = factor * sweep.options.resolution * out, into
    return Quality(gains, sent, received)


def _pooled(rows: Floats, module: Integers) -> Floats:
    return np.array([np.bincount(module, row) for row in rows])


def _louvain(ends: Array, quality: Quality) -> Integers:
    """Move nodes between modules, merge the modules into nodes, and repeat (Blondel et al. 2008).

    Then start again from the modules found, until no single node gains by a move. Nodes are
    visited in their order, so nothing is random.
    """
    nodes = quality.sent.shape[1]
    module, arcs = np.arange(nodes), arcs_of(nodes, ends, quality.gains)
    while _move_nodes(*arcs, quality.sent, quality.received, module):
        moved = True
        while moved:
            module = np.unique(module, return_inverse=True)[1]
            merged, links = np.arange(module.max() + 1), module.astype(np.uint16).take(ends)
            between = np.flatnonzero(links[:, 0] != links[:, 1])
            moved = _move_nodes(
                *arcs_of(len(merged), links.take(between, axis=0), quality.gains[between]),
                _pooled(quality.sent, module),
                _pooled(quality.received, module),
                merged,
            )
            module = merged[module]
    return module


@numba.njit(cache=True)
def _move_nodes(
    starts: Array, heads: Array, gains: Floats, sent: Floats, received: Floats, module: Integers
) -> bool:
    """Move each node to the neighbouring module that gains most, until none gains. Did any?"""
    nodes = len(module)
    pooled = np.zeros((nodes, 4))
    own = np.empty((nodes, 4))
    for u in range(nodes):
        for row in range(2):
            own[u, row], own[u, 2 + row] = sent[row, u], received[row, u]
        for k in range(4):
            pooled[module[u], k] += own[u, k]
    link, listed = np.zeros(nodes), np.zeros(nodes, np.bool_)
    choices = np.empty(nodes + 1, np.uint16)
    any_moved, u, settled = False, 0, 0
    while settled < nodes:
        home = module[u]
        choices[0], listed[home], count = home, True, 1
        for arc in range(starts[u], starts[u + 1]):
            other = np.uint64(module[heads[arc]])
            link[other] += gains[arc]
            if not listed[other]:
                choices[count], listed[other] = other, True
                count += 1
        for k in range(4):
            pooled[home, k] -= own[u, k]
        best = -np.inf
        for choice in choices[:count]:
            gain = link[choice]
            for k in range(4):
                gain -= own[u, k] * pooled[choice, k ^ 2]  # sent meets received
            if gain > best + LEAST_GAIN:
                best, module[u] = gain, choice
            link[choice], listed[choice] = 0.0, False
        for k in range(4):
            pooled[module[u], k] += own[u, k]
        settled = settled + 1 if module[u] == home else 0
        any_moved |= module[u] != home
        u = (u + 1) % nodes
    return any_moved


@numba.njit(cache=True)
def _module_sums(starts: Array, heads: Array, weights: Floats, module: Integers) -> Floats:
    """A node's strength to its own module, to all modules, and the sum of its squares by module."""
    sums, link = np.zeros((3, len(module))), np.zeros(len(module))
    for u in range(len(module)):
        for arc in range(starts[u], starts[u + 1]):
            link[module[heads[arc]]] += weights[arc]
        sums[0, u] = link[module[u]]
        total = squares = 0.0
        for arc in range(starts[u], starts[u + 1]):
            other = module[heads[arc]]
            total += link[other]
            squares += link[other] ** 2
            link[other] = 0.0
        sums[1, u], sums[2, u] = total, squares
    return sums
