"""Tables of held-out predictions, of performance, and of its differences between models."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from cohortgraph.analyses.sample import Sample
from cohortgraph.arrays import Floats
from cohortgraph.validation.intervals import Estimate, HeldOut, Resampling
from cohortgraph.validation.measures import Measure

FEWEST_IN_SUBGROUP = 10
SUBGROUP_MEASURES = ("auc", "r2", "concordance", "rmse", "brier", "calibration_intercept")

Estimates = Mapping[str, Mapping[str, Estimate]]  # by model and measure


def resampling(sample: Sample, seed: int) -> Resampling:
    y = sample.outcome.for_measures(sample.y)
    groups = sample.independent_groups
    outcomes = len(set(groups)) if groups is not None and sample.shares_outcomes else None
    sites = sample.group_labels if groups is None else None
    return Resampling(y, sample.splits, groups, seed, outcomes=outcomes, sites=sites)


def main_measure(sample: Sample) -> dict[str, Measure]:
    return dict([next(iter(sample.outcome.measures().items()))])


def main_score(sample: Sample, held_out: HeldOut) -> float:
    once = replace(resampling(sample, 0), resamples=0)
    return float(once.draws([held_out], main_measure(sample))[0, 0, 0])


def resampling_notes(sample: Sample) -> list[str]:
    if sample.groups is None:
        return []
    if sample.independent_groups is not None:
        return [f"The intervals resample whole groups of {sample.groups.name}."]
    tested = sample.groups.iloc[np.concatenate([split.test for split in sample.splits])].nunique()
    if tested == 1:
        return [
            f"One group of {sample.groups.name} was tested, so the intervals hold for it alone. To "
            "see how far others differ, test on several."
        ]
    return [
        f"The intervals allow for how much the {tested} tested groups of "
        f"{sample.groups.name} differ, and are for the average over such groups. With so few, "
        "they can be wide."
    ]


def prediction_table(
    sample: Sample, models: Mapping[str, HeldOut], cohort: str, for_ranking: bool = False
) -> pd.DataFrame:
    places = [
        place for place, split in enumerate(sample.splits) if split.for_ranking == for_ranking
    ]
    splits = [sample.splits[place] for place in places]
    rows, sizes = np.concatenate([s.test for s in splits]), [len(s.test) for s in splits]
    shared = {
        "cohort": cohort,
        "repeat": np.repeat([split.repeat for split in splits], sizes),
        "fold": np.repeat([split.fold for split in splits], sizes),
        "id": sample.table.index[rows],
        **sample.outcome.observed(sample.y[rows]),
    }
    stacked = {name: np.vstack([each[place] for place in places]) for name, each in models.items()}
    return pd.concat(
        pd.DataFrame({"model": name, **shared, **sample.outcome.predicted(predicted)})
        for name, predicted in stacked.items()
    )


def performance_table(estimates: Estimates, **labels: object) -> pd.DataFrame:
    return pd.DataFrame(
        {"model": name, **labels, "measure": measure, **estimate.interval()}
        for name, by_measure in estimates.items()
        for measure, estimate in by_measure.items()
    )


def comparison_table(
    estimates: Estimates,
    measures: Mapping[str, Measure],
    baselines: Sequence[str],
    cohort: str,
) -> pd.DataFrame:
    """Each model's paired difference from each baseline."""
    rows = []
    for place, baseline in enumerate(baselines):
        rivals = [name for name in estimates if name not in baselines[: place + 1]]
        # Identical chains are one comparison, and a baseline's twin is none.
        count = max(len({id(estimates[name]) for name in rivals} - {id(estimates[baseline])}), 1)
        for name in rivals:
            for label, measure in measures.items():
                if measure.better:
                    found = (estimates[name][label] - estimates[baseline][label]).interval(count)
                    rounding = 1e-9 * abs(estimates[baseline][label].draws[0])
                    side = int(found["lower"] > rounding) - int(found["upper"] < -rounding)
                    verdict = ("unclear", "better", "worse")[side * measure.better]
                    where = {
                        "model": name,
                        "baseline": baseline,
                        "cohort": cohort,
                        "measure": label,
                    }
                    rows.append(where | found | {"verdict": verdict})
    return pd.DataFrame(rows).rename(columns={"estimate": "difference"})


def subgroup_tables(
    sample: Sample, models: Mapping[str, HeldOut], subgroups: pd.DataFrame, cohort: str, seed: int
) -> Iterator[pd.DataFrame]:
    """The same held-out predictions, judged within each subgroup that is large enough."""
    every = sample.outcome.measures()
    measures = {name: measure for name, measure in every.items() if name in SUBGROUP_MEASURES}
    tested = np.isin(np.arange(len(sample.y)), np.concatenate([s.test for s in sample.splits]))
    for column, labels in subgroups.items():
        for level in labels.dropna().sort_values().unique():
            among = (labels == level).to_numpy() & tested
            if among.sum() >= FEWEST_IN_SUBGROUP:
                found = replace(resampling(sample, seed), among=among).estimates(models, measures)
                yield performance_table(
                    found, cohort=cohort, variable=column, level=level, individuals=among.sum()
                )


def threshold_table(
    sample: Sample, grid: Sequence[float], by_split: Sequence[Floats], seed: int
) -> pd.DataFrame:
    """The main measure at each single threshold. `by_split`: thresholds by people by columns."""
    models = {str(at): [split[place] for split in by_split] for place, at in enumerate(grid)}
    table = performance_table(resampling(sample, seed).estimates(models, main_measure(sample)))
    return table.rename(columns={"model": "threshold"})
