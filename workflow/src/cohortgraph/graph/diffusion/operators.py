"""Spread seeds over a sparse network, for many samples at once (Di Nanni et al. 2020)."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import sparse, special

from cohortgraph.arrays import Array, Floats, aligned_zeros
from cohortgraph.errors import InputError, suggestion
from cohortgraph.graph.diffusion import kernels
from cohortgraph.graph.diffusion.transitions import (
    arcs_in,
    is_undirected,
    node_labels,
    reciprocal,
    scaled,
    seed_columns,
    shaped_like,
    transition_matrix,
)
from cohortgraph.limits import require_memory

LEAST_RESTART = 1e-4
ROUNDING = 1e-14
MOST_TERMS = 100_000


@dataclass(frozen=True)
class _Function:
    """A function of a sparse matrix, applied to columns a block at a time."""

    matrix: sparse.csr_array

    def sweep(self, blocks: Floats) -> None:
        """From the first block into the second. The third is spare."""
        raise NotImplementedError

    def swept(self) -> tuple[sparse.csr_array, Floats]:
        """The matrix that the sweeps use, and a factor for each node's seed."""
        return self.matrix, np.ones(self.matrix.shape[0])

    @cached_property
    def _layout(self) -> tuple[Array, Floats, tuple[Array, Array, Floats]]:
        matrix, scale = self.swept()
        # Rows of equal length in a run keep the processor's guesses right, and hubs in its cache.
        order = np.argsort(np.diff(matrix.indptr), kind="stable")
        places = np.empty(len(order), np.uint32)
        places[order] = np.arange(len(order))
        rows = matrix[order]
        return order, scale[order], (rows.indptr.astype(np.int64), places[rows.indices], rows.data)

    def __call__(self, columns: Any) -> Floats:
        count, samples = columns.shape
        require_memory(
            8 * count * samples,
            f"Diffusing {samples:,} samples over {count:,} nodes",
            "Diffuse fewer samples at a time.",
        )
        order, scale, _ = self._layout
        blocks = aligned_zeros(3, count, kernels.LANES if samples > 1 else 1)
        result = np.empty(columns.shape)
        for first in range(0, samples, kernels.LANES):
            some = columns[:, first : first + kernels.LANES]
            some = some.toarray("C") if sparse.issparse(some) else some
            signed = kernels.load(blocks[0], np.array(some, float, order="C"), order, scale)
            self.sweep(blocks)
            kernels.unload(blocks[1], result, first, order, signed)
        return result


@dataclass(frozen=True)
class _Restarts(_Function):
    """restart * (I - (1 - restart) * matrix)^-1, for a matrix of norm 1 at most."""

    undirected: bool
    restart: float
    tolerance: float

    def swept(self) -> tuple[sparse.csr_array, Floats]:
        loops = self.matrix.diagonal()
        others = self.matrix - sparse.diags_array(loops) if loops.any() else self.matrix
        kept = 1 / (1 - (1 - self.restart) * loops)
        return scaled(others, rows=(1 - self.restart) * kept), self.restart * kept

    def sweep(self, blocks: Floats) -> None:
        spread = 1 - self.restart
        # Young's factor, a little raised for graphs with triangles. It may diverge on arcs.
        factor = min(2.06 / (1 + np.sqrt(1 - spread**2)), 1.7) if self.undirected else 1.0
        # The residual is at most this multiple of the last move, the error 1 / restart times that.
        enough = self.tolerance * self.restart / max(spread + 1 - 1 / factor, ROUNDING)
        kernels.relax(*self._layout[2], blocks[0], blocks[1], factor, max(enough, ROUNDING))


@dataclass(frozen=True)
class _Series(_Function):
    coefficients: Floats
    chebyshev: bool = False

    def sweep(self, blocks: Floats) -> None:
        kernels.sum_series(*self._layout[2], *blocks, self.coefficients, self.chebyshev)


