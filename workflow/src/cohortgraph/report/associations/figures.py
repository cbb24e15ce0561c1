"""The figure of an analysis of associations."""

from collections.abc import Iterator

import numpy as np

from cohortgraph.report.drawing.marks import GUIDE, ROW, bars, dot, dots
from cohortgraph.report.drawing.picture import Picture
from cohortgraph.report.palette import BLUE, RED
from cohortgraph.report.results import AnalysisResults
from cohortgraph.report.words import LEVEL, feature_name

MOST_BARS = 12


def p_values(results: AnalysisResults, outcome: str) -> Iterator[Picture]:
    rows = results["associations"].dropna(subset="p_value")
    if rows.empty:
        return
    picture = Picture(
        "associations",
        "All p-values against those expected by chance, as orange triangles where they pass the "
        "correction, and the smallest ones.",
    )
    observed = -np.log10(rows["p_value"].clip(lower=1e-300).to_numpy())
    expected = -np.log10((np.arange(len(rows)) + 0.5) / len(rows))
    passes = (rows["adjusted_p_value"] < LEVEL).to_numpy()
    panel = picture.panel("", "Expected −log₁₀ p", "Observed −log₁₀ p", height=ROW * MOST_BARS)
    panel.plot([0, expected[0]], [0, expected[0]], **GUIDE)
    for chosen, look in ((~passes, dot(BLUE, "o", 2)), (passes, dot(RED, "^", 3))):
        dots(panel, expected[chosen], observed[chosen], look, most=200)
    names = [feature_name(row) for row in rows.head(MOST_BARS).iloc]
    bars(picture, names, observed[:MOST_BARS], "−log₁₀ p")
    yield picture


PAINTERS = (p_values,)
