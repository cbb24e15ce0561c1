"""What a score means for one person: what drove it, and whether they are like the training data."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats, Integers
from cohortgraph.data.batches import Records
from cohortgraph.data.events.stored import layer_of
from cohortgraph.data.individuals import Individuals
from cohortgraph.features.held import dense
from cohortgraph.models.columns import dense_blocks, spread
from cohortgraph.models.preparation import filled, mean_or_zero

if TYPE_CHECKING:
    from cohortgraph.models.base import Model

MARGIN = 1.2  # over the distance that 99% of the training individuals stay within
VALUES_AT_ONCE = 1 << 22


class Typical:
    """The training individuals' usual values of one feature set."""

    def fit(self, values: Floats, empty: Floats) -> None:
        self.mean_ = mean_or_zero(values)
        self.scale_ = spread(filled(values, self.mean_) if np.isnan(values.sum()) else values)
        self.most_empty_ = float(empty.max()) + 0.05
        self.limit_ = MARGIN * float(np.quantile(self.distance(values), 0.99))

    def distance(self, values: Floats) -> Floats:
        """The root mean square of each individual's known, standardised values."""
        squares, known = np.zeros((2, values.shape[0]))
        for places, block in dense_blocks(values):
            standard = (block - self.mean_[places]) / self.scale_[places]
            standard[gaps := np.isnan(standard)] = 0
            squares += np.einsum("ij,ij->i", standard, standard)
            known += gaps.shape[1] - np.count_nonzero(gaps, axis=1)
        return np.sqrt(squares / np.maximum(known, 1))


@dataclass
class Scorer:
    """A model fitted on everyone, with a summary of whom it learnt from."""

    model: Model
    columns: Sequence[str] = ()  # that it reads, beside the covariates

    def __post_init__(self) -> None:
        self._read = list(dict.fromkeys([*self.model.task.covariates, *self.columns]))
        self.typical = [Typical() for _ in self.model.features]

    def fit(self, X: Individuals, y: Floats) -> dict[str, pd.DataFrame]:
        """Returns the tables that describe the fit."""
        X = self.model.with_features(X, learn=True)
        self.model.fit(X, y)
        for typical, block in zip(self.typical, self.model.features, strict=True):
            typical.fit(block.values(X), _empty_shares(X, block.layer))
        numbers = X.table[self._read].select_dtypes("number")
        self.ranges_ = {name: _rounded_range(values) for name, values in numbers.items()}
        self.average_ = self.model.predict(X).mean(axis=0)
        gaps = [
            _gaps(block.labels(X), block.values(block.measurable(X))).assign(set=block.key)
            for block in self.model.features
        ]
        return self.model.tables(X) | ({"feature_checks": pd.concat(gaps)} if gaps else {})

    def warnings(self, X: Individuals, names: list[str]) -> Iterator[tuple[str, str]]:
        """Ids with what is unusual about them. `names` are those of the feature sets."""
        yield from self.model.warnings(X)
        for name in self._read:
            values = X.table[name]
            for person in values.index[values.isna()]:
                yield person, f"{name} is missing, so the score rests on less."
            if name in self.ranges_:
                low, high = self.ranges_[name]
                for person, value in values[(values < low) | (values > high)].items():
                    yield (
                        person,
                        f"{name} is {value:g}, outside the training range of {low:g} to {high:g}.",
                    )
        for name, typical, block in zip(names, self.typical, self.model.features, strict=True):
            distances, empty = typical.distance(block.transform(X)), _empty_shares(X, block.layer)
            for reader in block.readers:
                yield from reader.source.warnings(reader.measurable(X))
            for layer in dict.fromkeys(each.layer for each in block.readers):
                for row in np.flatnonzero(~X.has(layer)):
                    yield X.ids[row], f"The layer {layer} is missing, so the score rests on less."
            for row in np.flatnonzero(empty > typical.most_empty_):
                note = f"{empty[row]:.0%} of the layer {block.layer} is missing"
                yield X.ids[row], f"{note}, more than for anyone in training."
            for row in np.flatnonzero(distances > typical.limit_):
                note = f"{distances[row]:.1f} standard deviations from the mean"
                yield X.ids[row], f"The features {name} lie outside the training data: {note}."

    def drivers(self, person: Individuals, names: list[str], column: int) -> pd.Series:
        """How far each covariate, metric or node moves one column of the prediction.

        That is the prediction less the one with this input at its training average.
        """
        actual, effects = self.model.predict(person)[0, column], {}
        for name in self.model.task.covariates:
            table = person.table.assign(
                **{name: person.table[name].where(pd.Series(False, person.ids))}
            )
            effects[name] = actual - self.model.predict(replace(person, table=table))[0, column]
        if (etas := self.model.without_each(person)) is not None:
            changed = self.model.predicted_from(np.array(list(etas.values())))[:, column]
            effects |= dict(zip(etas, actual - changed, strict=True))
        else:
            effects |= self._feature_effects(person, names, column, actual)
        found = pd.Series(effects, dtype=float)
        return found[found.abs() > 1e-9].sort_values(key=abs, ascending=False)

    def _feature_effects(
        self, person: Individuals, names: list[str], column: int, actual: float
    ) -> dict[str, float]:
        effects: dict[str, float] = {}
        named = {block.key: name for name, block in zip(names, self.model.features, strict=True)}
        for (key, metric), eta in self.model.without_each_added(person).items():
            without = self.model.predicted_from(eta[None])[0, column]
            effects[f"{metric.replace('_', ' ')} ({named[key]})"] = actual - without
        for name, typical, block in zip(names, self.typical, self.model.features, strict=True):
            groups = list(_inputs(block.labels(person)).items()) * len(block.measurable(person))
            at_once = VALUES_AT_ONCE // len(typical.mean_) + 1
            for start in range(0, len(groups), at_once):
                some = groups[start : start + at_once]
                rows = np.repeat(block.transform(person), len(some), axis=0)
                for row, (_, positions) in zip(rows, some, strict=True):
                    row[positions] = typical.mean_[positions]
                copies = _copies(person, block.key, rows, [label for label, _ in some])
                changed = self.model.predict(copies)[:, column]
                effects |= {
                    f"{label} ({name})": actual - value
                    for (label, _), value in zip(some, changed, strict=True)
                }
        return effects


