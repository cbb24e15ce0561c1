"""Correlation networks from observations by variables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from cohortgraph.arrays import Array, Floats
from cohortgraph.errors import InputError, listing, require, require_choice
from cohortgraph.networks.base import Network
from cohortgraph.networks.observations import (
    TOO_FEW,
    estimator,
    labelled_like,
    numbers_of,
    refuse_empty,
)
from cohortgraph.networks.psychometric.items import (
    FEWEST_CASES,
    LEAVE_OUT,
    ItemEstimator,
    dropped_rows,
    lower_medians,
    names_of,
    refuse_correlation_matrix,
    require_varying,
    same_as,
    selected,
)
from cohortgraph.networks.psychometric.matrices import SINGULAR, Correlations, Rule
from cohortgraph.networks.standardise import clearly_varies, known_mean, mean_ranks, z_scores

ROWS_AT_ONCE = 128  # are scaled, so that no second matrix is needed
LEAST_SHRINKAGE = 1e-6  # keeps the estimate invertible


def correlation_matrix(observations: Floats) -> Floats:
    """Of complete rows of variables that vary, with a unit diagonal."""
    centred = observations - observations.mean(axis=0)
    products = centred.T @ centred
    squares = products.diagonal().copy()
    for first in range(0, len(products), ROWS_AT_ONCE):
        rows = products[first : first + ROWS_AT_ONCE]
        rows /= np.sqrt(squares[first : first + ROWS_AT_ONCE, None] * squares)
        rows.clip(-1, 1, out=rows)
    return products


def _unchanged(given: Correlations) -> Network:
    np.fill_diagonal(given.matrix, 0)
    return Network(given.matrix, given.cases)


@dataclass(frozen=True)
class FromCorrelations(ItemEstimator):
    """Correlate the items, and let a `rule` make a network of the matrix."""

    rule: Rule = _unchanged
    correlation: str = "pearson"
    missing: str = "pairwise"
    max_levels: int = 7
    ordinal: frozenset[str] | None = None  # by default, the items with at most that many levels

    def __post_init__(self) -> None:
        require_choice("correlation", self.correlation, KINDS)
        require_choice("missing", self.missing, ("pairwise", "listwise"))

    def usable(self, values: Floats) -> Array:
        if self.missing == "listwise" or len(values) < FEWEST_CASES:
            return super().usable(values)
        return clearly_varies(values)

    def pinned(self, values: Floats, items: Sequence[str]) -> Self:
        return replace(self, ordinal=frozenset(selected(items, self._is_ordinal(values, items))))

    def typical(self, values: Floats) -> Floats:
        ordinal = self._is_ordinal(values, names_of(values))
        return np.where(ordinal, lower_medians(values), known_mean(values))

    def fit(self, values: Floats, items: Sequence[str]) -> Network:
        given = self.correlate(values, items)
        network = self.rule(given)
        held = network.again
        again = (lambda rows: held(self.correlate(rows, items))) if held else None
        return replace(network, notes=given.notes + network.notes, again=again)

    def correlate(self, values: Floats, items: Sequence[str]) -> Correlations:
        ordinal, rows = self._is_ordinal(values, items), len(values)
        if self.missing == "listwise":
            values = values[~np.isnan(values).any(axis=1)]
        plain = _pairwise(values, items)._replace(notes=dropped_rows(rows, len(values)))
        return KINDS[self.correlation](values, ordinal, plain)

    def _is_ordinal(self, values: Floats, items: Sequence[str]) -> Array:
        if self.correlation != "polychoric":
            return np.zeros(len(items), bool)
        if self.ordinal is not None:
            return np.array([item in self.ordinal for item in items])
        return (np.diff(np.sort(values, axis=0), axis=0) > 0).sum(axis=0) < self.max_levels


def _pairwise(values: Floats, items: Sequence[str]) -> Correlations:
    """Pearson's, each from the cases that have both items."""
    if not (gaps := np.isnan(values)).any():
        return Correlations(correlation_matrix(values), len(values), items)
    known, centred = 1.0 - gaps, np.where(gaps, 0, values)
    centred -= centred.sum(axis=0) / known.sum(axis=0)
    centred *= known
    counts, sums, squares = known.T @ known, centred.T @ known, np.square(centred).T @ known
    spreads = counts * squares - sums**2
    undefined = (counts < FEWEST_CASES) | (spreads <= 1e-10 * counts * squares)
    for one, other in np.argwhere(undefined & ~np.eye(len(items), dtype=bool))[:1]:
        raise InputError(
            f"{items[one]!r} and {items[other]!r} have no correlation: of the "
            f"{counts[one, other]:.0f} cases with both, at least {FEWEST_CASES} are needed, and "
            f"their answers must vary. Leave one of the two out {LEAVE_OUT}."
        )
    matrix = (counts * (centred.T @ centred) - sums * sums.T) / np.sqrt(spreads * spreads.T)
    np.fill_diagonal(matrix, 1)
    cases = (counts.sum() - counts.trace()) / (len(items) * (len(items) - 1))
    return Correlations(np.clip(matrix, -1, 1), float(cases), items)


