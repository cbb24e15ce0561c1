"""Intervals, difference tests and stability from resamples (Epskamp, Borsboom and Fried 2018)."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from cohortgraph.analyses.structure.resampling import DROPPED_SHARES, EDGE, Draws
from cohortgraph.arrays import Floats
from cohortgraph.graph.metrics.sweep import ratio

FEWEST_DRAWS = 20  # that worked, for an interval or a p-value
MOST_TESTED = 300  # edges, or nodes, in difference tests; their pairs grow with the square
STABLE_CORRELATION, STABLE_SHARE = 0.7, 0.95


def limits(draws: Floats) -> Floats:
    """The 2.5% and 97.5% quantiles, of type 6, of each row."""
    if draws.shape[1] < FEWEST_DRAWS:
        return np.full((2, len(draws)), np.nan)
    return np.quantile(np.sort(draws), [0.025, 0.975], axis=1, method="weibull")


def intervals(labels: pd.DataFrame, estimate: Floats, draws: Draws) -> pd.DataFrame:
    values = draws.matrix(len(estimate))
    lower, upper = limits(values.T)
    return labels.assign(
        estimate=estimate,
        lower=lower,
        upper=upper,
        bootstrap_mean=pd.DataFrame(values).mean(),
        zero_share=pd.DataFrame(values == 0).mean(),
    )


def difference_tests(labels: pd.DataFrame, estimate: Floats, draws: Draws) -> pd.DataFrame:
    """Each pair of present edges, and each pair of nodes in each centrality; the larger first.

    Two differ if the interval of their difference excludes zero. Nothing is corrected for.
    """
    values, parts = draws.matrix(len(estimate)).T.copy(), []
    for statistic, rows in labels.groupby("statistic", sort=False):
        places = rows.index[(estimate[rows.index] != 0) | (statistic != EDGE)].to_numpy()
        places = places[np.argsort(-np.abs(estimate[places]), kind="stable")[:MOST_TESTED]]
        places = places[np.argsort(-estimate[places], kind="stable")]
        found = [limits(values[one] - values[places[n + 1 :]]) for n, one in enumerate(places)]
        lower, upper = np.hstack([np.empty((2, 0)), *found])
        first, second = (places[side] for side in np.triu_indices(len(places), 1))
        against = labels.loc[second, ["node", "other"]].add_prefix("against_")
        parts.append(
            labels.loc[first].assign(
                **{name: column.to_numpy() for name, column in against.items()},
                difference=estimate[first] - estimate[second],
                lower=lower,
                upper=upper,
                differs=(lower > 0) | (upper < 0),
            )
        )
    return pd.concat(parts, ignore_index=True)


def correlations_with(reference: Floats, rows: Floats) -> Floats:
    """Pearson's, of each row. What does not vary counts as zero."""
    varies = (np.ptp(rows, axis=1) > 0) & (np.ptp(reference) > 0)
    rows, reference = rows - rows.mean(axis=1, keepdims=True), reference - reference.mean()
    scale = np.linalg.norm(rows, axis=1) * np.linalg.norm(reference)
    return ratio(rows @ reference, scale * varies, 0.0) if len(rows) else np.empty(0)


def stability(labels: pd.DataFrame, estimate: Floats, draws: Draws) -> pd.DataFrame:
    """By statistic and dropped share, how the draws correlate with the whole sample's values.

    `stable_share` of the draws, counting those that failed, correlate above 0.7.
    """
    values, levels = draws.matrix(len(estimate)), len(DROPPED_SHARES)
    level, failed = (np.array([*each], int) % levels for each in (draws.numbers, draws.failures))
    rows = []
    for statistic, places in labels.groupby("statistic", sort=False).groups.items():
        correlations = correlations_with(estimate[places], values[:, places])
        for place, share in enumerate(DROPPED_SHARES):
            found = pd.Series(correlations[level == place])
            count = len(found) + (failed == place).sum()
            rows.append(
                {
                    "statistic": statistic,
                    "dropped": share,
                    "draws": count,
                    "failed": count - len(found),
                    "mean": found.mean(),
                    "lower": found.quantile(0.025),
                    "upper": found.quantile(0.975),
                    "stable_share": (found > STABLE_CORRELATION).sum() / count,
                }
            )
    table = pd.DataFrame(rows)
    stable = table["dropped"].where(table["stable_share"] > STABLE_SHARE, 0)
    return table.assign(cs_coefficient=stable.groupby(table["statistic"]).transform("max"))


def tally(draws: Draws) -> dict[str, object]:
    """How many failed, and one message of the commonest kind."""
    messages = list(draws.failures.values())
    kinds = [re.sub(r"'[^']*'|[-\d.,e]*\d", "", message) for message in messages]
    commonest = [messages[kinds.index(kind)] for kind, _ in Counter(kinds).most_common(1)]
    count = len(messages)
    return {"draws": len(draws.numbers) + count, "failed": count, "reason": "".join(commonest)}
