"""netDx as a chain, which brings the inner loop, the calibration and the covariates."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats, Integers
from cohortgraph.data.individuals import Individuals
from cohortgraph.features.blocks import FeatureBlock
from cohortgraph.features.labels import feature_labels, network_title
from cohortgraph.features.patient_networks import PatientNetworks
from cohortgraph.models.chain import Chain
from cohortgraph.models.design import Design
from cohortgraph.models.netdx import explanation
from cohortgraph.models.netdx.edges import Similarities
from cohortgraph.models.netdx.learner import LabelPropagation
from cohortgraph.models.preparation import FillGaps
from cohortgraph.models.task import Task
from cohortgraph.networks.patients.affinity import require_neighbours


class NetDx(Chain):
    """The similarities use no outcome and are fitted once. All that follows is fitted again in
    each inner fold, whose held-out patients are attached as new ones would be."""

    learner: LabelPropagation

    def __init__(
        self,
        task: Task,
        features: Sequence[FeatureBlock],
        networks: Sequence[PatientNetworks],
        **settings: Any,
    ) -> None:
        learner = LabelPropagation(self._current, seed=task.seed, **settings)
        super().__init__(task, features, [], {"gaps": FillGaps()}, {}, learner)
        self.networks = networks
        self._similarities: Similarities | None = None

    def prepare(self, X: Individuals, y: Floats) -> Design:
        require_neighbours(max(self.learner.neighbours, default=0), len(X))
        self.ids_, self.outcomes_, self._similarities = np.array(X.ids, str), y, None
        for network in self.networks:
            network.fit(X)
        return super().prepare(X, y)

    def eta(self, X: Individuals) -> Floats:
        return self._calibrated(self.prepared(X), self.learner.pulls(self._rows(X)).sum(axis=0))

    def network_scores(self) -> pd.DataFrame:
        learner, names = self.learner, self._names()
        weights = np.zeros(learner.scores_.shape)
        weights[learner.used_] = learner.weights_
        table = names.merge(pd.DataFrame({"class": range(len(weights.T))}), "cross")
        scores = learner.scores_.ravel()
        return table.assign(
            score=scores,
            queries=learner.queries,
            chosen=scores >= learner.min_score_,
            weight=weights.ravel(),
        )

    def tables(self, X: Individuals) -> dict[str, pd.DataFrame]:
        return {
            "network_checks": pd.concat(each.checks() for each in self.networks),
            "network_weights": self.network_scores().query("weight > 0"),
            "network_members": pd.concat(explanation.members(each, X) for each in self.networks),
        }

    def without_each(self, person: Individuals) -> dict[str, Floats]:
        pulls = self.learner.pulls(self._rows(person))[:, 0]
        copies = self.prepared(person).rows(np.zeros(len(pulls), int))
        etas = self._calibrated(copies, pulls.sum(axis=0) - pulls)
        return dict(zip(self._titles()[self.learner.used_], etas, strict=True))

    def warnings(self, X: Individuals) -> list[tuple[str, str]]:
        links = self.learner.pulls(self._rows(X))[..., 1].sum(axis=(0, 2))
        note = "No network links them to a training individual, so the networks say nothing."
        return [(X.ids[row], note) for row in np.flatnonzero(links == 0)]

    def context(self, person: Individuals) -> dict[str, pd.DataFrame]:
        learner, rows, eta = self.learner, self._rows(person), self.eta(person)[0]
        own = int(eta[0] > self.turning_point_) if learner.is_two_sided_ else int(eta.argmax())
        weights = learner.weights_.mean(axis=1)
        edges = sum(weights[places] @ each[:, 0] for places, each in learner.edges(rows))
        members = np.flatnonzero(learner.labels_[:, own] > 0)
        networks = learner.used_[learner.weights_[:, own] > 0]
        similarities = self._current()
        tables = {
            "neighbours": explanation.neighbours(np.asarray(edges), self.ids_, self.outcomes_),
            "networks": explanation.networks_against_class(
                similarities, rows, networks, members, self._titles()
            ),
            "variables": explanation.variables_against_class(
                similarities, person, networks, members
            ),
        }
        return {name: table.assign(**{"class": own}) for name, table in tables.items()}

    def learn(self, X: Individuals, y: Floats, held_out: bool) -> Floats:
        eta = super().learn(X, y, held_out)
        # Above it, a patient counts to the higher of two classes.
        self.turning_point_ = 0.0 if self.task.family.kind == "binary" else float(eta.mean())
        return eta

    def _current(self) -> Similarities:
        self._similarities = self._similarities or Similarities(self.networks)
        return self._similarities

    def _rows(self, X: Individuals) -> Callable[[Integers], Floats]:
        return partial(self._current().to, values=[each.values(X) for each in self.networks])

    def _calibrated(self, design: Design, pulls: Floats) -> Floats:
        return self.calibration.predict(replace(design, values=self.learner.scores(pulls)))

    def _assemble(self, X: Individuals) -> Design:
        labels = feature_labels(metric=["place"]).assign(set=0)
        covariates = self.covariates.transform(X.table), self.covariates.names()
        return Design(np.arange(len(X), dtype=float)[:, None], lambda: labels, *covariates, X.table)

    def _names(self) -> pd.DataFrame:
        rows = [(each.name, part) for each in self.networks for part in each.names_]
        return pd.DataFrame(rows, columns=["network", "part"])

    def _titles(self) -> pd.Index:
        return pd.Index(network_title(*row) for row in self._names().to_numpy())
