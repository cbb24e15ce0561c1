"""Test each feature's association with an outcome, given the covariates."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from cohortgraph.analyses.sample import FEWEST_INDIVIDUALS, Sample
from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.models.inference import score_tests
from cohortgraph.models.preparation import Covariates, filled, mean_or_zero

CORRECTIONS = {"fdr": "fdr_bh", "holm": "holm", "bonferroni": "bonferroni"}
TESTS = ["statistic", "direction", "p_value"]


def association_table(
    sample: Sample, features: Mapping[str, tuple[pd.DataFrame, Floats]], correction: str
) -> pd.DataFrame:
    """A row a feature, corrected over all of them. `features`: labels and values, by set."""
    from statsmodels.stats.multitest import multipletests

    coding = Covariates(sample.covariates)
    coding.fit(sample.table)
    covariates = coding.transform(sample.table)
    covariates = filled(covariates, mean_or_zero(covariates))
    table = pd.concat(
        labels.assign(features=name, **_tests(sample, covariates, values))
        for name, (labels, values) in features.items()
    )
    table.insert(0, "features", table.pop("features"))
    adjusted = table["p_value"].to_numpy(copy=True)
    if (tested := ~np.isnan(adjusted)).any():
        adjusted[tested] = multipletests(adjusted[tested], method=CORRECTIONS[correction])[1]
    return table.assign(adjusted_p_value=adjusted).sort_values("p_value", kind="stable")


def _tests(sample: Sample, covariates: Floats, values: Floats) -> dict[str, Array]:
    """Each feature is tested on those who have it. Too few, or no variation, leave no test."""
    tests, counts = np.full((values.shape[1], len(TESTS)), np.nan), np.zeros(values.shape[1], int)
    for rows, columns in _by_who_has_them(values):
        y, counts[columns] = sample.y[rows], rows.sum()
        is_enough = len(y) >= covariates.shape[1] + FEWEST_INDIVIDUALS
        if is_enough and 0 not in sample.outcome.counts(y).values():
            own = (
                values
                if rows.all() and columns.size == counts.size
                else values[np.ix_(rows, columns)]
            )
            tests[columns] = score_tests(sample.outcome.family(y), covariates[rows], own)[TESTS]
    tests[tests[:, 0] == 0] = np.nan
    return {"individuals": counts, **dict(zip(TESTS, tests.T, strict=True))}


def _by_who_has_them(values: Floats) -> Iterator[tuple[Array, Integers]]:
    """Sets of columns, each with the rows in which they are known."""
    has_gaps = np.isnan(values.sum(axis=0))
    yield np.ones(len(values), bool), np.flatnonzero(~has_gaps)
    known = ~np.isnan(values[:, has_gaps])
    patterns = pd.Series([column.tobytes() for column in np.packbits(known, axis=0).T])
    for places in patterns.groupby(patterns).indices.values():
        yield known[:, places[0]], np.flatnonzero(has_gaps)[places]
