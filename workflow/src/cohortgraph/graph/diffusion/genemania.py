"""GeneMANIA: weight some networks by how well they bind a query, and spread its labels."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from cohortgraph.arrays import Array, Floats
from cohortgraph.errors import InputError, listing
from cohortgraph.graph.diffusion.positive_ridge import positive_ridge
from cohortgraph.graph.diffusion.transitions import reciprocal, scaled


@dataclass(frozen=True)
class NetworkStack:
    """Undirected networks on the same nodes, over the edges that any of them has."""

    nodes: int
    first: Array
    second: Array
    values: sparse.csc_array  # networks by edges; by edge, products jump only in short vectors

    @classmethod
    def of(cls, networks: Iterable[Any]) -> Self:
        """From symmetric matrices, dense or sparse. Each is `normalised`."""
        each = list(map(normalised, networks))
        if len({network.shape for network in each}) != 1:
            raise InputError("Give one network or more, all on the same nodes.")
        nodes, pairs, weights = each[0].shape[0], [], []
        for network in each:
            upper = np.flatnonzero((rows := _rows(network)) < network.indices)
            pairs.append(rows[upper] * nodes + network.indices[upper])
            weights.append(network.data[upper])
        counts = list(map(len, pairs))
        return cls.of_edges(nodes, counts, np.concatenate(pairs), np.concatenate(weights))

    @classmethod
    def of_edges(cls, nodes: int, counts: Any, pairs: Array, weights: Floats) -> Self:
        """From so many edges of each network in turn; a pair is lower end * nodes + higher."""
        edges: Array
        if nodes**2 > 8 * len(pairs):
            # Asked for an index, NumPy merges the networks' sorted runs, and does not sort anew.
            distinct, _, edges = np.unique(pairs, return_index=True, return_inverse=True)
        else:  # a table of all pairs is no larger, and far quicker than hashing
            is_edge = np.zeros(nodes**2, bool)
            is_edge[pairs] = True
            edges, distinct = (
                (np.cumsum(is_edge, dtype=np.int32) - 1)[pairs],
                np.flatnonzero(is_edge),
            )
        starts = np.cumsum([0, *counts], dtype=sparse.get_index_dtype(maxval=len(pairs)))
        values = sparse.csr_array((weights, edges, starts), (len(counts), len(distinct)))
        return cls(nodes, *np.divmod(distinct, nodes), values.tocsc())

    def only(self, networks: Array) -> Self:
        return replace(self, values=self.values[networks])

    def combined(self, weights: Floats) -> sparse.csr_array:
        places = self._places
        entries = (weights @ self.values)[places.data], places.indices, places.indptr
        return sparse.csr_array(entries, places.shape)

    @cached_property
    def _places(self) -> sparse.csr_array:
        """Each edge's number, at both its cells. With the lower ones first, rows come sorted."""
        ends = np.r_[self.second, self.first], np.r_[self.first, self.second]
        numbers = np.tile(np.arange(len(self.first)), 2)
        return sparse.csr_array((numbers, ends), (self.nodes, self.nodes))

    def coefficients(
        self, queries: Array, labels: Floats, ridge: float = 1, signs_only: bool = False
    ) -> Floats:
        """Networks by queries; zero for a network that the regression removed.

        `queries` and `labels` are nodes by queries. The product of two nodes' centred labels is
        regressed on the networks, over the ordered pairs that have an end in the query.
        """
        labels = labels - labels.mean(axis=0)
        counted = queries[self.first] | queries[self.second]
        edges = np.flatnonzero(counted.any(axis=1))
        targets = labels[self.first[edges]] * labels[self.second[edges]]
        pairs = np.maximum(_over_pairs(np.ones(labels.shape), queries), 1)
        mean = _over_pairs(labels, queries) / pairs
        # An edge stands for two ordered pairs.
        values, counts = self.values[:, edges], 2.0 * counted[edges]
        return positive_ridge(values, counts, targets - mean, pairs, ridge, signs_only)

    def weights(self, query: Array, labels: Floats | None = None, ridge: float = 1) -> Floats:
        """They sum to one, and are equal if the regression leaves no network."""
        labels = 2.0 * query - 1 if labels is None else labels
        found = self.coefficients(query[:, None], labels[:, None], ridge)[:, 0]
        found += 0  # a dropped network may have a weight of minus zero
        return found / found.sum() if found.any() else np.full(len(found), 1 / len(found))


