"""What every whole model is: a scikit-learn estimator from individuals to predictions."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from cohortgraph.arrays import Floats
from cohortgraph.data.individuals import Individuals
from cohortgraph.features.blocks import FeatureBlock
from cohortgraph.models.families import Cox
from cohortgraph.models.task import Task
from cohortgraph.validation.splits import Split, inner_splits


class Model(BaseEstimator):
    """`fit` sees the training individuals only, and so does every part."""

    task: Task
    features: Sequence[FeatureBlock]

    def fit(self, X: Individuals, y: Floats) -> Self:
        y = np.asarray(y, dtype=float).reshape(len(X), -1)
        eta = self.learn(self.with_features(X, learn=True), y, held_out=False)
        if self.task.horizon is not None:
            self.log_hazard_ = Cox(y).log_hazard_until(eta, self.task.horizon)
        return self

    def predict(self, X: Individuals) -> Floats:
        """A row an individual, which does not depend on who else is in `X`.

        It holds the value, the probability, or one for each class. For survival it holds the log
        relative hazard, and the risk of an event by the horizon.
        """
        return self.predicted_from(self.eta(self.with_features(X)))

    def predicted_from(self, eta: Floats) -> Floats:
        if self.task.horizon is None:
            return self.task.family.mean(eta)
        return np.hstack([eta, -np.expm1(-np.exp(np.minimum(eta + self.log_hazard_, 50)))])

    def with_features(self, X: Individuals, learn: bool = False) -> Individuals:
        """`X` with every feature set stored, so that none is computed twice."""
        X, stored = X if learn else X.unseen(), dict(X.stored)
        for block in self.features:
            if learn:
                block.fit(block.measurable(X))
            block.require_nodes(X)
            if block.key not in stored:
                stored[block.key] = block.held(block.measurable(X), trained=learn)
        return replace(X, stored=stored)

    def learn(self, X: Individuals, y: Floats, held_out: bool) -> Floats:
        """Fit on stored features, and return the training individuals' linear predictors.

        They come from the inner folds if `held_out`, and also whenever those were needed.
        """
        raise NotImplementedError

    def eta(self, X: Individuals) -> Floats:
        raise NotImplementedError

    def choices(self) -> list[dict[str, Any]]:
        """As for a `Part`, with each feature `set` given by its key."""
        raise NotImplementedError

    def selected(self) -> pd.DataFrame | None:
        return None

    def network_scores(self) -> pd.DataFrame | None:
        """If it chooses among patient networks: the last fit's score for each, by class."""
        return None

    def without_each(self, person: Individuals) -> dict[str, Floats] | None:
        """If its inputs are not its features: one person's linear predictor without each."""
        return None

    def without_each_added(self, person: Individuals) -> dict[tuple[str, str], Floats]:
        """The same for features that it makes itself, by their set's key and their metric."""
        return {}

    def warnings(self, X: Individuals) -> list[tuple[str, str]]:
        """Ids, each with what this kind of model makes doubtful about their score."""
        return []

    def context(self, person: Individuals) -> dict[str, pd.DataFrame]:
        """Tables that place one individual among the training individuals."""
        return {}

    def tables(self, X: Individuals) -> dict[str, pd.DataFrame]:
        """Describe the last fit, which was on `X` with its features stored."""
        return {}

    def _inner_splits(self, X: Individuals, y: Floats) -> list[Split]:
        task = self.task
        return inner_splits(
            len(y), task.family.strata(y), X.group_labels(), task.inner_folds, task.seed
        )

    def _inner_losses(self, etas: Iterable[Floats], y: Floats, splits: Sequence[Split]) -> Floats:
        folds = [(split.test, self.task.family(y[split.test])) for split in splits]
        return np.array([sum(fold.loss(eta[rows]) for rows, fold in folds) for eta in etas])
