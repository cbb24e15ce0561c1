"""Match scores learn from outcomes, so they are a step of the chain and are cross-fitted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cohortgraph.arrays import Array, Floats
from cohortgraph.data.events.histories import Histories
from cohortgraph.errors import InputError
from cohortgraph.features.labels import edge_metric, feature_labels
from cohortgraph.models.design import Design, Step
from cohortgraph.models.families import Family
from cohortgraph.networks.records.matching import DiseaseNetwork, Profiles
from cohortgraph.networks.records.temporal import require_same_unit
from cohortgraph.validation.splits import inner_splits

LISTED = 200  # codes, and as many pairs, in the table of the network


@dataclass(eq=False)
class MatchScores(Step):
    """Adds columns to a design. A training patient's come from a network built without them."""

    set: int
    layer: str
    min_patients: int
    scores: Sequence[str]
    pairs: str
    within: float | None
    weight: str
    pooling: str
    folds: int
    seed: int

    def fit_transform(self, design: Design, outcome: Family) -> Design:
        X = design.individuals()
        return self._added(
            design, self.cross_fit(X.histories(self.layer), outcome, X.group_labels())
        )

    def transform(self, design: Design) -> Design:
        return self._added(design, self.score(design.individuals().histories(self.layer)))

    def cross_fit(self, histories: Histories, outcome: Family, groups: Array | None) -> Floats:
        """Learn the network of all these patients, and return their cross-fitted scores."""
        histories, y = histories.with_codes(histories.vocabulary()), outcome.y
        profiles, self.dated_ = self._profiles(histories), histories.dated
        if not profiles.pairs.nnz and {*self.scores} != {"node"}:
            raise InputError(
                "No training patient has a pair of codes to match. For histories of one visit, "
                "set `pairs: together` or `scores: node`."
            )
        values = np.empty((len(y), len(self.scores) * outcome.width))
        for split in inner_splits(len(y), outcome.strata(y), groups, self.folds, self.seed):
            network = self._network(profiles.take(split.train), outcome.rows(split.train))
            values[split.test] = self._match(network, profiles.take(split.test))
        whole = self._network(profiles, outcome)
        codes, pairs = (each.sum(axis=0) for each in (profiles.codes, profiles.pairs))
        common, kept = codes >= self.min_patients, whole.edges.any(axis=1)
        self.codes_, self.mean_ = histories.codes[common].tolist(), values.mean(axis=0)
        self.nodes_, self.modules_ = whole.nodes[common], whole.modules[common]
        self.ends_, self.edges_ = (np.cumsum(common) - 1)[profiles.ends[:, kept]], whole.edges[kept]
        self._patients = np.concatenate([codes[common], pairs[kept]]).astype(int)
        return values

    def score(self, histories: Histories) -> Floats:
        """Of new patients. Their unknown codes and pairs have no weight, but count in a mean."""
        if self.within:
            require_same_unit(histories, self.dated_)
        codes = pd.Index(sorted({*self.codes_, *histories.vocabulary()}), dtype="str")
        profiles, known = (
            self._profiles(histories.with_codes(codes)),
            codes.get_indexer(self.codes_),
        )
        width = self.nodes_.shape[1]
        nodes, modules = np.zeros((len(codes), width)), -1 - np.indices((len(codes), width))[0]
        nodes[known], modules[known] = self.nodes_, self.modules_
        key = np.array([len(codes), 1])
        places = pd.Index(key @ known[self.ends_]).get_indexer(key @ profiles.ends)
        edges = np.vstack([self.edges_, np.zeros(width)])[places]
        return self._match(DiseaseNetwork(nodes, edges, modules), profiles)

    def added_means(self) -> Floats:
        return self.mean_

    def labels(self) -> pd.DataFrame:
        width = self.nodes_.shape[1]
        classes = [f"_class_{each + 1}" for each in range(width)] if width > 1 else [""]
        return feature_labels(metric=[f"{s}_match{c}" for s in self.scores for c in classes])

    def tables(self) -> dict[str, pd.DataFrame]:
        """The heaviest codes and pairs; with several classes, those of the last."""
        codes = np.array(self.codes_)
        metric = edge_metric("pair", self.pairs != "together")
        parts = [
            feature_labels(metric="code", node=codes),
            feature_labels(metric=metric, node=codes[self.ends_[0]], other=codes[self.ends_[1]]),
        ]
        weight = np.vstack([self.nodes_, self.edges_])[:, -1]
        table = pd.concat(parts, ignore_index=True).drop(columns="threshold")
        table = table.assign(set=self.set, patients=self._patients, weight=weight)
        table = table.sort_values("weight", key=abs, ascending=False, kind="stable")
        return {"disease_network": table.groupby("metric").head(LISTED)}

    def _profiles(self, histories: Histories) -> Profiles:
        return Profiles.of(histories, self.pairs, self.within)

    def _network(self, profiles: Profiles, outcome: Family) -> DiseaseNetwork:
        residuals = outcome.residuals()
        if outcome.quadratic:  # a measurement's unit must not matter
            residuals /= residuals.std() or 1
        clustered = "cluster" in self.scores
        return DiseaseNetwork.of(profiles, residuals, self.weight, self.min_patients, clustered)

    def _match(self, network: DiseaseNetwork, profiles: Profiles) -> Floats:
        return network.match(profiles, self.scores, self.pooling == "mean")

    def _added(self, design: Design, values: Floats) -> Design:
        labels = pd.concat([design.labels, self.labels().assign(set=self.set)], ignore_index=True)
        return replace(design, values=np.hstack([design.values, values]), labelling=lambda: labels)