class Diffusion:
    """An operator prepared on one network, to be called with seeds as often as needed.

    `adjacency[i, j]` is the weight of the arc from i to j: sparse, dense, or a labelled frame.
    With P the walk's transition matrix, S its symmetric form and L the Laplacian, `operator` is

    - `random_walk`: P ** steps, and `symmetric_walk`: S ** steps;
    - `walk_with_restart`: restart * (I - (1 - restart) * S) ** -1;
    - `insulated_heat`: the same with P, which is personalised PageRank;
    - `diffusion_kernel`: exp(-time * L).

    Heat at a node with no arc out follows `dead_ends`: it may `stay`, or the walks may `lose` it,
    or insulated heat may `restart` it at the seeds. `tolerance` bounds each sample's error,
    relative to its total heat.
    """

    def __init__(
        self,
        adjacency: Any,
        operator: str = "insulated_heat",
        *,
        restart: float = 0.3,
        steps: int = 3,
        time: float = 0.1,
        dead_ends: str = "stay",
        tolerance: float = 1e-10,
    ) -> None:
        if operator not in OPERATORS:
            raise InputError(
                f"There is no operator {operator!r}. {suggestion(operator, OPERATORS)}"
            )
        for holds, complaint in (
            (LEAST_RESTART <= restart <= 1, f"restart is {restart}. Give {LEAST_RESTART} to 1."),
            (steps in range(MOST_TERMS), f"steps is {steps}. Give a small whole number."),
            (0 <= time < np.inf, f"time is {time}. Give 0 or more."),
            (0 < tolerance < 1, f"tolerance is {tolerance}. Give a value between 0 and 1."),
            (
                dead_ends != "restart" or operator == "insulated_heat",
                f"Only insulated_heat can restart at dead ends. With {operator}, use 'stay'.",
            ),
            (
                dead_ends == "stay" or operator != "diffusion_kernel",
                f"The diffusion kernel keeps all heat, so dead_ends is 'stay', not {dead_ends!r}.",
            ),
        ):
            if not holds:
                raise InputError(complaint)
        self.restart, self.steps, self.time = float(restart), int(steps), time
        self.dead_ends, self.tolerance = dead_ends, tolerance
        self.nodes, arcs = node_labels(adjacency), arcs_in(adjacency)
        self.count = arcs.shape[0]
        self._forwards = OPERATORS[operator](self, arcs)

    def __call__(self, seeds: Any) -> Any:
        """Diffuse one vector, or nodes by samples, dense or sparse. Frames keep their labels.

        Negative seeds spread like positive ones and offset them. No seed gives no heat.
        """
        columns = seed_columns(seeds, self.count, self.nodes)
        spread = self._returning if self.dead_ends == "restart" else self._forwards
        return shaped_like(seeds, spread(columns), self.nodes)

    def transposed(self, values: Any) -> Any:
        """Apply the operator's transpose: what a seed at each node adds to `values @ heat`."""
        if self.dead_ends == "restart":
            raise InputError("Restarting at dead ends is not linear, so it has no transpose.")
        columns = seed_columns(values, self.count, self.nodes)
        return shaped_like(values, self._backwards(columns), self.nodes)

    @cached_property
    def _backwards(self) -> _Function:
        return replace(self._forwards, matrix=self._forwards.matrix.T.tocsr())

    def _returning(self, columns: Any) -> Floats:
        """Lost heat starts again from the seeds of its own sign, which only rescales theirs."""

        def whole(part: Any) -> Floats:
            heat = self._forwards(part)
            heat *= part.sum(axis=0) * reciprocal(heat.sum(axis=0))
            return heat

        if not (negative := columns < 0).sum():
            return whole(columns)
        return whole(columns * (columns > 0)) + whole(columns * negative)

    def _walk(self, arcs: sparse.csr_array, symmetric: bool) -> _Function:
        last = np.r_[np.zeros(self.steps), 1]
        return _Series(transition_matrix(arcs, symmetric, self.dead_ends), last)

    def _restarts(self, arcs: sparse.csr_array, symmetric: bool) -> _Function:
        step = transition_matrix(arcs, symmetric, self.dead_ends)
        return _Restarts(step, is_undirected(arcs), self.restart, self.tolerance)

    def _kernel(self, arcs: sparse.csr_array) -> _Function:
        """exp(-time * L) = exp(reach * (B - I)) for a lazy walk B, as a series in B."""
        sent = arcs.sum(axis=1)
        most = sent.max() or 1.0
        lazy = (arcs.T / most + sparse.diags_array(1 - sent / most)).tocsr()
        reach, undirected = self.time * most, is_undirected(arcs)
        if (terms := 10 * np.sqrt(reach) + 30 + reach * (not undirected)) > MOST_TERMS:
            raise InputError(
                f"With time {self.time:g} and a node whose edges weigh {most:,.0f} in all, the "
                f"diffusion kernel needs {terms:,.0f} sweeps. Shorten the time or scale the "
                "weights to at most 1."
            )
        degrees = np.arange(int(terms))
        if undirected:  # real eigenvalues allow Chebyshev's series, which is far shorter
            shares = special.ive(degrees, reach) * np.where(degrees > 0, 2, 1)
        else:
            shares = np.exp(special.xlogy(degrees, reach) - reach - special.gammaln(degrees + 1))
        needed = np.cumsum(shares[::-1])[::-1] > self.tolerance / np.sqrt(self.count)
        return _Series(lazy, shares[needed], chebyshev=undirected)


OPERATORS: dict[str, Callable[[Diffusion, sparse.csr_array], _Function]] = {
    "random_walk": partial(Diffusion._walk, symmetric=False),
    "symmetric_walk": partial(Diffusion._walk, symmetric=True),
    "walk_with_restart": partial(Diffusion._restarts, symmetric=True),
    "insulated_heat": partial(Diffusion._restarts, symmetric=False),
    "diffusion_kernel": Diffusion._kernel,
}


def diffuse(adjacency: Any, seeds: Any, operator: str = "insulated_heat", **settings: Any) -> Any:
    """Spread seeds, nodes by samples, over a network. `Diffusion` explains the settings.

    >>> diffuse([[0, 1], [1, 0]], [3, 0], restart=0.5).round(8).tolist()
    [2.0, 1.0]
    """
    return Diffusion(adjacency, operator, **settings)(seeds)
