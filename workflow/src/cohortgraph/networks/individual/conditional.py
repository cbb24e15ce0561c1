"""Networks with one structure, and weights that depend on covariates (Xie et al. 2020)."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cohortgraph.arrays import Array, Floats
from cohortgraph.data.individuals import Individuals
from cohortgraph.data.reading.text import canonical
from cohortgraph.errors import InputError, about, require, require_choice
from cohortgraph.networks.individual.pairs import Pairs, PairSource
from cohortgraph.networks.individual.pseudo_likelihood import (
    ROUGH_TOLERANCE,
    PseudoLikelihood,
    validated_choice,
)
from cohortgraph.networks.individual.single_sample import edge_frame, labelled_values, pairs_among
from cohortgraph.networks.standardise import mean_and_spread, z_scores
from cohortgraph.validation.splits import inner_splits

FOLDS = 5
INDIVIDUALS_A_TERM = 5
LARGEST_CORRELATION = 0.999  # a straight line leaves [-1, 1] for extreme covariates
NO_EDGE = (
    "Cross-validation finds no edge that does clearly better than none. Use more individuals or "
    "fewer variables, or keep weak edges by setting a small `penalty`, such as 0.1."
)
WEIGHTS: dict[str, Callable[[Floats], Floats]] = {
    "partial_correlation": lambda correlations: correlations,
    "mutual_information": lambda correlations: -np.log1p(-(correlations**2)) / 2,
}


@dataclass
class ConditionalModel:
    """A gap, or a category that training never saw, gets the training mean."""

    penalty: float | None = None  # None: by cross-validation
    weight: str = "partial_correlation"

    def learn(
        self, values: Floats, covariates: pd.DataFrame, pairs: Pairs, groups: Array | None = None
    ) -> None:
        design = self._learn_design(covariates)
        values = z_scores(values)
        varies = np.count_nonzero(~np.isnan(values), axis=0) > 0
        ends = pairs.ends()
        usable = varies[ends[0]] & varies[ends[1]]
        if not usable.any():
            raise InputError("No edge joins two variables that vary. Check the table.")
        values = np.nan_to_num(values[:, varies])
        ends = (np.cumsum(varies) - 1)[ends[:, usable]]
        # The folds go by position, which the individuals' own values should decide.
        order = np.lexsort([(each**2).sum(axis=1).round(9) for each in (design, values)])
        groups = None if groups is None else groups[order]
        fit = self._fit(values[order], design[order], ends, groups)
        self.slopes_ = np.full((len(usable), design.shape[1]), np.nan)
        self.slopes_[usable] = fit.slopes()

    def edges(self, covariates: pd.DataFrame) -> Iterator[Floats]:
        for row in self._design(covariates):
            correlations = self.slopes_ @ row
            yield WEIGHTS[self.weight](correlations.clip(-LARGEST_CORRELATION, LARGEST_CORRELATION))

    def _fit(
        self, values: Floats, design: Floats, ends: Array, groups: Array | None
    ) -> PseudoLikelihood:
        if self.penalty is None:
            splits = inner_splits(len(values), None, groups, FOLDS, seed=0)
            path, size = validated_choice(values, design, ends, splits)
        else:
            path, size = np.array([self.penalty]), 0.0
        require(len(path), NO_EDGE)
        fit, self.penalty_ = PseudoLikelihood(values, design, ends), float(path[-1])
        emptying = fit.emptying_penalty()
        for penalty in path[:-1]:
            fit.fit(penalty, ROUGH_TOLERANCE)
        if not fit.fit(self.penalty_):
            raise InputError(
                f"The fit did not converge at the penalty {self.penalty_:.3g}. Set a larger "
                "`penalty`, or remove variables that nearly repeat others."
            )
        fit = fit.cut(size)
        require(fit.weights.any() or self.penalty, NO_EDGE)
        if not fit.weights.any():
            raise InputError(
                f"The penalty {self.penalty_:.3g} leaves no edge. Set `penalty` below "
                f"{emptying:.3g}, or leave it out."
            )
        return fit

    def _learn_design(self, covariates: pd.DataFrame) -> Floats:
        self.levels_ = {
            str(name): sorted(_categories(column).dropna().unique())
            for name, column in covariates.items()
            if not pd.api.types.is_numeric_dtype(column)
        }
        for name, column in covariates.items():
            if len(self.levels_.get(str(name), column.dropna().unique())) < 2:
                raise InputError(f"The covariate {name!r} does not vary. Remove it.")
        self.centres_, self.spreads_ = mean_and_spread(self._coded(covariates))
        design = self._design(covariates)
        if len(design) < INDIVIDUALS_A_TERM * design.shape[1]:
            raise InputError(
                f"The covariates make {design.shape[1]} terms for each edge, which needs "
                f"{INDIVIDUALS_A_TERM * design.shape[1]} individuals, but there are {len(design)}. "
                "Use fewer columns, or merge categories."
            )
        return design

    def _design(self, covariates: pd.DataFrame) -> Floats:
        scaled = np.nan_to_num((self._coded(covariates) - self.centres_) / self.spreads_)
        return np.column_stack([np.ones(len(covariates)), scaled])

    def _coded(self, covariates: pd.DataFrame) -> Floats:
        blocks = []
        for name, column in covariates.items():
            if levels := self.levels_.get(str(name)):
                codes = pd.Index(levels).get_indexer(pd.Index(_categories(column)))[:, None]
                blocks.append(np.where(codes < 0, np.nan, codes == np.arange(1, len(levels))))
            else:
                blocks.append(column.to_numpy(float, na_value=np.nan)[:, None])
        return np.hstack(blocks)


def _categories(column: pd.Series) -> pd.Series:
    return column.astype("str").map(canonical, na_action="ignore")


@dataclass
class GivenCovariates(PairSource):
    """Once fitted, an individual's network follows from their covariates alone."""

    columns: Sequence[str]
    model: ConditionalModel

    def learn(self, X: Individuals) -> None:
        self.pairs.learn(X.variables(self.layer))
        values, covariates = X.layers[self.layer].matrix(X.ids), X.table[list(self.columns)]
        with about(f"The conditional network of the layer {self.layer!r}"):
            self.model.learn(values, covariates, self.pairs, X.group_labels())

    def edges(self, X: Individuals, trained: bool) -> Iterator[Floats]:
        return self.model.edges(X.table[list(self.columns)])


