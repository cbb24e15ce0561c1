"""Test each feature's association with an outcome, given the covariates."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cohortgraph.analyses.sample import FEWEST_INDIVIDUALS, Sample
from cohortgraph.arrays import Floats
from cohortgraph.models.inference import score_tests
from cohortgraph.models.preparation import Covariates, filled, mean_or_zero

CORRECTIONS = {"fdr": "fdr_bh", "holm": "holm", "bonferroni": "bonferroni"}
COLUMNS_AT_ONCE = 2000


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
        labels.reset_index(drop=True).join(_tests(sample, covariates, values)).assign(features=name)
        for name, (labels, values) in features.items()
    )
    table.insert(0, "features", table.pop("features"))
    table["adjusted_p_value"], tested = np.nan, table["p_value"].notna().to_numpy()
    if tested.any():
        adjusted = multipletests(table["p_value"][tested], method=CORRECTIONS[correction])[1]
        table.loc[tested, "adjusted_p_value"] = adjusted
    return table.sort_values("p_value", kind="stable")


def _tests(sample: Sample, covariates: Floats, values: Floats) -> pd.DataFrame:
    """Each feature is tested on those who have it. Too few, or no variation, leave no test."""
    known = ~np.isnan(values)
    results = pd.DataFrame({"individuals": known.sum(axis=0)})
    results[["statistic", "direction", "p_value"]] = np.nan
    patterns = pd.Series([column.tobytes() for column in np.packbits(known, axis=0).T])
    for columns in patterns.groupby(patterns).indices.values():
        rows = known[:, columns[0]]
        y = sample.y[rows]
        if (
            len(y) < covariates.shape[1] + FEWEST_INDIVIDUALS
            or 0 in sample.outcome.counts(y).values()
        ):
            continue
        for some in np.array_split(columns, -(-len(columns) // COLUMNS_AT_ONCE)):
            tests = score_tests(
                sample.outcome.family(y), covariates[rows], values[np.ix_(rows, some)]
            )
            results.loc[some, list(tests)] = tests.where(tests["statistic"] > 0).to_numpy()
    return results
