"""Vector autoregression of lag one, by least squares and with lasso penalties."""

from dataclasses import dataclass

import numpy as np

from cohortgraph.arrays import Array, Floats
from cohortgraph.errors import require, require_choice
from cohortgraph.networks.correlation import invertible, partial_from_precision
from cohortgraph.networks.observations import (
    TOO_FEW,
    among_all,
    complete_rows,
    in_time_order,
    labelled,
    refuse_empty,
    require_pair,
    usable_part,
)

SMALLEST_PENALTY = 0.05  # as a share of the largest


@dataclass(frozen=True)
class LagPairs:
    """Consecutive complete time points, as z-scores over all of a node's values."""

    earlier: Floats
    later: Floats
    spread: Floats
    usable: Array

    @classmethod
    def of(cls, observations: Floats) -> "LagPairs":
        """A node that is constant at either end of the pairs counts as constant."""
        _, usable = usable_part(observations)
        complete = complete_rows(observations)
        starts = np.flatnonzero(complete[:-1] & complete[1:])
        require(
            len(starts) >= 3,
            f"Only {len(starts)} time points directly follow another, and a lagged network "
            f"needs at least 3. {TOO_FEW}",
        )
        for rows in (starts, starts + 1):
            usable &= np.ptp(observations[rows], axis=0) > 0
        require(
            usable.sum() > 1,
            f"Fewer than 2 nodes vary over its {len(starts)} lagged pairs. {TOO_FEW}",
        )
        values = observations[:, usable]
        spread = np.nanstd(values, axis=0, ddof=1)
        scores = (values - np.nanmean(values, axis=0)) / spread
        return cls(scores[starts], scores[starts + 1], spread, usable)

    def require_pairs(self, least: int, remedy: str) -> None:
        pairs, nodes = self.later.shape
        require(
            pairs >= least,
            f"It has {pairs} pairs of consecutive time points, and its {nodes} nodes need at "
            f"least {least}. {remedy}, or choose fewer nodes with the layer's `columns`. {TOO_FEW}",
        )

    def covariances(self) -> tuple[Floats, Floats, Floats]:
        """Earlier with earlier, earlier with later, and later with later values."""
        x, y = (values - values.mean(axis=0) for values in (self.earlier, self.later))
        return x.T @ x / len(x), x.T @ y / len(x), y.T @ y / len(x)


@dataclass(frozen=True)
class SparseVar:
    slopes: Floats  # a row a source
    precision: Floats
    temporal_penalty: float
    contemporaneous_penalty: float
    ebic: float


@in_time_order
@labelled
def var(observations: Floats, network: str = "temporal", weight: str = "standardised") -> Floats:
    """Least squares of each time point on the one before. No lag spans a row with a NaN.

    `temporal`: row i, column j is the effect of i on the next j, with autoregression on the
    diagonal. By its `weight`, edges are `raw` or `standardised` coefficients, or `partial` directed
    correlations. `contemporaneous`: partial correlations of the residuals.
    """
    require_choice("network", network, ("temporal", "contemporaneous"))
    require_choice("weight", weight, ("raw", "standardised", "partial"))
    if network == "contemporaneous":
        require_pair(observations)
    lags = LagPairs.of(observations)
    nodes, remedy = len(lags.spread), "Use `graphical_var`, which has a penalty"
    needs_precision = network == "contemporaneous" or weight == "partial"
    lags.require_pairs(2 * nodes + 1 if needs_precision else nodes + 2, remedy)
    dependent = f"Some of its nodes are linear combinations of others. {remedy}. {TOO_FEW}"
    xx, xy, yy = lags.covariances()
    require(invertible(xx), dependent)
    slopes = np.linalg.solve(xx, xy)
    if not needs_precision:
        units = lags.spread / lags.spread[:, None] if weight == "raw" else 1
        return among_all(slopes * units, lags.usable)
    residual = yy - xy.T @ slopes
    require(invertible(residual), dependent)
    return among_all(_correlations(slopes, np.linalg.inv(residual), network), lags.usable)