def _over_pairs(values: Floats, queries: Array) -> Floats:
    """The sum of the products of different nodes' values, one or both being in the query."""
    outside = values * ~queries
    return values.sum(axis=0) ** 2 - outside.sum(axis=0) ** 2 - (values**2 * queries).sum(axis=0)


def _rows(network: sparse.csr_array) -> Array:
    return np.repeat(np.arange(network.shape[0]), np.diff(network.indptr))


def normalised(network: Any) -> sparse.csr_array:
    """D^-1/2 W D^-1/2 without the diagonal. A missing weight is no edge."""
    weights = sparse.csr_array(network, dtype=float, copy=True)
    weights.data[(_rows(weights) == weights.indices) | np.isnan(weights.data)] = 0
    weights.eliminate_zeros()
    if (weights.data < 0).any() or np.isinf(weights.data).any():
        raise InputError("A network has negative or infinite weights. Set them to zero first.")
    if weights.shape[0] != weights.shape[1] or np.abs((weights - weights.T).data).max(
        initial=0
    ) > 1e-9 * weights.data.max(initial=0):
        raise InputError("A network is not symmetric. Take the larger of each pair's weights.")
    scale = np.sqrt(reciprocal(weights.sum(axis=1)))
    return scaled(weights, scale, scale)


def propagate_labels(network: Any, labels: Floats, smoothing: float = 1) -> Floats:
    """Solve (I + smoothing L) f = labels, where L is the network's Laplacian.

    >>> propagate_labels(np.array([[0, 1], [1, 0]]), np.array([1, -1])).round(6).tolist()
    [0.333333, -0.333333]
    """
    network = sparse.csr_array(network, dtype=float)
    diagonal = 1 + smoothing * network.sum(axis=1)
    system = LinearOperator(
        network.shape, lambda f: diagonal * f - smoothing * (network @ f), dtype=float
    )
    jacobi = LinearOperator(network.shape, lambda f: f / diagonal, dtype=float)
    return np.asarray(cg(system, np.asarray(labels, float), rtol=1e-10, M=jacobi)[0])


def genemania(networks: Any, query: Any, ridge: float = 1) -> tuple[Any, Any]:
    """The networks' weights and the nodes' scores, from -1 to 1 (Mostafavi et al. 2008).

    `networks` is a list of symmetric matrices, dense or sparse, or a dict of them by name.
    `query` is true for its nodes. Data frames are joined by label, may lack some nodes, and take
    a list of labels as the query.

    >>> path = np.eye(4, k=1) + np.eye(4, k=-1)
    >>> genemania([path, 1 - path], [True, True, False, False])[0].tolist()
    [1.0, 0.0]
    """
    named = isinstance(networks, Mapping)
    matrices, nodes = list(networks.values() if named else networks), None
    if matrices and all(isinstance(each, pd.DataFrame) for each in matrices):
        nodes = pd.Index([node for each in matrices for node in each.index]).unique()
        matrices = [each.reindex(index=nodes, columns=nodes).to_numpy() for each in matrices]
        if unknown := [node for node in query if node not in nodes]:
            raise InputError(f"No network has {listing(unknown)}. Name the query's nodes by label.")
        query = nodes.isin(query)
    stack, query = NetworkStack.of(matrices), np.asarray(query)
    if query.dtype != bool or query.shape != (stack.nodes,) or query.all() or not query.any():
        raise InputError(
            f"The query must be true for some of the {stack.nodes} nodes, and false for the others."
        )
    weights = stack.weights(query, ridge=ridge)
    scores = propagate_labels(stack.combined(weights), 2.0 * query - 1)
    return (
        pd.Series(weights, list(networks)) if named else weights,
        scores if nodes is None else pd.Series(scores, nodes),
    )
