"""Sparsifiers that learn from a group which node pairs may be edges."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from cohortgraph.arrays import Array, Floats
from cohortgraph.errors import InputError
from cohortgraph.graph.edges import EdgeList, count_at_density, pair_count
from cohortgraph.graph.sparsifiers.thresholds import (
    Nested,
    Sparsifier,
    Unsparsified,
    nested_by,
    sparsified,
)


class GroupSparsifier(Sparsifier):
    """Keeps the node pairs whose total over the group reaches each threshold's cutoff.

    Only the number of cutoffs that a pair misses is remembered.
    """

    def learn(self, group: Iterable[tuple[EdgeList, int]]) -> None:
        """From each individual's edges, and the number of rows of their matrix."""
        from cohortgraph.graph.sparsifiers.edge_order import add_edges

        totals, individuals, directed = np.zeros((0, 0)), 0, False
        for edges, size in group:
            totals = totals if individuals else np.zeros((size, size))
            every = np.array([len(edges.weights)])
            add_edges(totals, edges.rows, edges.ends, self.votes(edges), every, directed=True)
            individuals, directed = individuals + 1, edges.directed
        cutoffs = self.cutoffs(np.abs(totals, out=totals), individuals, directed)
        self.missed_ = np.zeros(totals.shape, np.uint16)
        for cutoff in cutoffs:
            self.missed_ += totals < cutoff
        self.allowed_ = np.searchsorted(np.sort(-cutoffs), -cutoffs)
        if not (self.missed_ <= self.allowed_.max()).any():
            raise InputError(f"{self.name} keeps no edge at any threshold. Loosen it.")

    def votes(self, edges: EdgeList) -> Floats:
        raise NotImplementedError

    def cutoffs(self, totals: Floats, individuals: int, directed: bool) -> Floats:
        raise NotImplementedError

    def cut(self, edges: EdgeList, whole: Unsparsified) -> Nested:
        missed: Array | None = getattr(self, "missed_", None)
        if missed is None or missed.shape != whole.weights.shape:
            raise InputError(f"{self.name} must first learn from networks with these nodes.")
        return nested_by(edges, missed[edges.cells], self.allowed_.astype(float))


class GroupMask(GroupSparsifier):
    """Keep the edges that at least a share of the group has, after the steps before this one."""

    name = "group_mask"

    def votes(self, edges: EdgeList) -> Floats:
        return np.ones(len(edges.weights))

    def cutoffs(self, totals: Floats, individuals: int, directed: bool) -> Floats:
        return np.ceil(self.grid * individuals - 1e-9)


class GroupDensity(GroupSparsifier):
    """Keep the share of node pairs with the group's strongest mean weight, and any that tie."""

    name = "group_density"

    def votes(self, edges: EdgeList) -> Floats:
        return edges.weights

    def cutoffs(self, totals: Floats, individuals: int, directed: bool) -> Floats:
        descending = np.concatenate([[np.inf], np.sort(totals[totals > 0])[::-1]])
        wanted = count_at_density(self.grid, pair_count(len(totals), directed))
        return descending.take(wanted, mode="clip")


def learn_steps(
    steps: Sequence[Sparsifier],
    group: Callable[[], Iterable[Unsparsified]],
    directed: bool,
    negative: str,
) -> None:
    """Let each step that learns see the group's networks as the steps before it leave them."""

    def left_by(before: Sequence[Sparsifier], whole: Unsparsified) -> EdgeList:
        from cohortgraph.graph.sparsifiers.edge_order import rank_edges

        if before:
            return next(sparsified(whole, before, directed, negative)).at(0)
        return rank_edges(whole.weights, directed, negative, ranked=False)

    for place, step in enumerate(steps):
        if isinstance(step, GroupSparsifier):
            before = steps[:place]
            if any(earlier.carries_grid for earlier in before):
                raise InputError(f"Put {step.name} before the step that carries the grid.")
            step.learn((left_by(before, each), len(each.weights)) for each in group())
