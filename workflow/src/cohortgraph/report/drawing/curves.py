"""Metrics along a grid of thresholds."""

import pandas as pd

from cohortgraph.report.drawing.marks import band, line
from cohortgraph.report.drawing.picture import Picture
from cohortgraph.report.palette import looks
from cohortgraph.report.words import title

MOST_GROUPS = 6


def curves(name: str, summary: pd.DataFrame, sparsify: str, fitted: bool, by: str = "") -> Picture:
    """A panel a metric, and a line for each `group` of the column `by`."""
    groups = summary["group"].unique()
    lines = looks(groups[:MOST_GROUPS])
    picture = Picture(
        f"curves-{name}",
        f"The feature set {name}{f' by {by}' * bool(by)}: the median, and the middle half of the "
        f"individuals shaded.{' Not adjusted for covariates.' * bool(by)}"
        + " Descriptive: it was fitted on everyone." * fitted
        + f" These are the first {len(lines)} of {len(groups)} groups."
        * (len(lines) < len(groups)),
    )
    for metric, rows in summary.groupby("metric", sort=False):
        panel = picture.panel("", f"{title(sparsify)} threshold", title(str(metric)), height=110)
        for group, look in lines.items():
            own = rows[rows["group"] == group]
            band(
                panel, own["threshold"], own["lower_quartile"], own["upper_quartile"], look["color"]
            )
            line(panel, own["threshold"], own["median"], look)
    if by:
        picture.key(lines, by)
    return picture