def conditional_networks(
    table: Any,
    covariates: Any,
    *,
    new: Any = None,
    penalty: float | None = None,
    weight: str = "partial_correlation",
    edges: Iterable[tuple[Any, Any]] | None = None,
) -> Any:
    """Partial correlations that are linear in covariates, as individuals by edges.

    `table` and `covariates` have a row an individual; data frames are joined by their index.
    Given the covariates of `new` individuals, it returns their networks instead. The lasso's
    `penalty`, unless given, is chosen by cross-validation together with a size below which
    coefficients are cut. `edges` limits the pairs.
    """
    require_choice("weight", weight, WEIGHTS)
    if penalty is not None and not 0 < penalty < np.inf:
        raise InputError(f"penalty is {penalty}. Give a positive number, or leave it out.")
    values, variables = labelled_values(table)
    known = pd.DataFrame(covariates)
    if isinstance(table, pd.DataFrame) and isinstance(covariates, pd.DataFrame | pd.Series):
        known = known.loc[table.index[table.index.astype(object).isin(known.index)]]
    if len(known) != len(values):
        raise InputError(
            f"Found covariates for {len(known)} of {len(values)} individuals. Give each one row."
        )
    scored = known if new is None else pd.DataFrame(new)
    for name in known.columns.difference(scored.columns):
        raise InputError(f"The new individuals lack the covariate {name!r}. Add it.")
    pairs, model = pairs_among(variables, edges), ConditionalModel(penalty, weight)
    model.learn(values, known, pairs)
    rows = np.array(list(model.edges(scored[known.columns])))
    if new is not None and isinstance(table, pd.DataFrame):
        table = pd.DataFrame(index=scored.index, columns=table.columns)
    return edge_frame(rows, table, pairs)
