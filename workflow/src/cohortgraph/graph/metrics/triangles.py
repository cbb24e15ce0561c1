"""Clustering: weighted as by Onnela et al. (2005), directed as by Fagiolo (2007).

A triangle with an odd number of negative edges counts against (Costantini and Perugini 2014).
Weighted values are in the unit of the weights, and pass 1 only where weights do.
"""

import numba
import numpy as np

from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.graph.metrics.sweep import Sweep, shared

LANES = 32  # rows of whole vectors spare the inner loop its scalar remainder


def clustering(sweep: Sweep) -> Floats:
    """Share of the triangles around a node that are closed; zero below two neighbours."""
    closed, possible = _triangles(sweep)
    return closed / np.maximum(possible, 1)


def transitivity(sweep: Sweep) -> Floats:
    """Share of all connected triples that are closed; zero if there is none."""
    closed, possible = _triangles(sweep)
    return closed.sum(axis=1) / np.maximum(possible.sum(axis=1), 1)


@shared
def _triangles(sweep: Sweep) -> tuple[Floats, Floats]:
    """Closed and possible triangles around each node, steps by nodes."""
    weighted, edges = sweep.options.weighted, sweep.edges
    strengths = np.cbrt(sweep.weights) if weighted else sweep.weights.astype(np.int16)
    zeros = np.zeros(-(-edges.nodes // LANES) * LANES, float if weighted else np.int32)
    closed, possible = _sweep_triangles(edges.nodes, edges.ends, strengths, sweep.counts, zeros)
    return closed, 2 * possible if edges.directed else possible


@numba.njit(cache=True, fastmath={"reassoc", "contract"})
def _sweep_triangles(
    nodes: int, ends: Array, strengths: Array, counts: Integers, triangles: Array
) -> tuple[Floats, Floats]:
    """Insert edges in turn. A triangle counts as the product of its three strengths."""
    number, width = triangles.dtype.type, len(triangles)
    adjacency = np.zeros((nodes, width), strengths.dtype)
    degrees, triples = np.zeros(nodes), np.zeros(nodes)
    triangles_at, triples_at = np.empty((len(counts), nodes)), np.empty((len(counts), nodes))
    inserted = 0
    for step in range(len(counts)):
        for edge in range(inserted, counts[step]):
            u, v, strength = ends[edge, 0], ends[edge, 1], strengths[edge]
            closed = number(0)
            for x in range(width):
                triangle = number(strength * adjacency[u, x] * adjacency[v, x])
                triangles[x] += triangle
                closed = number(closed + triangle)
            returned = adjacency[u, v] != 0  # an edge and its reverse span no triple
            triangles[u] += closed
            triangles[v] += closed
            triples[u] += degrees[u] - returned
            triples[v] += degrees[v] - returned
            degrees[u] += 1
            degrees[v] += 1
            adjacency[u, v] = adjacency[v, u] = adjacency[u, v] + strength
        inserted = counts[step]
        for x in range(nodes):
            triangles_at[step, x], triples_at[step, x] = triangles[x], triples[x]
    return triangles_at, triples_at
