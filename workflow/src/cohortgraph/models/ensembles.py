"""Models made of other models, judged by their predictions in the inner folds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from cohortgraph.arrays import Floats
from cohortgraph.data.individuals import Individuals
from cohortgraph.features.blocks import FeatureBlock
from cohortgraph.models.base import Model
from cohortgraph.models.task import Task


class Ensemble(Model):
    """The `members` share their blocks with `features`."""

    def __init__(
        self, task: Task, features: Sequence[FeatureBlock], members: Sequence[Model]
    ) -> None:
        self.task = task
        self.features = features
        self.members = members

    def _held_out(self, X: Individuals, y: Floats) -> Floats:
        return np.array([member.learn(X, y, held_out=True) for member in self.members])


class Stack(Ensemble):
    """The weighted mean of the members' linear predictors that has the least inner-fold loss."""

    def learn(self, X: Individuals, y: Floats, held_out: bool) -> Floats:
        etas, outcome, count = self._held_out(X, y), self.task.family(y), len(self.members)
        equal = np.full(count, 1 / count)
        scale = max(outcome.loss(etas.mean(axis=0)), 1e-300)

        def objective(weights: Floats) -> tuple[float, Floats]:
            eta = np.tensordot(weights, etas, 1)
            slope = np.tensordot(etas, outcome.derivatives(eta)[0])
            return outcome.loss(eta) / scale, slope / scale

        self.weights_ = minimize(
            objective,
            equal,
            jac=True,
            method="SLSQP",
            bounds=[(0, 1)] * count,
            constraints={"type": "eq", "fun": lambda weights: weights.sum() - 1},
            options={"ftol": 1e-12},
        ).x.round(9)
        return np.tensordot(self.weights_, etas, 1)

    def eta(self, X: Individuals) -> Floats:
        return np.tensordot(self.weights_, [member.eta(X) for member in self.members], 1)

    def without_each_added(self, person: Individuals) -> dict[tuple[str, str], Floats]:
        etas: dict[tuple[str, str], Floats] = {}
        for member, weight in zip(self.members, self.weights_, strict=True):
            for key, eta in member.without_each_added(person).items():
                etas[key] = etas.get(key, self.eta(person)[0]) + weight * (
                    eta - member.eta(person)[0]
                )
        return etas

    def choices(self) -> list[dict[str, Any]]:
        return [
            {"setting": "weight", "member": place, "value": weight}
            for place, weight in enumerate(self.weights_)
        ]

    def network_scores(self) -> pd.DataFrame | None:
        """Those of the first member that has any, so that every fold gives the same member's."""
        scores = (member.network_scores() for member in self.members)
        return next((each for each in scores if each is not None), None)

    def warnings(self, X: Individuals) -> list[tuple[str, str]]:
        used = (each for each, weight in zip(self.members, self.weights_, strict=True) if weight)
        return list(dict.fromkeys(note for member in used for note in member.warnings(X)))

    def context(self, person: Individuals) -> dict[str, pd.DataFrame]:
        """That of the heaviest member that has one."""
        heaviest = (place for place in np.argsort(-self.weights_) if self.weights_[place] > 0)
        return next(filter(None, (self.members[each].context(person) for each in heaviest)), {})

    def tables(self, X: Individuals) -> dict[str, pd.DataFrame]:
        """The members' features, each share scaled by its member's weight, and netDx's tables."""
        tables = [member.tables(X) for member in self.members]
        of_networks = next((each for each in tables if "network_members" in each), {})
        shares = [
            each["importance"].assign(share=each["importance"]["share"] * weight)
            for each, weight in zip(tables, self.weights_, strict=True)
            if weight > 0 and "importance" in each
        ]
        if not shares:
            return of_networks
        labels = [name for name in shares[0] if name not in ("share", "pattern", "weight")]
        grouped = pd.concat(shares).groupby(labels, dropna=False, sort=False)
        importance = grouped.agg({"pattern": "mean", "share": "sum"}).reset_index()
        return of_networks | {"importance": importance}


class Choice(Ensemble):
    """The member with the least inner-fold loss."""

    def learn(self, X: Individuals, y: Floats, held_out: bool) -> Floats:
        etas, splits = self._held_out(X, y), self._inner_splits(X, y)
        self.chosen_ = int(np.argmin(self._inner_losses(etas, y, splits)))
        return etas[self.chosen_]

    def eta(self, X: Individuals) -> Floats:
        return self.members[self.chosen_].eta(X)

    def choices(self) -> list[dict[str, Any]]:
        return [
            {"setting": "choice", "member": place, "value": float(place == self.chosen_)}
            for place in range(len(self.members))
        ]

    def selected(self) -> pd.DataFrame | None:
        return self.members[self.chosen_].selected()

    def network_scores(self) -> pd.DataFrame | None:
        return self.members[self.chosen_].network_scores()

    def without_each(self, person: Individuals) -> dict[str, Floats] | None:
        return self.members[self.chosen_].without_each(person)

    def without_each_added(self, person: Individuals) -> dict[tuple[str, str], Floats]:
        return self.members[self.chosen_].without_each_added(person)

    def context(self, person: Individuals) -> dict[str, pd.DataFrame]:
        return self.members[self.chosen_].context(person)

    def warnings(self, X: Individuals) -> list[tuple[str, str]]:
        return self.members[self.chosen_].warnings(X)

    def tables(self, X: Individuals) -> dict[str, pd.DataFrame]:
        return self.members[self.chosen_].tables(X)
