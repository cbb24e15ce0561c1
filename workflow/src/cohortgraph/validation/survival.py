"""Measures for censored times.

`y` holds the time, the event, whether it came by the horizon, and a weight for censoring.
Predictions hold the log relative hazard, and the risk by the horizon.
"""

import numpy as np

from cohortgraph.arrays import Floats


def with_status_at(y: Floats, horizon: float) -> Floats:
    """Add each person's status at the horizon, and the inverse chance that it is known.

    Those censored earlier get no weight. The chance is Kaplan and Meier's, for censoring.
    """
    time, event = y[:, 0], y[:, 1] > 0
    times, codes = np.unique(time, return_inverse=True)
    censored = np.bincount(codes, ~event)
    exposed = len(y) - np.bincount(codes).cumsum() + censored  # events come first in a tie
    uncensored_before = np.r_[1, np.cumprod(1 - censored / np.maximum(exposed, 1))]
    is_case = event & (time <= horizon)
    place = np.where(is_case, codes, np.searchsorted(times, horizon, "right"))
    known = is_case | (time > horizon)
    weight = np.divide(1, uncensored_before[place], out=np.zeros(len(y)), where=known)
    return np.column_stack([time, event, is_case, weight])


def concordance(y: Floats, predicted: Floats, weights: Floats) -> Floats:
    """Harrell's C: the share of comparable pairs whose earlier event has the higher score."""
    from cohortgraph.validation.pair_counts import weighted_pairs

    if np.isnan(predicted[:, 0]).any():
        return np.full(weights.shape[1], np.nan)
    order = np.lexsort((y[:, 1], -y[:, 0]))  # latest first; the censored outlive a tied event
    scores, places = np.unique(predicted[order, 0], return_inverse=True)
    # Rounding must not rank individuals whom the model cannot tell apart.
    ranks = np.cumsum(np.r_[True, np.diff(scores) > 1e-14])[places]
    agreeing, comparable = weighted_pairs(
        y[order, 0], y[order, 1] > 0, ranks, np.ascontiguousarray(weights[order], float)
    )
    return agreeing / comparable