@in_time_order
@labelled
def graphical_var(
    observations: Floats,
    network: str = "temporal",
    gamma: float = 0.5,
    penalties: int = 50,
    temporal_penalty: float | None = None,
    contemporaneous_penalty: float | None = None,
    allow_empty: bool = False,
) -> Floats:
    """A VAR with lasso penalties; those not given are chosen by EBIC (Epskamp et al. 2018).

    `temporal`: partial directed correlations from row to column, with autoregression on the
    diagonal. `contemporaneous`: partial correlations. No lag spans a row with a NaN.
    """
    require_choice("network", network, ("temporal", "contemporaneous"))
    if network == "contemporaneous":
        require_pair(observations)
    lags = LagPairs.of(observations)
    fit = sparse_var(lags, gamma, penalties, temporal_penalty, contemporaneous_penalty)
    edges = _correlations(fit.slopes, fit.precision, network)
    refuse_empty(edges, allow_empty, f"Lower `gamma`, set a small `{network}_penalty`")
    return among_all(edges, lags.usable)


def sparse_var(
    lags: LagPairs,
    gamma: float = 0.5,
    penalties: int = 50,
    temporal_penalty: float | None = None,
    contemporaneous_penalty: float | None = None,
) -> SparseVar:
    """The fit behind `graphical_var`, with the grid and the EBIC of R's graphicalVAR."""
    from cohortgraph.networks.lasso_kernels import search_var  # least squares needs no numba

    given = (temporal_penalty, contemporaneous_penalty)
    require(
        gamma >= 0 and penalties >= 2 and all(each is None or each > 0 for each in given),
        "Give penalties above 0, a `gamma` of 0 or more and 2 or more `penalties`.",
    )
    pairs, nodes = lags.later.shape
    if temporal_penalty is None:  # or the grid reaches fits that leave no residual
        lags.require_pairs(nodes + 2, "Set a `temporal_penalty`")
    temporal, contemporaneous = (
        np.array([float(penalty)])
        if penalty
        else largest * np.geomspace(1, SMALLEST_PENALTY, penalties)
        for penalty, largest in zip(given, _largest_penalties(lags), strict=True)
    )
    xx, xy, yy = lags.covariances()
    unexplained = yy - xy.T @ np.linalg.pinv(xx, hermitian=True) @ xy
    floor = np.linalg.slogdet(unexplained)[1] if invertible(unexplained) else -np.inf
    edge_cost = np.log(pairs) + 4 * gamma * np.log(2 * nodes)
    slopes, precision, chosen, converged = search_var(
        xx, xy, yy, temporal, contemporaneous, pairs, edge_cost, pairs * (nodes + floor)
    )
    require(
        converged,
        f"Graphical VAR did not converge on {pairs} lagged pairs of {nodes} nodes. Set a larger "
        f"`temporal_penalty` or `contemporaneous_penalty`. {TOO_FEW}",
    )
    return SparseVar(slopes, precision, *chosen)


def _largest_penalties(lags: LagPairs) -> tuple[float, float]:
    products = lags.later.T @ lags.later
    design = np.column_stack([np.ones(len(lags.earlier)), lags.earlier])
    pull = design.T @ lags.later @ np.linalg.pinv(products, 1e-10, hermitian=True)
    cosines = products / np.sqrt(np.outer(np.diag(products), np.diag(products)))
    return np.abs(pull).max(), np.abs(np.triu(cosines, 1)).max()


def _correlations(slopes: Floats, precision: Floats, network: str) -> Floats:
    if network == "contemporaneous":
        return partial_from_precision(precision)
    noise = np.outer(np.diag(precision), np.diag(np.linalg.inv(precision)))
    return slopes / np.sqrt(noise + slopes**2)
