"""How alike the nodes' distributions of values are, whatever the order of the observations."""

import numpy as np

from cohortgraph.arrays import Floats
from cohortgraph.errors import require
from cohortgraph.networks.observations import estimator
from cohortgraph.networks.standardise import z_scores

MARGIN = 5  # bandwidths beyond the extreme values
STEPS = 2  # of the grid, to the narrowest bandwidth
MOST_GRID_POINTS = 20_000
FLOOR = 1e-3  # of a density's peak
NEGLIGIBLE = -100.0  # as a logarithm; smaller terms only slow the arithmetic


@estimator
def jensen_shannon(observations: Floats, standardise: bool = False) -> Floats:
    """1 - the Jensen-Shannon distance (the root of the divergence in bits) of kernel densities.

    The kernels are Gaussian, with Scott's bandwidth. `standardise` compares only the shapes.
    """
    shares = np.exp(np.maximum(_log_shares(observations, standardise), NEGLIGIBLE))
    own = np.einsum("ij,ij->i", shares, np.log2(shares))
    divergence = np.zeros((len(shares), len(shares)))
    for node in range(1, len(shares)):
        mixture = (shares[:node] + shares[node]) / 2
        mixed = np.einsum("ij,ij->i", mixture, np.log2(mixture))
        divergence[node, :node] = (own[:node] + own[node]) / 2 - mixed
    return 1 - np.sqrt(np.clip(divergence + divergence.T, 0, 1))


@estimator
def kullback_leibler(observations: Floats, standardise: bool = False) -> Floats:
    """exp(-(KL(p, q) + KL(q, p))) of the same kernel densities.

    Under the logarithm a density is at least a thousandth of its peak. Else a single value, far
    out in the other's Gaussian tail, would outweigh all the rest.
    """
    logs = _log_shares(observations, standardise)
    floored = np.maximum(logs, logs.max(axis=1, keepdims=True) + np.log(FLOOR))
    cross = np.exp(np.maximum(logs, NEGLIGIBLE)) @ floored.T
    divergence = np.diag(cross)[:, None] - cross
    return np.exp(-np.maximum(divergence + divergence.T, 0))


def _require_overlap(values: Floats) -> None:
    """Nodes whose ranges are apart have next to no similarity, however far apart they are."""
    apart = np.count_nonzero(values.max(axis=0)[:, None] < values.min(axis=0))
    pairs = values.shape[1] * (values.shape[1] - 1) // 2
    require(
        2 * apart <= pairs,
        f"The ranges of values do not overlap in {apart} of its {pairs} pairs of nodes, which "
        "leaves them no similarity. Set `standardise: true` to compare their shapes.",
    )


def _log_shares(observations: Floats, standardise: bool) -> Floats:
    """Each node's density on one grid that resolves them all, nodes by points, as logarithms."""
    values = z_scores(observations) if standardise else observations
    _require_overlap(values)
    widths = values.std(axis=0, ddof=1) * len(values) ** -0.2
    low = (values.min(axis=0) - MARGIN * widths).min()
    high = (values.max(axis=0) + MARGIN * widths).max()
    points = int(STEPS * (high - low) / widths.min()) + 2
    require(
        points <= MOST_GRID_POINTS,
        "Its nodes differ too much in level or spread for their distributions to be compared. "
        "Set `standardise: true`, or give the layer a `transform`.",
    )
    grid = np.linspace(low, high, points)
    logs = np.empty((len(widths), points))
    for node, scale in enumerate(np.sqrt(2) * widths):
        terms = np.subtract.outer(values[:, node] / scale, grid / scale)
        nearest = np.square(terms, out=terms).min(axis=0)
        np.maximum(np.subtract(nearest, terms, out=terms), NEGLIGIBLE, out=terms)
        logs[node] = np.log(np.exp(terms, out=terms).sum(axis=0)) - nearest
    return logs - np.log(np.exp(logs).sum(axis=1, keepdims=True))
