"""Fit a Gaussian graphical model whose mean and precision are linear in covariates.

Node s, given the others, has precision d_s and mean (x'k_s + sum_r x'w_sr m_r) / d_s, for a row x
of the design. The loss is the sum over nodes of the mean negative log density, plus an L1 penalty
on the w. It is convex in k, w and d together, so coordinate descent finds its minimum.
"""

from collections.abc import Sequence
from copy import copy
from typing import Self

import numba
import numpy as np
from scipy import sparse

from cohortgraph.arrays import Floats, Integers
from cohortgraph.validation.splits import Split

MOST_SWEEPS = 20_000
TOLERANCE = 1e-6
ROUGH_TOLERANCE = 1e-4  # for fits that only rank penalties, or start the next fit
SHARES = np.geomspace(0.9, 0.009, 21)  # of the least penalty that leaves no edge
CUTS = np.array([0, 0.5, 1, 1.5, 2, 3, 4])  # in units of 1 / sqrt(individuals)
PATIENCE = 2  # worse penalties in a row that end the search


class PseudoLikelihood:
    """Holds a fit, from which the next penalty starts. Tables are individuals by columns."""

    def __init__(self, values: Floats, design: Floats, ends: Integers) -> None:
        self.values, self.design = np.ascontiguousarray(values.T), np.ascontiguousarray(design.T)
        self.ends = np.ascontiguousarray(ends)
        self.squares = self.values**2 @ design**2
        self.inverse = np.linalg.pinv(design).T
        self.weights = np.zeros((ends.shape[1], design.shape[1]))
        self.of_values = self.values @ self.inverse
        self.free = self.values - self.of_values @ self.design  # what the covariates leave
        # The floor is for a node that the covariates explain fully, as can happen in a small fold.
        self.variances = np.maximum((self.free**2).mean(axis=1), 1e-6)
        self.precisions = np.ones(len(self.values))
        self._fit_nodes(np.zeros_like(self.values))

    def emptying_penalty(self) -> float:
        """Before any fit: the least penalty at which no edge enters."""
        return self._sweep(np.arange(len(self.weights)), np.inf)[1]

    def fit(self, penalty: float, tolerance: float = TOLERANCE) -> bool:
        """Whether it converged. Between sweeps of all edges, it settles those that are in."""
        settled, generator = True, np.random.default_rng(0)
        for _ in range(MOST_SWEEPS):
            # Where many nodes are alike, a fixed order takes up to twice as many sweeps.
            edges = generator.permutation(np.flatnonzero(self.weights.any(axis=1) | settled))
            change = self._sweep(edges, penalty)[0]
            pull = (self.free - self.residuals) * self.precisions[:, None]
            change = max(change, self._fit_nodes(pull, self.of_pull))
            if settled and change < tolerance:
                return True
            settled = change < tolerance
        return False

    def slopes(self) -> Floats:
        """The weights on the scale of partial correlations."""
        return self.weights / np.sqrt(self.precisions[self.ends].prod(axis=0))[:, None]

    def cut(self, size: float) -> Self:
        """A copy without the slopes below `size`, and with its nodes fitted to what is left."""
        other = copy(self)
        other.weights = np.where(np.abs(self.slopes()) < size, 0, self.weights)
        other._fit_nodes(other._pull_on(self.values, self.design))
        return other

    def losses(self, values: Floats, design: Floats) -> Floats:
        """The negative log density of each of some other individuals, up to a constant."""
        centres = self.means @ design.T + self._pull_on(values.T, design.T)
        squares = (self.precisions[:, None] * values.T - centres) ** 2 / self.precisions[:, None]
        return (squares.sum(axis=0) - np.log(self.precisions).sum()) / 2

    def _pull_on(self, values: Floats, design: Floats) -> Floats:
        """Both tables have a column an individual."""
        pull = np.zeros(values.shape)
        for weights, term in zip(self.weights.T, design, strict=True):
            present = np.flatnonzero(weights)
            links = sparse.coo_array((weights[present], self.ends[:, present]), (len(values),) * 2)
            pull += term * (links @ values + links.T @ values)
        return pull

    def _sweep(self, edges: Integers, penalty: float) -> tuple[float, float]:
        data = self.values, self.design, self.squares, self.ends, self.precisions
        return _descend(*data, edges, penalty, self.weights, self.residuals)

    def _fit_nodes(self, pull: Floats, taken_out: Floats | float = 0.0) -> float:
        """The best means and precisions for the current edges. Returns their relative change.

        `pull` is that of its neighbours on each node, times d, and is used up. `taken_out` are the
        coefficients of any part of it that the covariates have already explained.
        """
        explained = pull @ self.inverse
        pull -= explained @ self.design
        roots = np.sqrt(1 + 4 * self.variances * np.vecdot(pull, pull) / pull.shape[1])
        before, self.precisions = self.precisions, (1 + roots) / (2 * self.variances)
        self.of_pull: Floats = explained + taken_out
        self.means = self.precisions[:, None] * self.of_values - self.of_pull
        pull *= -1 / self.precisions[:, None]
        self.residuals = np.add(self.free, pull, out=pull)
        return float(np.abs(self.precisions / before - 1).max())


