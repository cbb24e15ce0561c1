"""Correlations of an individual's series, and their inverses.

For plain correlations, three quarters of our time is the product that NumPy makes too. We also
look for infinite values, gaps and constant nodes.
"""

from dataclasses import replace

import cohortgraph as cg
import numpy as np
from benchmarks import cohorts
from benchmarks.cases.networks_inputs import (
    edges_of,
    estimator,
    partial_correlations,
    same_edges,
    series,
)
from benchmarks.frame import Case, Inputs, Peer, correlated, in_r
from cohortgraph.study.networks.own import OwnNetwork
from examples import OWN
from scipy import stats
from scipy.spatial.distance import cdist

BOLD = series((200, 100), (1200, 400))
FWHM, WINDOW = 1.5, 40
COVARIANCE = f"{OWN}:covariance"


def ledoit_wolf(values):
    from sklearn.covariance import ledoit_wolf

    return ledoit_wolf((values - values.mean(axis=0)) / values.std(axis=0), assume_centered=True)[0]


def glasso(values):
    """R's is many times as fast as scikit-learn's."""
    call = "glasso(cor(x), 0.1, penalize.diagonal = FALSE)"
    return in_r("glasso", call, keep="-cov2cor(result$wi)", x=values)


def ridge(values):
    """One decomposition a fold serves all 61 penalties."""

    def spectrum(rows, penalty):
        variances, axes = np.linalg.eigh(np.corrcoef(rows.T))
        half = (variances - penalty) / 2
        return 1 / (half + np.sqrt(half**2 + penalty)), axes

    penalties, losses = np.geomspace(1e-4, 100, 61), 0
    for fold in np.arange(len(values)) % 5 == np.arange(5)[:, None]:
        precisions, axes = spectrum(values[~fold], penalties[:, None])
        held_out = (np.corrcoef(values[fold].T) @ axes * axes).sum(axis=0)
        losses += precisions @ held_out - np.log(precisions).sum(axis=1)
    precisions, axes = spectrum(values, penalties[losses.argmin()])
    return partial_correlations(axes * precisions @ axes.T)


def placed(nodes, time_points):
    places = np.random.default_rng(0).uniform(0, 10, (nodes, 3))
    return cohorts.series(nodes, time_points), dict(enumerate(places.tolist()))


def smoothed(given):
    values, places = given[0], np.array(list(given[1].values()))
    kernel = np.exp2(-4 * cdist(places, places, "sqeuclidean") / FWHM**2)
    return np.corrcoef((values / values.std(axis=0) @ kernel).T)


def windows(values):
    starts = range(len(values) - WINDOW + 1)
    return sum(np.corrcoef(values[t : t + WINDOW].T) > 0.3 for t in starts) / len(starts)


def own(nodes, time_points):
    settings = OwnNetwork(method="own", layer="bold", code=COVARIANCE)
    return cohorts.series(nodes, time_points), settings.estimator()


CASES = [
    Case(
        "networks.own",
        Inputs(own, BOLD.small, BOLD.large),
        lambda given: given[1](given[0]),
        Peer("NumPy: the user's function, unchecked", lambda given: np.cov(given[0].T)),
        same_edges(),
        edges_of("own", code=COVARIANCE),
        bound_by="the user's function, which it calls and checks",
    ),
    replace(
        estimator("pearson", BOLD, Peer("NumPy", lambda x: np.corrcoef(x.T))),
        covers=["cg.pearson", "features.edges"],
    ),
    estimator("spearman", BOLD, Peer("SciPy", lambda x: stats.spearmanr(x).statistic)),
    estimator(
        "fisher_z_correlation",
        BOLD,
        Peer("NumPy", lambda x: np.arctanh(np.corrcoef(x.T).clip(max=1 - 1e-7))),
    ),
    estimator("shrunk_correlation", BOLD, Peer("scikit-learn", ledoit_wolf)),
    estimator(
        "partial_correlation",
        BOLD,
        Peer("scikit-learn", lambda x: partial_correlations(np.linalg.inv(ledoit_wolf(x)))),
    ),
    estimator(
        "graphical_lasso",
        series((200, 100), (600, 300)),
        Peer("R glasso", glasso),
        same_edges(1e-3),
    ),
    estimator(
        "graphical_ridge",
        BOLD,
        Peer("NumPy", ridge),
        lambda ours, theirs: correlated(0.98)(ours, theirs + np.eye(len(ours))),  # other folds
        bound_by="LAPACK and BLAS",
    ),
    Case(
        "networks.smoothed_correlation",
        Inputs(placed, BOLD.small, BOLD.large),
        lambda given: cg.smoothed_correlation(*given, fwhm=FWHM),
        Peer("NumPy", smoothed),
        same_edges(),
        edges_of("smoothed_correlation", fwhm=FWHM, coordinates={f"r{n}": [n] for n in range(30)}),
        ["cg.smoothed_correlation"],
    ),
    estimator(
        "edge_frequency",
        series((200, 100), (600, 300)),
        Peer("NumPy", windows),
        window=WINDOW,
        weight=0.3,
    ),
]