def _empty_shares(X: Individuals, layer: str) -> Floats:
    shares, has = np.zeros(len(X)), X.has(layer)
    if X.layers[layer].histories is None:
        shares[has] = [np.isnan(values).all(axis=0).mean() for values in X[has].layer(layer)]
    return shares


def _gaps(labels: pd.DataFrame, values: Floats) -> pd.DataFrame:
    """For each metric: the share of its values that are missing, and its highest mean."""
    missing, with_gaps = np.zeros(len(labels)), np.flatnonzero(np.isnan(values.sum(axis=0)))
    missing[with_gaps] = np.isnan(dense(values[:, with_gaps])).mean(axis=0)
    columns = labels.assign(missing=missing, highest_mean=mean_or_zero(values))
    by_metric = columns.groupby("metric", sort=False)
    return by_metric.agg({"missing": "mean", "highest_mean": "max"}).reset_index()


def _inputs(labels: pd.DataFrame) -> dict[str, Integers]:
    """The columns of each whole-network metric, and of each node with all its edges."""
    labels = labels.reset_index(drop=True)
    own = labels["node"].fillna(labels["metric"].str.replace("_", " "))
    ends = pd.concat([own, labels["other"].dropna()])
    return {str(name): rows.to_numpy() for name, rows in ends.groupby(ends).groups.items()}


def _copies(person: Individuals, key: str, rows: Floats, inputs: list[str]) -> Individuals:
    """The same person once for each row, which replaces their values of one feature set.

    Where a row's input is a code, it leaves their history too, which a neural model reads itself.
    """
    ids = list(map(str, range(len(rows))))
    stored = {
        name: Records(each.labels, dict.fromkeys(ids, each.matrix(person.ids)[0]))
        for name, each in person.stored.items()
    }
    stored[key] = Records(stored[key].labels, dict(zip(ids, rows, strict=True)))
    table = person.table.iloc[np.zeros(len(rows), int)].set_axis(ids)
    layers = dict(person.layers)
    for name in (name for name, layer in person.layers.items() if layer.histories is not None):
        copied = person.histories(name).take(np.zeros(len(rows), int))
        copied = copied.only(copied.codes[copied.code] != pd.Index(inputs)[copied.patient])
        layers[name] = layer_of(replace(copied, ids=table.index))
    return replace(person, table=table, layers=layers, stored=stored)


def _rounded_range(values: pd.Series) -> list[float]:
    """Rounded outwards, so that it gives away nobody's own value."""
    unit = 10.0 ** (math.floor(math.log10(values.max() - values.min() or 1)) - 1)
    ends = math.floor(values.min() / unit + 1e-9), math.ceil(values.max() / unit - 1e-9)
    return [float(f"{end * unit:.12g}") for end in ends]