def validated_choice(
    values: Floats, design: Floats, ends: Integers, splits: Sequence[Split]
) -> tuple[Floats, float]:
    """A falling path of penalties up to the chosen one, and the size below which slopes are cut.

    The choice has the fewest slopes among those whose held-out loss is within one standard error
    of the least. The path is empty if the model with no edge is within two: the best of many
    choices often beats it by one on noise.
    """
    path = PseudoLikelihood(values, design, ends).emptying_penalty() * SHARES
    fits = [PseudoLikelihood(values[split.train], design[split.train], ends) for split in splits]
    choices, counts, losses = [], [], []

    def attempt(steps: int, size: float) -> float:
        cut = [fit.cut(size) for fit in fits]
        pairs = zip(cut, splits, strict=True)
        losses.append(np.concatenate([f.losses(values[s.test], design[s.test]) for f, s in pairs]))
        counts.append(sum(np.count_nonzero(fit.weights) for fit in cut))
        choices.append((path[:steps], size))
        return losses[-1].mean()

    attempt(0, 0.0)
    least: list[float] = []
    for steps, penalty in enumerate(path, 1):
        if not all(fit.fit(penalty, ROUGH_TOLERANCE) for fit in fits):
            break
        least.append(min(attempt(steps, size) for size in CUTS / np.sqrt(len(values))))
        if len(least) - np.argmin(least) > PATIENCE:
            break
    excess = np.array(losses) - min(losses, key=np.mean)
    errors = excess.std(axis=1, ddof=1) / np.sqrt(excess.shape[1])
    errors[0] *= 2
    close = excess.mean(axis=1) <= errors
    return choices[min(np.flatnonzero(close), key=lambda at: (counts[at], excess[at].mean()))]


@numba.njit(cache=True, fastmath={"reassoc", "contract"})
def _descend(
    values: Floats,
    design: Floats,
    squares: Floats,
    ends: Integers,
    precisions: Floats,
    edges: Integers,
    penalty: float,
    weights: Floats,
    residuals: Floats,
) -> tuple[float, float]:
    """Update each weight of some edges once. Returns the largest change, and the largest slope."""
    count = values.shape[1]
    largest, steepest = 0.0, 0.0
    for edge in edges:
        s, r = ends[0, edge], ends[1, edge]
        of_s, of_r, left_s, left_r = values[s], values[r], residuals[s], residuals[r]
        variance_s, variance_r = 1 / precisions[s], 1 / precisions[r]
        for column in range(len(design)):
            x, old = design[column], weights[edge, column]
            slope = 0.0
            for i in range(count):
                slope += x[i] * (left_s[i] * of_r[i] + left_r[i] * of_s[i])
            steepest = max(steepest, abs(slope) / count)
            if old == 0 and abs(slope) <= penalty * count:
                continue
            curvature = 1e-12 + squares[r, column] * variance_s + squares[s, column] * variance_r
            target = old * curvature + slope
            new = np.sign(target) * max(abs(target) - penalty * count, 0) / curvature
            weights[edge, column], step = new, new - old
            for i in range(count):
                left_s[i] -= step * variance_s * x[i] * of_r[i]
            for i in range(count):
                left_r[i] -= step * variance_r * x[i] * of_s[i]
            largest = max(largest, abs(step) * np.sqrt(variance_s * variance_r))
    return largest, steepest