def _of_ranks(values: Floats, ordinal: Array, plain: Correlations) -> Correlations:
    if plain.cases == len(values):
        return plain._replace(matrix=correlation_matrix(mean_ranks(values)))
    from cohortgraph.networks.psychometric.ordinal import pairwise_spearman

    return plain._replace(matrix=pairwise_spearman(values))


def _latent(values: Floats, ordinal: Array, plain: Correlations) -> Correlations:
    from cohortgraph.networks.psychometric.ordinal import latent_correlations

    require(
        ordinal.any(),
        "Polychoric correlations need ordinal items, but every item has more different answers "
        "than `max_levels`. Raise that, or use Pearson's or Spearman's correlation.",
    )
    matrix, adjusted = latent_correlations(values, ordinal, plain.matrix)
    notes = {
        f"{listing(selected(plain.items, ~ordinal))} had more different answers than `max_levels`,"
        " and counted as continuous.": not ordinal.all(),
        f"In {adjusted} of the pairs of binary items, nobody gave one combination of answers. Half "
        "a case was moved there, since the correlation would else be perfect.": adjusted,
    }
    return plain._replace(matrix=matrix, notes=(*plain.notes, *filter(notes.get, notes)))


KINDS = {
    "pearson": lambda values, ordinal, plain: plain,
    "spearman": _of_ranks,
    "polychoric": _latent,
}


def correlations(
    observations: Any, correlation: str = "pearson", **options: Any
) -> tuple[Any, float]:
    """The correlation matrix of a table of cases by items, and the n that `ebic_glasso` needs.

    `correlation` is "pearson", "spearman" or "polychoric". With `missing="pairwise"`, the default,
    n is the mean number of cases that a pair has; "listwise" keeps only complete cases. Items with
    at most `max_levels` (7) different answers are ordinal. A constant item is refused.

    >>> matrix, n = correlations([[1, 2], [2, 1], [3, 3], [4, None]])
    >>> matrix.tolist(), n
    ([[1.0, 0.5], [0.5, 1.0]], 3.0)
    """
    method, items = FromCorrelations(correlation=correlation, **options), names_of(observations)
    values = numbers_of(observations)
    refuse_correlation_matrix(values)
    require_varying(method, values, items)
    found = method.correlate(values, items)
    return labelled_like(observations, found.matrix), found.cases


@same_as(FromCorrelations)
def pearson(observations: Any, missing: str = "pairwise") -> Any:
    """Plain, unshrunk Pearson correlations, with a zero diagonal.

    A constant or empty variable has NaN edges. Each pair uses the rows that have both values or,
    if `missing` is "listwise", the rows that have all.

    >>> pearson([[1, 2], [2, 1], [3, 3]]).tolist()
    [[0.0, 0.5], [0.5, 0.0]]
    """
    return FromCorrelations(missing=missing)(observations)


