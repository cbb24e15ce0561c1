"""A study of the threshold strategies, and of our intervals, where the truth is known.

The outcome depends on age and on the integral of a chosen weight function times the clustering
curve. Each replicate draws a cohort from a large population, validates the models as a
prediction analysis would, and tests the models fitted on that cohort on everyone else.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from cohortgraph.analyses.outcomes import Binary, Continuous, Outcome
from cohortgraph.analyses.prediction.fitting import predict_held_out
from cohortgraph.arrays import Floats, Integers
from cohortgraph.data.batches import Records
from cohortgraph.data.individuals import Individuals
from cohortgraph.data.simulated.series import simulate_series, simulated_ids
from cohortgraph.features.blocks import FeatureBlock
from cohortgraph.features.labels import feature_labels
from cohortgraph.features.sources import FeatureSource
from cohortgraph.models.chain import Chain
from cohortgraph.models.families import Binomial
from cohortgraph.models.functional import FunctionalRegression
from cohortgraph.models.regression import Linear
from cohortgraph.models.task import Task
from cohortgraph.models.thresholds import Average, BestThreshold, quadrature
from cohortgraph.networks.correlation import pearson
from cohortgraph.validation.intervals import Resampling
from cohortgraph.validation.splits import k_fold

GRID = np.arange(1, 21) / 40
POPULATION = 6000
AGE_SHARE = 0.1
BASELINE = "baseline_covariates"
SHAPES: dict[str, Callable[[Floats], Floats]] = {
    "flat": np.ones_like,
    "one_threshold": lambda grid: (np.arange(len(grid)) == len(grid) // 4) * 1.0,
    "sine": lambda grid: np.sin(2 * np.pi * (grid - grid[0]) / np.ptp(grid)),
    "none": np.zeros_like,
}


def _continuous(signal: Floats) -> tuple[Floats, Floats]:
    """Two equally likely outcomes have the mean and variance that R² depends on."""
    return np.stack([signal - 1, signal + 1]), np.full((2, len(signal)), 0.5)


def _binary(signal: Floats) -> tuple[Floats, Floats]:
    chance = Binomial.mean(signal * np.pi / np.sqrt(3))
    return np.stack([0 * signal, 0 * signal + 1]), np.stack([1 - chance, chance])


# By kind: the outcome, everyone's possible values with their chances, and a draw of the noise.
OUTCOMES: dict[str, tuple[Outcome, Callable[..., tuple[Floats, Floats]], Callable[..., Floats]]] = {
    "continuous": (
        Continuous("y"),
        _continuous,
        lambda rng, mean: mean + rng.normal(size=len(mean)),
    ),
    "binary": (
        Binary("y", "1"),
        _binary,
        lambda rng, mean: (mean + rng.logistic(size=len(mean)) * np.sqrt(3) / np.pi > 0) * 1.0,
    ),
}


@dataclass(frozen=True)
class Population:
    curves: Floats
    age: Floats

    @classmethod
    def draw(cls, size: int, seed: int) -> Self:
        from cohortgraph.graph.metrics.curves import threshold_curves

        networks = (
            pearson(simulate_series(id_, 40, 150, seed).to_numpy()) for id_ in simulated_ids(size)
        )
        curves = [threshold_curves(each, density=GRID, metrics="clustering") for each in networks]
        return cls(np.hstack(curves).T, np.random.default_rng(seed).normal(size=size))

    def individuals(self, rows: Integers) -> Individuals:
        ids = list(map(str, rows))
        labels = feature_labels(metric="clustering", threshold=GRID)
        stored = {"curves": Records(labels, dict(zip(ids, self.curves[rows], strict=True)))}
        layers = {"signal": Records(pd.DataFrame(), {})}
        return Individuals(pd.DataFrame({"age": self.age[rows]}, ids), layers, stored)

    def signal(self, shape: str, share: float) -> Floats:
        """In units of the noise, with `share` of the (latent) variance due to the network."""
        integral = (self.curves - self.curves.mean(axis=0)) @ (
            SHAPES[shape](GRID) * quadrature(GRID)
        )
        network = integral / (integral.std() or 1) * np.sqrt(share)
        return (network + np.sqrt(AGE_SHARE) * self.age) / np.sqrt(1 - share - AGE_SHARE)


def strategies(task: Task) -> dict[str, Chain]:
    curves = [FeatureBlock("curves", "signal", FeatureSource())]
    return {
        "average": Chain(task, curves, [()], {}, {"thresholds": Average()}, Linear()),
        "best": Chain(task, curves, [()], {}, {"thresholds": BestThreshold()}, Linear()),
        "functional": Chain(task, curves, [()], {}, {}, FunctionalRegression()),
        BASELINE: Chain(task, [], [], {}, {}, Linear()),
    }


@dataclass(frozen=True)
class Scenario:
    outcome: str
    weight: str
    size: int
    network_share: float
    folds: int
    repeats: int
    seed: int

    def replicate(self, population: Population, number: int) -> pd.DataFrame:
        """For each model, its performance and its gain: estimate, interval and truth."""
        generator = np.random.default_rng([self.seed, self.size, number, *self.weight.encode()])
        outcome, possible, draw = OUTCOMES[self.outcome]
        drawn, others = np.split(generator.permutation(len(population.age)), [self.size])
        signal, seed = (
            population.signal(self.weight, self.network_share),
            int(generator.integers(1 << 31)),
        )
        X, y = population.individuals(drawn), draw(generator, signal[drawn])[:, None]
        splits = k_fold(self.size, outcome.family.strata(y), None, self.folds, self.repeats, seed)
        name, measure = next(iter(outcome.measures().items()))
        rest, (values, chances) = population.individuals(others), possible(signal[others])
        held_out, truth = {}, {}
        for label, model in strategies(Task(outcome.family, ["age"], seed=seed)).items():
            held_out[label] = [predict_held_out(model, X, y, split) for split in splits]
            predicted = np.tile(model.fit(X, y).predict(rest), (2, 1))
            truth[label] = measure.function(
                values.reshape(-1, 1), predicted, chances.reshape(-1, 1)
            )[0]
        found = Resampling(y, splits, None, seed).estimates(held_out, {name: measure})
        rows = [(label, "performance", found[label][name], truth[label]) for label in found]
        rows += [
            (
                label,
                "difference",
                found[label][name] - found[BASELINE][name],
                true - truth[BASELINE],
            )
            for label, true in truth.items()
            if label != BASELINE
        ]
        where = {"weight": self.weight, "size": self.size, "replicate": number, "measure": name}
        return pd.DataFrame(
            where | {"model": label, "quantity": quantity, **estimate.interval(), "truth": true}
            for label, quantity, estimate, true in rows
        )


def summarise(replicates: pd.DataFrame) -> pd.DataFrame:
    """Means over the replicates of each scenario, and how often the interval held the truth."""
    return (
        replicates.assign(
            coverage=replicates["truth"].between(replicates["lower"], replicates["upper"]),
            width=replicates["upper"] - replicates["lower"],
        )
        .groupby(["weight", "size", "model", "measure", "quantity"], sort=False)
        .agg(
            replicates=("truth", "size"),
            truth=("truth", "mean"),
            estimate=("estimate", "mean"),
            width=("width", "mean"),
            coverage=("coverage", "mean"),
        )
        .reset_index()
    )
