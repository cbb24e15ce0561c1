"""A precision matrix under a ridge penalty, which shrinks every edge and removes none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cohortgraph.arrays import Floats, Integers
from cohortgraph.errors import about, require
from cohortgraph.networks.base import Network
from cohortgraph.networks.correlation import FromCorrelations, partial_from_precision
from cohortgraph.networks.psychometric.items import require_varying, same_as
from cohortgraph.networks.psychometric.matrices import Correlations, require_definite
from cohortgraph.networks.standardise import mean_ranks

FOLDS = 5
PENALTIES = np.geomspace(1e-4, 100, 61)


@dataclass(frozen=True)
class GraphicalRidge(FromCorrelations):
    penalty: float | None = None

    def fit(self, values: Floats, items: Sequence[str]) -> Network:
        require(self.penalty is None or self.penalty > 0, "Give a `penalty` above 0, or none.")
        whole = self.correlate(values, items)
        require_definite(whole)
        penalty = self.penalty or self.pinned(values, items)._cross_validated(values, whole)
        precision = _ridged(whole, penalty)

        def again(rows: Floats) -> Floats:
            return partial_from_precision(_ridged(self.correlate(rows, items), penalty))

        network = Network(partial_from_precision(precision), whole.cases, precision, again=again)
        return replace(network, choices={"penalty": penalty}, notes=whole.notes)

    def _cross_validated(self, values: Floats, whole: Correlations) -> float:
        """A fold's own correlations are taken as what it adds to the rest, as it may be tiny."""
        if self.missing == "listwise":
            values = values[~np.isnan(values).any(axis=1)]
        folds, losses = _folds(values), np.zeros(len(PENALTIES))
        for fold in np.unique(folds):
            rows = values[folds != fold]
            with about("Give a `penalty`, since cross-validation fails without one fold"):
                require_varying(self, rows, whole.items)
                rest = self.correlate(rows, whole.items).matrix
            variances, axes = np.linalg.eigh(rest)
            added = len(values) * (whole.matrix @ axes * axes).sum(axis=0) - len(rows) * variances
            precisions = _precisions(variances, PENALTIES[:, None])
            losses += precisions @ added - (len(values) - len(rows)) * np.log(precisions).sum(
                axis=1
            )
        return float(PENALTIES[losses.argmin()])


def _ridged(given: Correlations, penalty: float) -> Floats:
    variances, axes = np.linalg.eigh(given.matrix)
    return axes * _precisions(variances, penalty) @ axes.T


def _precisions(variances: Floats, penalty: float | Floats) -> Floats:
    """Along each principal axis, the root of 1 / k - variance = penalty (k - 1)."""
    half = (variances - penalty) / 2
    return 1 / (half + np.sqrt(half**2 + penalty))


def _folds(values: Floats) -> Integers:
    """Deal the cases out by their ranks, so that no order matters and copies stay together."""
    ranks = np.nan_to_num(2 * mean_ranks(values)).astype(np.int64)
    return np.unique((ranks**2).sum(axis=1), return_inverse=True)[1] % FOLDS


@same_as(GraphicalRidge)
def graphical_ridge(observations: Any, penalty: float | None = None, **options: Any) -> Any:
    """Partial correlations that maximise log det K - tr(RK) - penalty |K - I|² / 2.

    Without a `penalty`, five-fold cross-validation of the likelihood chooses it. The options are
    those of `correlations`. There may be more nodes than observations.
    """
    return GraphicalRidge(penalty=penalty, **options)(observations)
