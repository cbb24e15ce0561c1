"""Code the covariates and fill the gaps, from the training individuals alone."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from cohortgraph.arrays import Floats, Integers
from cohortgraph.data.reading.text import canonical
from cohortgraph.features.held import dense
from cohortgraph.models.design import Design, Part, Step
from cohortgraph.models.families import Family
from cohortgraph.networks.standardise import known_mean


def level_codes(labels: pd.Series, levels: Sequence[str]) -> Integers:
    """Each label's place among the levels, however it is spelled; -1 if it is missing or new."""
    places = {canonical(level): place for place, level in enumerate(levels)}
    codes, distinct = pd.factorize(labels)
    return np.array([*(places.get(canonical(label), -1) for label in distinct), -1])[codes]


class Covariates(Part):
    """Numbers stay; categories become indicators against the first, and NaN if unknown."""

    def __init__(self, columns: Sequence[str]) -> None:
        self.columns = columns

    def fit(self, table: pd.DataFrame) -> None:
        self.levels_ = {
            column: sorted(table[column].dropna().unique())
            for column in self.columns
            if not pd.api.types.is_numeric_dtype(table[column])
        }

    def names(self) -> list[str]:
        return [
            name
            for column in self.columns
            for name in (
                [f"{column} = {level}" for level in self.levels_[column][1:]]
                if column in self.levels_
                else [column]
            )
        ]

    def transform(self, table: pd.DataFrame) -> Floats:
        blocks = [np.empty((len(table), 0))]
        for column in self.columns:
            if column in self.levels_:
                codes = level_codes(table[column], self.levels_[column])[:, None]
                indicators = codes == np.arange(1, len(self.levels_[column]))
                blocks.append(np.where(codes < 0, np.nan, indicators))
            else:
                blocks.append(table[column].to_numpy(float)[:, None])
        return np.hstack(blocks)


class FillGaps(Step):
    """A missing value becomes the training mean; the path length of an empty graph, zero."""

    takes_sparse = True

    def fit(self, design: Design, outcome: Family) -> None:
        has_gaps = np.isnan(design.values.sum())
        self.features_ = mean_or_zero(_with_empty_graphs(design) if has_gaps else design.values)
        self.covariates_ = mean_or_zero(design.covariates)

    def transform(self, design: Design) -> Design:
        values = design.values
        if np.isnan(values.sum()):
            values = filled(_with_empty_graphs(design), self.features_)
        return replace(
            design, values=values, covariates=filled(design.covariates, self.covariates_)
        )


def _with_empty_graphs(design: Design) -> Floats:
    """Someone who has no value at all in a feature set lacks its layer, and has no empty graph."""
    values, sets = design.values, design.labels["set"].to_numpy()
    is_length = (design.labels["metric"] == "path_length").to_numpy()
    for number in np.unique(sets[is_length]):
        gaps = np.isnan(values := dense(values))
        has_layer = ~gaps[:, sets == number].all(axis=1, keepdims=True)
        values = np.where(gaps & has_layer & is_length & (sets == number), 0, values)
    return values


class BoundHeat(Step):
    """Holds diffused features within their training range.

    A gene that nobody in training has mutated varies only by its neighbours' faint heat. A new
    carrier would lie hundreds of standard deviations out, and that gene alone would score them.
    """

    def fit(self, design: Design, outcome: Family) -> None:
        diffused = (design.labels["metric"] == "diffused").to_numpy()
        self.lowest_ = np.where(diffused, design.values.min(axis=0), -np.inf)
        self.highest_ = np.where(diffused, design.values.max(axis=0), np.inf)

    def transform(self, design: Design) -> Design:
        return replace(design, values=design.values.clip(self.lowest_, self.highest_))


def filled(values: Floats, means: Floats) -> Floats:
    if not sparse.issparse(values):
        return np.where(np.isnan(values), means, values)
    rows = sparse.csr_array(values, copy=True)
    rows.data = filled(rows.data, means[rows.indices])
    return rows


def mean_or_zero(values: Floats) -> Floats:
    """Each column's mean over its known values; zero if it has none."""
    means = values.mean(axis=0)
    if len(with_gaps := np.flatnonzero(np.isnan(means))):
        means[with_gaps] = np.nan_to_num(known_mean(dense(values[:, with_gaps])))
    return means
