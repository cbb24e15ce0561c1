"""The graphical lasso and elastic net, with the penalty that the extended BIC chooses."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cohortgraph.arrays import Array, Floats
from cohortgraph.errors import require
from cohortgraph.networks.base import Network
from cohortgraph.networks.correlation import correlation_matrix, partial_from_precision
from cohortgraph.networks.lasso import NOT_CONVERGED, sparse_inverse
from cohortgraph.networks.lasso_kernels import search_path
from cohortgraph.networks.observations import numbers_of, refuse_empty
from cohortgraph.networks.psychometric.items import FEWEST_CASES, names_of
from cohortgraph.networks.psychometric.matrices import (
    Correlations,
    from_matrix,
    require_definite,
)
from cohortgraph.networks.psychometric.path_search import EXACT, Ebic, least_ebic
from cohortgraph.networks.standardise import clearly_varies

FEW_NODES = 18  # up to here, to solve every penalty is quicker than to prove that it loses
DENSE = 0.1  # below this share of the largest penalty, false edges become likely


@dataclass(frozen=True)
class EbicGlasso:
    gamma: float = 0.5
    penalties: int = 100
    lowest_share: float = 0.01
    threshold: bool = False
    refit: bool = False
    lasso_share: float = 1.0
    allow_empty: bool = False

    def __post_init__(self) -> None:
        require(
            self.gamma >= 0
            and self.penalties >= 2
            and 0 < self.lowest_share < 1
            and 0 < self.lasso_share <= 1,
            "Give a `gamma` of 0 or more, 2 or more `penalties`, a `lowest_share` between 0 and 1, "
            "and a `lasso_share` above 0 and up to 1.",
        )

    def __call__(self, given: Correlations) -> Network:
        matrix, cases = given.matrix, given.cases
        require(cases >= FEWEST_CASES, f"There are too few cases: n is {cases}. Give their number.")
        require_definite(given)
        largest = np.abs(np.triu(matrix, 1)).max() / self.lasso_share
        shares = np.geomspace(1, self.lowest_share, self.penalties)
        place, ebic, precision = self._search(matrix, cases, largest * shares)
        lowest = place == self.penalties - 1
        if self.refit or lowest:  # without an inverse, the likelihood rises for as long as the path
            require_definite(given, invertible=True)
        penalty, kept = float(largest * shares[place]), precision != 0
        if self.refit:
            precision = self._as_chosen(matrix, penalty, kept)
        weights = partial_from_precision(precision)
        refuse_empty(
            weights,
            self.allow_empty,
            f"The EBIC prefers the empty network: {cases:.0f} cases are too few to establish an "
            f"edge among these {len(matrix)} nodes. Lower `gamma`, use fewer nodes",
        )
        choices = {"penalty": penalty, "ebic": ebic}
        notes = self._notes(weights, shares[place], lowest)

        def again(other: Correlations) -> Floats:
            require_definite(other)
            return partial_from_precision(self._as_chosen(other.matrix, penalty, kept))

        return Network(weights, cases, precision, choices=choices, notes=notes, again=again)

    def _as_chosen(self, matrix: Floats, penalty: float, kept: Array) -> Floats:
        if self.refit:
            return sparse_inverse(matrix, np.where(kept, 0, np.inf), tolerance=EXACT).precision
        lasso = penalty * self.lasso_share
        precision = sparse_inverse(matrix, lasso, None, EXACT, penalty - lasso).precision
        return precision * kept if self.threshold else precision

    def _search(self, matrix: Floats, cases: float, path: Floats) -> tuple[int, float, Floats]:
        nodes = len(matrix)
        edge_cost = np.log(cases) + 4 * self.gamma * np.log(nodes)
        # The bounds that skip penalties hold for the plain lasso only.
        if self.lasso_share == 1 and not self.threshold and path[0] and nodes > FEW_NODES:
            return least_ebic(Ebic(matrix, cases, edge_cost), path)
        cut = self.threshold * np.log(nodes * (nodes - 1) / 2) / np.sqrt(cases)
        sample, share = np.ascontiguousarray(matrix), float(self.lasso_share)
        found = search_path(sample, path, share, cut, float(cases), edge_cost)
        require(found[0] >= 0, NOT_CONVERGED)
        return found

    def _notes(self, weights: Floats, share: float, lowest: bool) -> tuple[str, ...]:
        if not weights.any():
            return ("The EBIC chose the empty network. A lower `gamma` finds more.",)
        notes = {
            "The lowest penalty tried had the best EBIC, so the network may not be sparse. A lower "
            "`lowest_share` searches further.": lowest,
            "The chosen penalty is under a tenth of the largest, so weak edges may be false. "
            "`threshold: true` keeps fewer and surer ones.": share < DENSE and not self.threshold,
        }
        return tuple(note for note, applies in notes.items() if applies)


def refuse_totals(table: Any) -> None:
    """Among a cohort's items, a total and its parts would have edges that are only arithmetic."""
    values = numbers_of(table)
    complete = np.unique(values[~np.isnan(values).any(axis=1)], axis=0)
    if len(complete) > 2 * values.shape[1] and clearly_varies(complete).all():
        given = Correlations(correlation_matrix(complete), len(complete), names_of(table))
        require_definite(given, invertible=True)


def ebic_glasso(correlation: Any, n: float, **options: Any) -> Any:
    """Sparse partial correlations, chosen by the extended BIC (Foygel and Drton 2010).

    `correlation` is items by items, and rests on `n` cases. The result has a zero diagonal, and
    a data frame keeps its labels. The options are `gamma` (0.5), the number of `penalties` (100),
    their `lowest_share` of the largest (0.01), `threshold`, `refit` and `allow_empty`. A
    `lasso_share` below 1 makes it an elastic net.

    >>> chain = [[1, 0.5, 0.25], [0.5, 1, 0.5], [0.25, 0.5, 1]]
    >>> ebic_glasso(chain, n=500, refit=True).round(2)[0].tolist()
    [0.0, 0.45, 0.0]
    """
    return from_matrix(EbicGlasso(**options), correlation, n)
