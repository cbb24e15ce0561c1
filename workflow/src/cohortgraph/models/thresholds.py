"""Ways from a curve over thresholds to a single feature."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats
from cohortgraph.errors import InputError
from cohortgraph.models.design import Design, Step
from cohortgraph.models.families import Family

SMALL_WORLD_SHARE = 0.9


class Average(Step):
    """Each curve's mean over its grid."""

    learns = False
    takes_sparse = True  # a sparse design has no curves

    def transform(self, design: Design) -> Design:
        means = [design.values[:, positions].mean(axis=1) for _, positions in design.each_curve()]
        return design.with_summaries(means)


class Integral(Step):
    """The area under each curve."""

    learns = False

    def transform(self, design: Design) -> Design:
        areas = [design.values[:, rows] @ quadrature(grid) for grid, rows in design.each_curve()]
        return design.with_summaries(areas)


def quadrature(grid: Floats) -> Floats:
    """The trapezoid rule's weights."""
    steps = np.diff(grid, prepend=grid[0], append=grid[-1])
    return (steps[:-1] + steps[1:]) / 2


class SmallWorldRange(Step):
    """Each curve's mean over the thresholds at which the training networks are small-world.

    It comes before gaps are filled: a network without the index is not small-world.
    """

    def fit(self, design: Design, outcome: Family) -> None:
        is_index = (design.labels["metric"] == "small_worldness").to_numpy()
        self.kept_, self._ranges = np.zeros(len(is_index), bool), []
        for curves in design.curves:
            (index,) = curves.positions[is_index[curves.positions[:, 0]]]
            small_world = (design.values[:, index] > 1).mean(axis=0) >= SMALL_WORLD_SHARE
            if not small_world.any():
                raise InputError(
                    f"At no threshold are {SMALL_WORLD_SHARE:.0%} of the training networks "
                    "small-world. Use another grid, or `thresholds: average`."
                )
            self.kept_[curves.positions[:, small_world]] = True
            self._ranges.append((curves.set, curves.grid[small_world]))

    def transform(self, design: Design) -> Design:
        kept = (design.values[:, rows[self.kept_[rows]]] for _, rows in design.each_curve())
        return design.with_summaries([pd.DataFrame(each).mean(axis=1).to_numpy() for each in kept])

    def choices(self) -> list[dict[str, Any]]:
        return [
            {"setting": f"{end} small-world threshold", "set": number, "value": value}
            for number, grid in self._ranges
            for end, value in (("lowest", grid[0]), ("highest", grid[-1]))
        ]


class AsCovariates(Step):
    """Moves whole-network metrics among the covariates, averaged over any thresholds left."""

    learns = False

    def __init__(self, metrics: Sequence[str]) -> None:
        self.metrics = metrics

    def transform(self, design: Design) -> Design:
        labels = design.labels.reset_index(drop=True)
        moved = labels["metric"].isin(self.metrics) & labels["node"].isna()
        groups = labels[moved].groupby(["set", "metric"]).groups
        means = [design.values[:, rows].mean(axis=1) for rows in groups.values()]
        return replace(
            design.columns(np.flatnonzero(~moved)),
            covariates=np.column_stack([design.covariates, *means]),
            covariate_names=[*design.covariate_names, *(f"network {name}" for _, name in groups)],
        )


class BestThreshold(Step):
    """One threshold for each feature set, chosen in the inner loop."""

    learns = False

    def axes(self, design: Design) -> list[Floats]:
        return [curves.grid for curves in design.curves]

    def choose(self, values: Sequence[float]) -> None:
        self.thresholds_ = list(map(float, values))

    def fit(self, design: Design, outcome: Family) -> None:
        self.sets_ = [curves.set for curves in design.curves]

    def transform(self, design: Design) -> Design:
        kept = [
            curves.positions[:, np.searchsorted(curves.grid, threshold)]
            for curves, threshold in zip(design.curves, self.thresholds_, strict=True)
        ]
        return design.columns(np.concatenate([*kept, design.plain]))

    def choices(self) -> list[dict[str, Any]]:
        return [
            {"setting": "threshold", "set": number, "value": threshold}
            for number, threshold in zip(self.sets_, self.thresholds_, strict=True)
        ]
