"""ROC, calibration and decision curves of one model's held-out predictions."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from cohortgraph.analyses.outcomes import Part
from cohortgraph.analyses.prediction.performance import resampling
from cohortgraph.analyses.sample import Sample
from cohortgraph.arrays import Floats
from cohortgraph.validation.classification import net_benefit
from cohortgraph.validation.intervals import HeldOut, interval
from cohortgraph.validation.measures import Measure, roc_curve

RATES = np.arange(101) / 100
RISK_THRESHOLDS = np.arange(1, 100) / 100
CURVE_RESAMPLES = 500


def diagnostic_tables(
    sample: Sample, held_out: HeldOut, seed: int
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each kind of curve, for each class; for survival, at the horizon."""
    resampled = replace(resampling(sample, seed), resamples=CURVE_RESAMPLES)
    folds = [
        (resampled.y[split.test], predicted)
        for split, predicted in zip(sample.splits, held_out, strict=True)
        if not split.for_ranking
    ]
    pooled = tuple(np.vstack(each) for each in zip(*folds, strict=True))
    for name, part in sample.outcome.parts(*pooled).items():

        def draws(function: Callable[[Floats, Floats, Floats], Floats], name: str = name) -> Floats:
            def of_part(y: Floats, predicted: Floats, weights: Floats) -> Floats:
                observed, chance, weight = sample.outcome.parts(y, predicted)[name]
                return function(observed, chance, weights * weight)

            return resampled.draws([held_out], {"": Measure(of_part, 0)})[0, 0]

        tables = {"calibration": _calibration(part, len(sample.y), draws)}
        if sample.outcome.classes:
            within = [pooled] if sample.splits[-1].for_ranking else folds
            tables["roc"] = _roc([sample.outcome.parts(*fold)[name] for fold in within])
            tables["decision"] = _decision(part, draws)
        for kind, table in tables.items():
            yield kind, table.assign(**{"class": name}) if name else table


Draws = Callable[[Callable[[Floats, Floats, Floats], Floats]], Floats]


def _calibration(part: Part, size: int, draws: Draws) -> pd.DataFrame:
    """The mean outcome in up to ten groups of equal size, by prediction."""
    predicted = part[1][:, 0]
    count = int(np.clip(size // 25, 3, 10))
    edges = np.unique(np.quantile(predicted, np.arange(1, count) / count))
    groups = pd.Series(predicted).groupby(np.searchsorted(edges, predicted)).mean()

    def observed(y: Floats, predicted: Floats, weights: Floats) -> Floats:
        members = np.searchsorted(edges, predicted[:, 0]) == groups.index.to_numpy()[:, None]
        return (members * y[:, 0]) @ weights / (members @ weights)

    table = pd.DataFrame(map(interval, draws(observed))).rename(columns={"estimate": "observed"})
    return table.assign(predicted=groups.to_numpy())[["predicted", "observed", "lower", "upper"]]


def _roc(folds: list[Part]) -> pd.DataFrame:
    """Averaged over the folds at each false positive rate, as their AUCs are."""
    curves = pd.DataFrame([roc_curve(*fold, RATES) for fold in folds])
    return pd.DataFrame({"false_positive_rate": RATES, "sensitivity": curves.mean()})


def _decision(part: Part, draws: Draws) -> pd.DataFrame:
    y, predicted, weight = part
    benefit = draws(partial(net_benefit, thresholds=RISK_THRESHOLDS))
    everyone = net_benefit(y, np.ones_like(predicted), weight * np.ones_like(y), RISK_THRESHOLDS)
    table = pd.DataFrame(map(interval, benefit)).rename(columns={"estimate": "net_benefit"})
    table.insert(0, "risk_threshold", RISK_THRESHOLDS)
    return table.assign(treat_all=everyone[:, 0])
