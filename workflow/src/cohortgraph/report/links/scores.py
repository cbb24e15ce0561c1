"""The scores of a links analysis, as its section and its figures read them."""

import pandas as pd

from cohortgraph.report.results import AnalysisResults
from cohortgraph.report.rivals import Contest

RIVALS = {"baseline_popularity": "popularity", "baseline_ridge": "the ridge baseline"}
TARGETS = {"new": "new codes", "repeated": "repeated codes", "pairs": "held-out pairs"}
CODES = {"all": "All codes", "common": "Common codes", "rare": "Rare codes"}
RECALL = "recall_at_"
FINE = 0.1  # the scale that gives three decimals, since methods differ in the third


def first_target(results: AnalysisResults, table: str) -> pd.DataFrame:
    return results[table][results[table]["target"] == results["targets"]["target"].iloc[0]]


def contest(results: AnalysisResults, measure: str, codes: str = "all") -> Contest:
    scores, against = (
        rows[(rows["measure"] == measure) & (rows["codes"] == codes)]
        for rows in (first_target(results, name) for name in ("performance", "comparisons"))
    )
    against = against.set_index(["method", "baseline"])
    return Contest(scores.set_index("method"), against, RIVALS, "method", FINE)
