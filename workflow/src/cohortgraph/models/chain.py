"""A model that passes features through steps to a learner, with its inner loop."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from cohortgraph.arrays import Array, Floats
from cohortgraph.data.individuals import Individuals
from cohortgraph.errors import InputError
from cohortgraph.features.blocks import FeatureBlock
from cohortgraph.features.held import dense
from cohortgraph.features.labels import feature_labels
from cohortgraph.models.base import Model
from cohortgraph.models.columns import dense_blocks
from cohortgraph.models.design import Design, Learner, Part, Step
from cohortgraph.models.families import Family
from cohortgraph.models.importance import importance_tables
from cohortgraph.models.preparation import Covariates
from cohortgraph.models.ridge import Ridge
from cohortgraph.models.task import Task
from cohortgraph.validation.splits import Split

Point = tuple[float, ...]  # a value on each axis of the steps
NO_FEATURES = feature_labels().assign(set=0)
CALIBRATION_PENALTY = 0.5  # slight; it only matters when the scores separate the classes


class Chain(Model):
    """`features` and `preparation` never use outcomes, and are fitted once.

    `steps` and the `learner` may use them, so they are fitted again in each inner fold.
    `left_out` lists, for each feature set, the metrics that this model does not see.
    `variables` are columns of the individuals' table that join the features.
    """

    def __init__(
        self,
        task: Task,
        features: Sequence[FeatureBlock],
        left_out: Sequence[Sequence[str]],
        preparation: Mapping[str, Step],
        steps: Mapping[str, Step],
        learner: Learner,
        variables: Sequence[str] = (),
    ) -> None:
        self.task = task
        self.features = features
        self.left_out = left_out
        self.preparation = preparation
        self.steps = steps
        self.learner = learner
        self.covariates = Covariates(task.covariates)
        self.variables = Covariates(variables)
        self.calibration = Ridge([CALIBRATION_PENALTY])
        self._last_columns: tuple[Any, ...] = ()

    def learn(self, X: Individuals, y: Floats, held_out: bool) -> Floats:
        design = self.prepare(X, y)
        axes = [axis for step in self.steps.values() for axis in step.axes(design)]
        has_choice = bool(axes) or self.learner.candidate_count() > 1
        if not (has_choice or held_out or self.learner.needs_calibration):
            return self.learner.predict(self.fit_at(design, y, ()))
        splits = self._inner_splits(X, y)
        point, candidate, scores = self._tune(design, y, splits, axes)
        self.fit_at(design, y, point, candidate)
        eta = self.calibrated_within(design, y, splits, scores)
        if self.learner.needs_calibration:
            self.calibration.fit(replace(design, values=scores), self.task.family(y), 0)
        return eta

    def eta(self, X: Individuals) -> Floats:
        return self.eta_of(self.prepared(X))

    def prepare(self, X: Individuals, y: Floats) -> Design:
        """Fit the parts that use no outcome."""
        self.covariates.fit(X.table)
        self.variables.fit(X.table)
        design = self._assemble(X)
        sets = design.labels["set"].to_numpy()
        for number in np.unique(sets):
            first, end = np.searchsorted(sets, [number, number + 1])
            if any(_varies(block) for _, block in dense_blocks(design.values[:, first:end])):
                continue
            raise InputError(
                f"Its feature set number {number + 1} is missing or the same for all training "
                "individuals, as when every graph is empty or complete. Choose other thresholds "
                "or metrics."
            )
        return fit_steps(self.preparation, design, self.task.family(y))

    def prepared(self, X: Individuals) -> Design:
        return apply_steps(self.preparation, self._assemble(X))

    def fit_at(self, design: Design, y: Floats, point: Point, candidate: int = 0) -> Design:
        """Fit the other parts, with their open choices given. Returns what the learner saw."""
        self._choose(design, point)
        outcome = self.task.family(y)
        design = fit_steps(self.steps, design, outcome)
        self.learner.fit(design, outcome, candidate)
        return design

    def eta_of(self, prepared: Design) -> Floats:
        return self._eta_after(self.steps, prepared)

    def without_each_added(self, person: Individuals) -> dict[tuple[str, str], Floats]:
        design, rest, etas = self.prepared(person), dict(self.steps), {}
        for name in self.steps:
            step = rest.pop(name)
            design, means = step.transform(design), step.added_means()
            for column, mean in enumerate(means, -len(means)):
                values, label = design.values.copy(), design.labels.iloc[column]
                values[:, column] = mean
                key = self.features[label["set"]].key, label["metric"]
                etas[key] = self._eta_after(rest, replace(design, values=values))[0]
        return etas

    def _eta_after(self, steps: Mapping[str, Step], design: Design) -> Floats:
        scores = self.learner.predict(apply_steps(steps, design))
        if self.learner.needs_calibration:
            return self.calibration.predict(replace(design, values=scores))
        return scores

    def choices(self) -> list[dict[str, Any]]:
        return [
            choice | ({"set": self.features[choice["set"]].key} if "set" in choice else {})
            for part in self._parts()
            for choice in part.choices()
        ]

    def selected(self) -> pd.DataFrame | None:
        kept = [labels for part in self._parts() if (labels := part.selected()) is not None]
        return self.keyed(kept[-1]) if kept else None

    def tables(self, X: Individuals) -> dict[str, pd.DataFrame]:
        prepared = self.prepared(X)
        seen = apply_steps(self.steps, prepared)
        tables = importance_tables(seen, self.eta_of(prepared), self.learner)
        tables |= {name: table for part in self._parts() for name, table in part.tables().items()}
        return {name: self.keyed(table) for name, table in tables.items()}

    def keyed(self, table: pd.DataFrame) -> pd.DataFrame:
        keys = {number: block.key for number, block in enumerate(self.features)}
        return table.assign(set=table["set"].map(keys)) if "set" in table else table

    def _parts(self) -> list[Part]:
        return [*self.preparation.values(), *self.steps.values(), self.learner]

    def _assemble(self, X: Individuals) -> Design:
        modelled, labels = self._columns([block.labels(X) for block in self.features])
        values = [
            block.values(X) if kept.all() else block.values(X)[:, kept]
            for block, kept in zip(self.features, modelled, strict=True)
        ]
        if self.variables.names():
            values.append(self.variables.transform(X.table))
        stays_sparse = (
            any(map(sparse.issparse, values))
            and all(part.takes_sparse for part in self._parts())
            and labels["threshold"].isna().all()
        )
        values = list(map(sparse.csr_array if stays_sparse else dense, values))
        join = partial(sparse.hstack, format="csr") if stays_sparse else np.hstack
        return Design(
            values[0] if len(values) == 1 else join(values or [np.empty((len(X), 0))]),
            lambda: labels,
            self.covariates.transform(X.table),
            self.covariates.names(),
            X.table,
            X,
        )

    def _columns(self, labels: list[pd.DataFrame]) -> tuple[list[Array], pd.DataFrame]:
        """Which features of each set it sees, and the labels of all that it sees.

        They are kept while the sets stay the same, since they cost more than a small fit.
        """
        names, last = self.variables.names(), self._last_columns
        if not (last and names == last[0] and all(map(operator.is_, labels, last[1]))):
            pairs = zip(labels, self.left_out, strict=True)
            modelled = [~each["metric"].isin(unseen).to_numpy() for each, unseen in pairs]
            seen = [each[kept] for each, kept in zip(labels, modelled, strict=True)]
            seen += [feature_labels(metric="value", node=names)] if names else []
            sets = [each.assign(set=number) for number, each in enumerate(seen)] or [NO_FEATURES]
            self._last_columns = names, labels, modelled, pd.concat(sets, ignore_index=True)
        return self._last_columns[2:]

    def _choose(self, design: Design, point: Point) -> None:
        values = iter(point)
        for step in self.steps.values():
            step.choose([next(values) for _ in step.axes(design)])

    def _tune(
        self, design: Design, y: Floats, splits: Sequence[Split], axes: Sequence[Floats]
    ) -> tuple[Point, int, Floats]:
        """Search one axis at a time, each with all the learner's candidates, until none gains."""
        best: Point = tuple(axis[len(axis) // 2] for axis in axes)
        tried: dict[Point, tuple[float, int, Floats]] = {}
        while True:
            start = best
            for place, axis in enumerate(axes or [np.empty(0)]):
                line = [(*best[:place], value, *best[place + 1 :]) for value in axis] or [best]
                new = [point for point in line if point not in tried]
                for point, path in zip(
                    new, self._inner_scores(design, y, splits, new), strict=True
                ):
                    etas = (self.calibrated_within(design, y, splits, scores) for scores in path)
                    losses = self._inner_losses(etas, y, splits)
                    candidate = int(np.nanargmin(losses))
                    tried[point] = losses[candidate], candidate, path[candidate]
                best = min(tried, key=lambda point: tried[point][0])
            if best == start:
                return best, *tried[best][1:]

    def _inner_scores(
        self, design: Design, y: Floats, splits: Sequence[Split], points: Sequence[Point]
    ) -> Floats:
        """Points by candidates by individuals by columns, each from a fit without them."""
        outcome = self.task.family(y)
        scores = np.empty((len(points), self.learner.candidate_count(), len(y), outcome.width))
        if any(step.learns for step in self.steps.values()):
            for split in splits if points else []:
                train, test = design.rows(split.train), design.rows(split.test)
                known = outcome.rows(split.train)
                for place, point in enumerate(points):
                    self._choose(design, point)
                    learnt = fit_steps(self.steps, train, known)
                    seen = _rejoined(design, split, learnt, apply_steps(self.steps, test))
                    scores[place][:, split.test] = self.learner.held_out(seen, outcome, split)
            return scores
        for place, point in enumerate(points):
            self._choose(design, point)
            seen = fit_steps(self.steps, design, outcome)
            for split in splits:
                scores[place][:, split.test] = self.learner.held_out(seen, outcome, split)
        return scores

    def calibrated_within(
        self, design: Design, y: Floats, splits: Sequence[Split], scores: Floats
    ) -> Floats:
        """Regress on the scores and the covariates, again without those who are predicted."""
        if not self.learner.needs_calibration:
            return scores
        design, outcome = replace(design, values=scores), self.task.family(y)
        eta = np.empty_like(scores)
        for split in splits:
            eta[split.test] = self.calibration.held_out(design, outcome, split)[0]
        return eta


def _varies(values: Floats) -> bool:
    return bool((np.fmax.reduce(values) > np.fmin.reduce(values)).any())


def _rejoined(whole: Design, split: Split, train: Design, test: Design) -> Design:
    """What the steps made of both sides of a split, in the rows of the `whole`."""
    order = np.argsort(np.r_[split.train, split.test])
    return replace(
        train,
        values=np.vstack([train.values, test.values])[order],
        covariates=np.vstack([train.covariates, test.covariates])[order],
        people=whole.people,
    )


def fit_steps(steps: Mapping[str, Step], design: Design, outcome: Family) -> Design:
    for step in steps.values():
        design = step.fit_transform(design, outcome)
    return design


def apply_steps(steps: Mapping[str, Step], design: Design) -> Design:
    for step in steps.values():
        design = step.transform(design)
    return design
