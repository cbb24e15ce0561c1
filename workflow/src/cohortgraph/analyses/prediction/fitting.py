"""Fit a model on each training fold and predict those who were held out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from cohortgraph.analyses.prediction.network_scores import consistency, pathway_map
from cohortgraph.arrays import Floats
from cohortgraph.data.individuals import Individuals
from cohortgraph.validation.splits import Split

if TYPE_CHECKING:
    from cohortgraph.models.base import Model
    from cohortgraph.models.chain import Chain


@dataclass
class Fits:
    """What some of a model's fits gave, by the place of their split."""

    predictions: dict[int, Floats] = field(default_factory=dict)
    choices: dict[int, list[dict[str, Any]]] = field(default_factory=dict)
    selected: dict[int, pd.DataFrame] = field(default_factory=dict)
    network_scores: dict[int, pd.DataFrame] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # of the fit on everyone

    def add_split(self, model: Model, X: Individuals, y: Floats, place: int, split: Split) -> None:
        self.predictions[place] = predict_held_out(model, X, y, split)
        if not split.for_ranking:
            self.choices[place] = model.choices()
            if (selected := model.selected()) is not None:
                self.selected[place] = selected
            if (scores := model.network_scores()) is not None:
                self.network_scores[place] = scores

    def merge(self, other: Fits) -> None:
        self.predictions |= other.predictions
        self.choices |= other.choices
        self.selected |= other.selected
        self.network_scores |= other.network_scores
        self.tables |= other.tables

    def all_tables(self, splits: Sequence[Split]) -> dict[str, pd.DataFrame]:
        tables = dict(self.tables)
        if "importance" in tables:
            tables |= importance_totals(tables["importance"])
        if choices := [
            {"repeat": splits[place].repeat, "fold": splits[place].fold, **choice}
            for place in sorted(self.choices)
            for choice in self.choices[place]
        ]:
            tables["choices"] = pd.DataFrame(choices)
        if self.selected:
            kept = pd.concat(labels.drop_duplicates() for labels in self.selected.values())
            counts = kept.groupby(list(kept), dropna=False).size().rename("folds").reset_index()
            counts["share"] = counts["folds"] / len(self.selected)
            tables["selection"] = counts.sort_values("folds", ascending=False, kind="stable")
        members = tables.pop("network_members", None)
        if self.network_scores:
            by_fold = [self.network_scores[place] for place in sorted(self.network_scores)]
            tables["network_scores"] = scores = consistency(by_fold)
            tables |= {} if members is None else pathway_map(scores, members)
        return tables

    @property
    def held_out(self) -> list[Floats]:
        return [self.predictions[place] for place in sorted(self.predictions)]


def predict_held_out(model: Model, X: Individuals, y: Floats, split: Split) -> Floats:
    return model.fit(X[split.train], y[split.train]).predict(X[split.test])


def predict_at_each_threshold(
    chain: Chain, X: Individuals, y: Floats, split: Split, grid: Floats
) -> Floats:
    """Thresholds by held-out individuals by columns, for a chain with one open threshold."""
    outcomes = y[split.train]
    train = chain.prepare(chain.with_features(X[split.train], learn=True), outcomes)
    test, predictions = chain.prepared(chain.with_features(X[split.test])), []
    for threshold in grid:
        chain.fit_at(train, outcomes, (threshold,))
        predictions.append(chain.task.family.mean(chain.eta_of(test)))
    return np.array(predictions)


def importance_totals(importance: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The features' shares, summed by node (half of an edge to each end) and by threshold."""
    halved = importance.assign(share=importance["share"] / (1 + importance["other"].notna()))
    ends = pd.concat([halved, halved.assign(node=halved["other"])])
    by_node = (
        ends.groupby(["set", "node"])["share"].sum().sort_values(ascending=False, kind="stable")
    )
    by_threshold = importance.groupby(["set", "threshold"])["share"].sum()
    totals = {"importance_by_node": by_node, "importance_by_threshold": by_threshold}
    return {name: total.reset_index() for name, total in totals.items() if len(total)}
