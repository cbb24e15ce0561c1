"""Which patient networks a model chose consistently, and how those pathways overlap."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from cohortgraph.analyses.outcomes import Outcome

CONSISTENT = 0.7  # of the training folds (Pai and Bader 2018)
LEAST_OVERLAP = 0.25
SIDES = {"continuous": ["lower", "higher"], "survival": ["lower risk", "higher risk"]}
NETWORK = ["network", "part"]


def class_names(outcome: Outcome) -> list[str]:
    return SIDES.get(outcome.family.kind, outcome.classes)


def consistency(by_fold: Collection[pd.DataFrame]) -> pd.DataFrame:
    """A row for each network and class. `score` is the highest that 70% of the folds reached."""
    scores, folds = pd.concat(by_fold), len(by_fold)
    keys = [*NETWORK, "class"]
    table = scores.groupby(keys).agg(
        queries=("queries", "max"),
        mean_score=("score", "mean"),
        chosen=("chosen", "sum"),
        weight=("weight", "sum"),
    )
    needed = int(np.ceil(CONSISTENT * folds - 1e-9))
    reached = scores.sort_values("score", ascending=False).groupby(keys).nth(needed - 1)
    table.insert(0, "score", reached.set_index(keys)["score"].reindex(table.index, fill_value=0))
    table["consistent"] = table["chosen"] >= needed
    table[["chosen", "weight"]] = table[["chosen", "weight"]] / folds
    order = ["class", "consistent", "weight"]
    return table.reset_index().sort_values(order, ascending=[True, False, False], kind="stable")


def pathway_map(scores: pd.DataFrame, members: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each class's consistent pathways, linked where they share a quarter of their genes.

    Linked pathways form a theme. Themes are numbered by their summed weight.
    """
    genes = members.groupby(NETWORK)["node"].agg(list).rename("genes")
    chosen = scores[scores["consistent"]].merge(genes.reset_index(), on=NETWORK)
    if chosen.empty:
        return {}
    nodes, links = zip(*(_themes(own) for _, own in chosen.groupby("class")), strict=True)
    return {"pathways": pd.concat(nodes), "pathway_links": pd.concat(links)}


def _themes(pathways: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    genes = pathways["genes"].reset_index(drop=True).explode()
    holds = sparse.csr_array((np.ones(len(genes)), (genes.index, pd.factorize(genes)[0])))
    shared = (holds @ holds.T).toarray()
    sizes = shared.diagonal()
    overlap = shared / (sizes[:, None] + sizes - shared)
    _, theme = connected_components(overlap >= LEAST_OVERLAP)
    ranks = np.argsort(np.argsort(-np.bincount(theme, pathways["weight"]), kind="stable"))
    nodes = pathways[["class", *NETWORK, "score", "queries", "chosen", "weight"]].assign(
        number=pathways.index + 1,
        theme=ranks[theme] + 1,
        size=sizes.astype(int),
        genes=pathways["genes"].str.join(" "),
    )
    first, second = np.nonzero(np.triu(overlap >= LEAST_OVERLAP, 1))
    numbers = nodes["number"].to_numpy()
    links = {"first": numbers[first], "second": numbers[second], "overlap": overlap[first, second]}
    return nodes, pd.DataFrame(links).assign(**{"class": pathways["class"].iloc[0]})