@same_as(partial(FromCorrelations, correlation="spearman"))
def spearman(observations: Any, missing: str = "pairwise") -> Any:
    """Pearson correlations of the ranks within each pair; tied values share their mean rank."""
    return FromCorrelations(correlation="spearman", missing=missing)(observations)


@same_as(partial(FromCorrelations, correlation="polychoric"))
def polychoric(observations: Any, **options: Any) -> Any:
    """Correlations of the normal variables behind ordinal items (Olsson 1979); zero diagonal.

    Pairs with a continuous item get polyserial or Pearson correlations. The options are those of
    `correlations`.
    """
    return FromCorrelations(correlation="polychoric", **options)(observations)


def fisher_z(correlations: Floats) -> Floats:
    """atanh, kept finite for two nodes with the same signal."""
    return np.arctanh(np.clip(correlations, -1 + 1e-7, 1 - 1e-7))


@estimator
def fisher_z_correlation(observations: Floats) -> Floats:
    """Fisher's z of Pearson correlations."""
    return fisher_z(correlation_matrix(observations))


@estimator
def shrunk_correlation(
    observations: Floats, shrinkage: float | str = "ledoit_wolf", allow_empty: bool = False
) -> Floats:
    """Pearson correlations times 1 - `shrinkage`: a share, or Ledoit and Wolf's (2004) choice."""
    return _with_edges(shrunk_matrix(observations, shrinkage), allow_empty)


@estimator
def partial_correlation(
    observations: Floats, shrinkage: float | str = "ledoit_wolf", allow_empty: bool = False
) -> Floats:
    """The correlation of each pair given all other nodes, after `shrinkage`, which may be 0."""
    rows, nodes = observations.shape
    remedy = "Set `shrinkage: ledoit_wolf`, or use `graphical_lasso`, which has a penalty."
    require(
        shrinkage or rows > nodes,
        f"Partial correlations of {nodes} nodes need more than {rows} complete observations. "
        f"{remedy} {TOO_FEW}",
    )
    matrix = shrunk_matrix(observations, shrinkage)
    require(
        shrinkage == "ledoit_wolf" or invertible(matrix),
        "Some of its nodes are linear combinations of others, as happens after filtering or "
        f"re-referencing. {remedy}",
    )
    return partial_from_precision(np.linalg.inv(_with_edges(matrix, allow_empty or not shrinkage)))


def shrunk_matrix(observations: Floats, shrinkage: float | str) -> Floats:
    """Of complete rows of variables that vary, with a unit diagonal."""
    require(
        shrinkage == "ledoit_wolf" if isinstance(shrinkage, str) else 0 <= shrinkage < 1,
        f"Found the shrinkage {shrinkage!r}. Give 'ledoit_wolf', or a share from 0 to below 1.",
    )
    scores = z_scores(observations)
    rows, nodes = scores.shape
    matrix = scores.T @ scores / rows
    if isinstance(shrinkage, str):
        squares = np.vdot(matrix, matrix)
        noise = (np.square(np.einsum("ij,ij->i", scores, scores)).mean() - squares) / rows
        shrinkage = float(np.clip(noise / max(squares - nodes, 1e-100), LEAST_SHRINKAGE, 1))
    matrix *= 1 - shrinkage
    np.fill_diagonal(matrix, 1)
    return matrix


def partial_from_precision(precision: Floats) -> Floats:
    """-K_ij / sqrt(K_ii K_jj), with a zero diagonal."""
    scale = np.sqrt(np.diag(precision))
    weights = 0.0 - (precision + precision.T) / (2 * np.outer(scale, scale))
    np.fill_diagonal(weights, 0)
    return weights


def invertible(covariance: Floats) -> bool:
    """Whether the inverse of a covariance of standardised variables is more than rounding."""
    values = np.linalg.eigvalsh(covariance)
    return bool(values[0] > SINGULAR * max(values[-1], 1))


def _with_edges(shrunk: Floats, allow_empty: bool) -> Floats:
    """Ledoit and Wolf shrink all the way where the correlations are no larger than noise."""
    refuse_empty(np.triu(shrunk, 1), allow_empty, "Give `shrinkage` as a number")
    return shrunk
