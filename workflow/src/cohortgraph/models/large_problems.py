"""The solver's problem where a whole decomposition would cost too much, or fill in the zeros."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.linalg.blas import dtrmm, dtrmv

from cohortgraph.arrays import Floats
from cohortgraph.models.solver import Problem, Rotation

MOST_LEADING = 200  # directions


@dataclass(frozen=True)
class Operator:
    """A matrix that is known by its products, at less cost a call than a LinearOperator."""

    times: Callable[[Floats], Floats]
    transposed_times: Callable[[Floats], Floats]

    def __matmul__(self, values: Floats) -> Floats:
        return self.times(values)

    @property
    def T(self) -> "Operator":
        return Operator(self.transposed_times, self.times)


class IterativeProblem(Problem):
    """The columns stay as they are, and conjugate gradients find each step.

    Those would crawl where a few directions hold most of the variance, as in edges. So the leading
    directions of dense columns get coordinates of their own. The basis is never written out.
    """

    is_orthonormal = False

    def rotate(self, columns: Any) -> Rotation:
        if sparse.issparse(columns):
            rows = sparse.csr_array(columns)
            matrix = Operator(rows.__matmul__, rows.T.tocsr().__matmul__)
            return self._scaled(matrix, rows.power(2).sum(axis=0), 0)
        lengths = np.einsum("ij,ij->j", columns, columns)
        return self._scaled(columns, lengths, min(columns.shape[1] // 8, MOST_LEADING))

    def _scaled(self, columns: Any, lengths: Floats, count: int) -> Rotation:
        """`lengths` are the columns' squared lengths, and `count` that of leading directions."""
        free, rank = self.free_basis, self.rank
        explained = (columns.T @ free).T

        def gram_times(values: Floats) -> Floats:
            return columns.T @ (columns @ values) - explained.T @ (explained @ values)

        leading = np.random.default_rng(0).normal(size=(len(lengths), count))
        for _ in range(2):
            leading = np.linalg.qr(gram_times(leading))[0]
        pulled = gram_times(leading)
        of_leading, turn = np.linalg.eigh(leading.T @ pulled)
        leading, pulled = leading @ turn, pulled @ turn
        rest = lengths - np.square(explained).sum(axis=0)
        rest -= (leading * (2 * pulled - leading * of_leading)).sum(axis=1)
        # Each coordinate is scaled to length one, which is all the preconditioning there is.
        squares = np.maximum(np.r_[of_leading, rest], 1e-10 * (lengths.max() or 1))
        first, others = np.split(squares[:, None] ** -0.5, [count])

        def coefficients(theta: Floats) -> Floats:
            shrunk = others * theta[count:]
            return shrunk + leading @ (first * theta[:count] - leading.T @ shrunk)

        def times(theta: Floats) -> Floats:
            shrunk = coefficients(theta[rank:])
            return columns @ shrunk + free @ (theta[:rank] - explained @ shrunk)

        def transposed_times(values: Floats) -> Floats:
            of_free = free.T @ values
            pull = columns.T @ values - explained.T @ of_free
            along = leading.T @ pull
            return np.vstack([of_free, first * along, others * (pull - leading @ along)])

        return Rotation(Operator(times, transposed_times), squares, coefficients, explained)


class IterativeGramProblem(IterativeProblem):
    """As `GramProblem`. The Cholesky factor has the same products, so it serves as the columns."""

    def rotate(self, columns: Any) -> Rotation:
        explained = self.free_basis.T @ columns
        columns.flat[:: len(columns) + 1] += 1e-9 * (columns.diagonal().mean() or 1)
        factor = linalg.cholesky(columns.T, lower=True, overwrite_a=True, check_finite=False)

        def times(values: Floats, transposed: int) -> Floats:
            if values.shape[1] == 1:
                return dtrmv(factor, values[:, 0], lower=1, trans=transposed)[:, None]
            return dtrmm(1.0, factor, values, lower=1, trans_a=transposed)

        found = self._scaled(
            Operator(lambda values: times(values, 0), lambda values: times(values, 1)),
            np.einsum("ij,ij->j", factor, factor),
            min(len(factor) // 8, MOST_LEADING),
        )

        def weights(theta: Floats) -> Floats:
            shrunk = found.loadings(theta)
            return linalg.solve_triangular(factor, shrunk, "T", lower=True, check_finite=False)

        return Rotation(found.basis, found.squares, weights, explained)
