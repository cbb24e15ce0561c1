"""The result tables of a `structure` analysis."""

from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np
import pandas as pd

from cohortgraph.analyses.structure import accuracy
from cohortgraph.analyses.structure.answers import remarks_on
from cohortgraph.analyses.structure.comparison import comparison_table
from cohortgraph.analyses.structure.estimate import GroupNetworks
from cohortgraph.analyses.structure.resampling import EDGE, Draws, Groups
from cohortgraph.arrays import Floats

Resampled = Mapping[str, Mapping[Groups, Draws]]  # by scheme
Part = tuple[str, pd.DataFrame, dict[str, str]]  # a table's name, some rows, and whose they are


def structure_tables(
    estimates: Mapping[str, GroupNetworks], resampled: Mapping[str, Resampled], correction: str
) -> dict[str, pd.DataFrame]:
    """Both mappings go by the name of the network."""
    tables: dict[str, list[pd.DataFrame]] = {}
    for name, rows, whose in _parts(estimates, resampled, correction):
        tables.setdefault(name, []).append(pd.DataFrame(whose, rows.index).join(rows))
    return {name: pd.concat(parts, ignore_index=True) for name, parts in tables.items()}


def likeness(one: Floats, other: Floats) -> dict[str, float]:
    """Of two lists of edges. Two empty networks have no `overlap`, which is Jaccard's index."""
    both, either = (join(one != 0, other != 0).sum() for join in (np.logical_and, np.logical_or))
    return {
        "shared_edges": both,
        "overlap": both / either if either else np.nan,
        "weight_correlation": accuracy.correlations_with(one, other[None])[0],
    }


def _parts(
    estimates: Mapping[str, GroupNetworks], resampled: Mapping[str, Resampled], correction: str
) -> Iterator[Part]:
    for group, answers in next(iter(estimates.values())).answers.items():
        notes = pd.DataFrame({"note": list(remarks_on(answers))})
        yield "notes", notes, {"network": "", "group": group}
    for name, estimate in estimates.items():
        for group in estimate.networks:
            for table, rows in _of_one_network(estimate, group, resampled[name]):
                yield table, rows, {"network": name, "group": group}
        for scheme, by_groups in resampled[name].items():
            for groups, draws in by_groups.items():
                whose = {"network": name, "group": ", ".join(groups), "scheme": scheme}
                yield "resamples", pd.DataFrame([accuracy.tally(draws)]), whose
        if permuted := resampled[name].get("permutations"):
            tests = comparison_table(estimate.statistics, estimate.values, permuted, correction)
            yield "comparisons", tests, {"network": name}
    for (name, one), (against, other) in combinations(estimates.items(), 2):
        for group in one.networks:
            edges = (each.networks[group].weights[one.statistics.pairs] for each in (one, other))
            whose = {"network": name, "against": against, "group": group}
            yield "agreement", pd.DataFrame([likeness(*edges)]), whose


def _of_one_network(
    estimate: GroupNetworks, group: str, resampled: Resampled
) -> Iterator[tuple[str, pd.DataFrame]]:
    values = estimate.statistics.labels, estimate.values[group]
    draws = {scheme: found[group,] for scheme, found in resampled.items() if (group,) in found}
    bootstraps = draws.get("bootstraps", Draws([], [], {}))
    table = accuracy.intervals(*values, bootstraps)
    is_edge = table["statistic"] == EDGE
    yield "edges", table[is_edge].drop(columns="statistic").rename(columns={"estimate": "weight"})
    yield "centrality", table[~is_edge].drop(columns=["other", "zero_share"])
    yield "nodes", estimate.nodes(group)
    yield "networks", pd.DataFrame([estimate.summary(group)])
    yield "notes", pd.DataFrame({"note": list(estimate.remarks(group))})
    if len(bootstraps.numbers) >= accuracy.FEWEST_DRAWS:
        yield "differences", accuracy.difference_tests(*values, bootstraps)
    if "case_drops" in draws:
        yield "stability", accuracy.stability(*values, draws["case_drops"])
