"""One solver for regression with free and ridge-penalised columns, for every family.

It minimises loss + penalty |b|² / 2, where b are the penalised coefficients. Both sets of
columns are turned into one orthonormal basis, in which the penalty is diagonal. The work then
depends on the smaller side of the data, and a whole path of penalties shares one decomposition.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from cohortgraph.arrays import Floats
from cohortgraph.models.columns import standardised
from cohortgraph.models.families import Curvature, Family
from cohortgraph.models.hessians import curved, mapped_inverse, with_diagonal
from cohortgraph.models.krylov import ritz_pairs

RANK_TOLERANCE = 1e-9
STABILISER = 1e-10  # keeps free coefficients finite when the classes separate
MOST_STEPS = 60
MOST_DECOMPOSED = 150  # rows of a Gram matrix, for least squares
ROWS_AT_ONCE = 1000
# Conjugate gradients beat a dense Hessian of more unknowns, unless they or the cells are few.
MOST_DIRECT, FEW_UNKNOWNS, FEW_CELLS = 120, 12, 40_000


@dataclass(frozen=True)
class Rotation:
    """The penalised columns as the solver sees them."""

    basis: Any  # individuals by coordinates, the free ones first; it need only multiply
    squares: Floats  # a penalised coordinate's penalty is divided by its square
    loadings: Callable[[Floats], Floats]  # from penalised coordinates to coefficients
    explained: Floats  # the part of each column that the basis leaves to the free coordinates


class Problem:
    """Coefficients come in the order: intercept, `free`, `penalised`."""

    is_orthonormal = True

    def __init__(
        self, family: Family, free: Floats, penalised: Any = None, least_penalty: float = 0
    ) -> None:
        """With `least_penalty`, only the coefficients at that penalty or above are sure to hold."""
        self.family, self.least_penalty = family, least_penalty
        standard, self.centre, self.scale = standardised(free)
        left, values, right = _thin_svd(np.column_stack([np.ones(len(free)), standard]))
        self.free_basis, self.from_free_basis = left, right.T / values
        self.identified = np.square(right).sum(axis=0) > 1 - 1e-6
        self.rank = left.shape[1]
        self._has_diagonal_hessian = family.quadratic and self.is_orthonormal
        self.rotation = (
            Rotation(left, np.empty(0), np.asarray, np.empty((self.rank, 0)))
            if penalised is None
            else self.rotate(penalised)
        )
        self.basis, self.squares = self.rotation.basis, self.rotation.squares

    def rotate(self, columns: Any) -> Rotation:
        """Onto the singular vectors of what the free columns leave unexplained.

        They come from the smaller Gram matrix, which is several times faster than an SVD. The
        directions that it blurs are those that any penalty removes.
        """
        free, explained = self.free_basis, self.free_basis.T @ columns
        if columns.shape[1] > len(columns):
            dual = self._rotate_gram(columns @ columns.T)
            return replace(
                dual, loadings=lambda theta: columns.T @ dual.loadings(theta), explained=explained
            )
        rest = free @ explained
        np.subtract(columns, rest, out=rest)
        squares, vectors = self._spectrum(
            rest.T @ rest, np.vdot(columns, columns), self.family.y[:, 0] @ rest, explained.T[:, :0]
        )
        vectors /= np.sqrt(squares)
        return Rotation(np.hstack([free, rest @ vectors]), squares, vectors.dot, explained)

    def _rotate_gram(self, gram: Floats) -> Rotation:
        """It overwrites `gram`, the products of the individuals' rows."""
        free, y, size = self.free_basis, self.family.y[:, 0], gram.trace()
        explained = free.T @ gram
        half = explained - (explained @ free) @ free.T / 2
        left, right = np.hstack([free, half.T]), np.vstack([half, free.T])
        for start in range(0, len(gram), ROWS_AT_ONCE):  # so that no second matrix is held
            gram[start : start + ROWS_AT_ONCE] -= left[start : start + ROWS_AT_ONCE] @ right
        squares, vectors = self._spectrum(gram, size, y - free @ (y @ free), free)
        vectors -= free @ (free.T @ vectors)
        return Rotation(np.hstack([free, vectors]), squares, (vectors / squares).dot, explained)

    def _spectrum(
        self, gram: Floats, size: float, aim: Floats, without: Floats
    ) -> tuple[Floats, Floats]:
        """Of a large matrix, least squares needs only the directions that lead to its `aim`."""
        if self.family.quadratic and self.least_penalty and len(gram) > MOST_DECOMPOSED:
            squares, vectors = ritz_pairs(gram, aim, self.least_penalty, without)
        else:
            squares, vectors = np.linalg.eigh(gram)
        kept = squares > 1e-12 * size
        return squares[kept], vectors[:, kept]

    def path(self, penalties: Sequence[float] | Floats) -> Floats:
        """Each penalty's coefficients, side by side. Put the strongest first."""
        if self._has_diagonal_hessian:
            priors = np.column_stack([self.prior(penalty) for penalty in penalties])
            return self.coefficients(self.basis.T @ self.family.y / (1 + priors))
        thetas: list[Floats] = []
        for penalty in penalties:
            thetas.append(self.solve(penalty, thetas[-1] if thetas else None).theta)
        return self.coefficients(np.hstack(thetas))

    def solve(self, penalty: float = 1, start: Floats | None = None) -> "Solution":
        prior = self.prior(penalty)
        start = np.zeros((len(prior), self.family.width)) if start is None else start
        return Solution(self, self.centred(self._newton(start, prior[:, None])), penalty)

    def centred(self, theta: Floats) -> Floats:
        """A Cox model's intercept means nothing and drifts with rounding, so it is set to zero."""
        if self.family.kind != "survival":
            return theta
        constant, free = self.free_basis.sum(axis=0)[:, None], theta[: self.rank]
        mean = constant.T @ free / len(self.free_basis)
        return np.vstack([free - constant * mean, theta[self.rank :]])

    def coefficients(self, theta: Floats) -> Floats:
        """From coordinates in the basis to coefficients of the given columns."""
        shrunk = self.rotation.loadings(theta[self.rank :])
        free = self.free_coefficients(theta[: self.rank] - self.rotation.explained @ shrunk)
        return np.vstack([free, shrunk])

    def free_coefficients(self, theta: Floats) -> Floats:
        free = self.from_free_basis @ theta
        slopes = free[1:] / self.scale[:, None]
        return np.vstack([free[0] - self.centre @ slopes, slopes])

    def hessian(self, curvature: Curvature, prior: Floats) -> Floats:
        return with_diagonal(self.basis.T @ curved(curvature, self.basis, self.family.width), prior)

    def log_determinant(self, eta: Floats, prior: Floats) -> float:
        """Of the Hessian."""
        if self._has_diagonal_hessian:
            return float(np.log1p(prior).sum())
        return float(np.linalg.slogdet(self.hessian(self.family.derivatives(eta)[2], prior))[1])

    def covariance(self, eta: Floats, penalty: float) -> Floats:
        """Of the coefficients, each with its classes side by side, for a dispersion of one."""
        prior, width = self.prior(penalty, stabiliser=0), self.family.width
        hessian = self.hessian(self.family.derivatives(eta)[2], prior)
        # What the free columns can mimic is as uncertain as the prior says, and so are they then:
        # a treatment that was given by site is no better known than the sites' own effects.
        seen = self.rotation.loadings(np.diag(np.sqrt(self.squares)))
        rest = np.eye(len(seen)) - seen @ seen.T
        unseen = np.vstack([self.free_coefficients(-self.rotation.explained @ rest), rest])
        of_prior = np.kron(unseen @ unseen.T, np.eye(width)) / penalty
        return mapped_inverse(hessian, self.coefficients(np.eye(len(prior)))) + of_prior

    def prior(self, penalty: float, stabiliser: float = STABILISER) -> Floats:
        """Each coordinate's penalty."""
        return np.concatenate([np.full(self.rank, stabiliser), penalty / self.squares])

    def objective(self, theta: Floats, eta: Floats, prior: Floats) -> float:
        return self.family.loss(eta) + float((prior * theta**2).sum() / 2)

    def _newton(self, theta: Floats, prior: Floats) -> Floats:
        if self._has_diagonal_hessian:
            return self.basis.T @ self.family.y / (1 + prior)
        eta = self.basis @ theta
        value = self.objective(theta, eta, prior)
        least_gain = 1e-9 * (self.family.y.var() if self.family.quadratic else 1)  # in any unit
        for _ in range(MOST_STEPS):
            slope, diagonal, curvature = self.family.derivatives(eta)
            gradient = self.basis.T @ slope + prior * theta
            step = self.direction(gradient, diagonal, curvature, prior)
            if np.vdot(gradient, step) <= least_gain:
                return theta - step
            change = self.basis @ step
            for _ in range(40):
                if (lower := self.objective(theta - step, eta - change, prior)) < value:
                    break
                step, change = step / 2, change / 2
            else:
                break  # only rounding is left to gain
            theta, eta, value = theta - step, eta - change, lower
        return theta

    def direction(
        self, gradient: Floats, diagonal: Floats, curvature: Curvature, prior: Floats
    ) -> Floats:
        """Newton's step."""
        most = min(max(FEW_CELLS // diagonal.size, FEW_UNKNOWNS), MOST_DIRECT)
        if gradient.size <= most and self.is_orthonormal:
            step = np.linalg.solve(self.hessian(curvature, prior), gradient.ravel())
            return step.reshape(gradient.shape)

        def times_hessian(flat: Floats) -> Floats:
            direction = flat.reshape(gradient.shape)
            product = curvature((self.basis @ direction)[..., None])[..., 0]
            return (self.basis.T @ product + prior * direction).ravel()

        shape, roughly = (gradient.size, gradient.size), (diagonal.mean(axis=0) + prior).ravel()
        step, _ = cg(
            LinearOperator(shape, times_hessian, dtype=float),
            gradient.ravel(),
            rtol=1e-2,
            maxiter=200,
            M=LinearOperator(shape, lambda flat: flat / roughly, dtype=float),
        )
        return step.reshape(gradient.shape)


class GramProblem(Problem):
    """`penalised` holds the products of the individuals' rows, and is overwritten.

    Its coefficients are weights of individuals: those of features are the rows' weighted sum.
    """

    def rotate(self, columns: Any) -> Rotation:
        return self._rotate_gram(columns)


@dataclass(frozen=True)
class Solution:
    problem: Problem
    theta: Floats
    penalty: float

    @cached_property
    def eta(self) -> Floats:
        return self.problem.basis @ self.theta

    @property
    def coefficients(self) -> Floats:
        return self.problem.coefficients(self.theta)

    @property
    def residual_freedom(self) -> int:
        return len(self.problem.free_basis) - self.problem.rank

    @property
    def dispersion(self) -> float:
        """The residual variance of a continuous outcome; one for the others."""
        is_estimated = self.problem.family.quadratic
        return self.penalised_deviance / self.residual_freedom if is_estimated else 1

    def covariance(self) -> Floats:
        """Coefficients by columns of eta, twice over. Bayesian where there is a penalty."""
        flat, width = self.problem.covariance(self.eta, self.penalty), self.theta.shape[1]
        return self.dispersion * flat.reshape(len(flat) // width, width, -1, width)

    @property
    def penalised_deviance(self) -> float:
        prior = self.problem.prior(self.penalty, stabiliser=0)
        return 2 * self.problem.objective(self.theta, self.eta, prior[:, None])


def _thin_svd(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """The Gram matrix gives it much sooner, and exactly enough unless columns nearly repeat."""
    squares, vectors = np.linalg.eigh(matrix.T @ matrix)
    if squares[0] > 1e-4 * squares[-1]:
        return matrix @ (vectors / np.sqrt(squares)), np.sqrt(squares), vectors.T
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    kept = values > RANK_TOLERANCE * values[0]
    return left[:, kept], values[kept], right[kept]
