"""Code the covariates and fill the gaps, from the training individuals alone."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats, Integers
from cohortgraph.data.reading.text import canonical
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
                blocks.append(table[[column]].to_numpy(float))
        return np.hstack(blocks)


class FillGaps(Step):
    """A missing value becomes the training mean; the path length of an empty graph, zero."""

    def fit(self, design: Design, outcome: Family) -> None:
        no_path = (design.labels["metric"] == "path_length").to_numpy()
        self.features_ = np.where(no_path, 0, mean_or_zero(design.values))
        self.covariates_ = mean_or_zero(design.covariates)

    def transform(self, design: Design) -> Design:
        return replace(
            design,
            values=_filled(design.values, self.features_),
            covariates=_filled(design.covariates, self.covariates_),
        )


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


def _filled(values: Floats, means: Floats) -> Floats:
    gaps = np.isnan(values)
    return np.where(gaps, means, values) if gaps.any() else values


def mean_or_zero(values: Floats) -> Floats:
    """Each column's mean over its known values; zero if it has none."""
    return np.nan_to_num(known_mean(values))
