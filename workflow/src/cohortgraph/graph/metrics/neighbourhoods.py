"""Local efficiency. A node's neighbourhoods are nested too, so each is one small sweep."""

from typing import Any

import numba
import numpy as np

from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.graph.metrics.distances import insert_edges, pulled_inverse, without_edges
from cohortgraph.graph.metrics.hops import hop_totals
from cohortgraph.graph.metrics.sweep import Sweep, shared


@shared
def local_efficiency(sweep: Sweep) -> Floats:
    """Global efficiency among a node's neighbours, without it; zero below two neighbours.

    Weighted as by Wang et al. (2016), directed as by Rubinov and Sporns (2010).
    """
    edges, steps = sweep.edges, np.arange(len(sweep.counts))
    plain = not (sweep.options.weighted or edges.directed)
    arrivals = np.repeat(steps.astype(np.uint16), np.diff(sweep.counts, prepend=0))
    arrival = _matrix(sweep, arrivals, len(steps))
    roots = np.empty(0) if plain else _matrix(sweep, np.cbrt(sweep.weights), 0)
    values = np.zeros((len(steps), edges.nodes))
    for node in range(edges.nodes):
        joined = np.minimum(arrival[node], arrival[:, node])
        near = np.argsort(joined, kind="stable")
        sizes = np.searchsorted(joined[near], steps, side="right")
        if sizes[-1] < 2:
            continue
        near = near[: sizes[-1]]
        ends, counts = _edges_among(arrival, near, joined[near], len(steps), edges.directed)
        if plain:
            inverse, pairs = 2 * hop_totals(sizes, ends, counts, False)[2], sizes * (sizes - 1)
        else:
            sides: list[Any] = [np.s_[node, near], np.s_[near, node]][: 1 + edges.directed]
            linked = np.array([arrival[side] <= steps[:, None] for side in sides])
            pull = (linked * np.array([roots[side] for side in sides])[:, None]).sum(axis=0)
            lengths = 1 / roots[near[ends[:, 0]], near[ends[:, 1]]]
            inverse = _pulled_inverses(sizes, ends, lengths, counts, pull, edges.directed)
            links = linked.sum(axis=0)
            pairs = links.sum(axis=1) ** 2 - (links**2).sum(axis=1)
        values[:, node] = inverse / np.maximum(pairs, 1)
    return values


def _matrix(sweep: Sweep, values: Array, elsewhere: float) -> Array:
    matrix = np.full((sweep.nodes, sweep.nodes), elsewhere, values.dtype)
    tails, heads = sweep.edges.ends.T
    matrix[tails, heads] = values
    if not sweep.edges.directed:
        matrix[heads, tails] = values
    return matrix


def _pulled_inverses(
    sizes: Integers, ends: Array, lengths: Floats, counts: Integers, pull: Floats, directed: bool
) -> Floats:
    state = without_edges(sizes[-1], lengths, directed)
    inverses, start, added = np.empty(len(counts)), 0, np.diff(counts, prepend=0)[:, None]
    for step, (size, stop) in enumerate(zip(sizes.tolist(), counts.tolist(), strict=True)):
        insert_edges(*state, ends[start:stop], lengths[start:stop], added[step])
        inverses[step], start = pulled_inverse(state[0], pull[step, :size]), stop
    return inverses


@numba.njit(cache=True)
def _edges_among(
    arrival: Array, near: Integers, joined: Array, steps: int, directed: bool
) -> tuple[Array, Integers]:
    """The edges among some nodes, by the step at which they and both ends are there."""
    found = np.empty((len(near) ** 2 // (1 if directed else 2) + 1, 3), np.uint16)
    count = np.uint64(0)
    for j in range(len(near)):
        row = arrival[near[j]]
        for h in range(len(near) if directed else j):
            step = max(row[np.uint64(near[h])], joined[j], joined[h])
            found[count, 0], found[count, 1], found[count, 2] = j, h, step
            count += np.uint64(step < steps)
    places = np.zeros(steps + 1, np.intp)
    for edge in range(count):
        places[found[edge, 2] + 1] += 1
    for step in range(steps):
        places[step + 1] += places[step]
    ends = np.empty((np.intp(count), 2), np.uint16)
    for edge in range(count):
        place = np.uint64(places[found[edge, 2]])
        ends[place, 0], ends[place, 1] = found[edge, 0], found[edge, 1]
        places[found[edge, 2]] += 1
    return ends, places[:steps]
