"""Whether some groups of patients are more than slices of a single normal cloud."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import linalg, special

from cohortgraph.analyses.sample import FEWEST_INDIVIDUALS
from cohortgraph.analyses.subtypes.assignment import members
from cohortgraph.arrays import Floats, Integers
from cohortgraph.networks.standardise import z_scores

MOST_PATIENTS, COMPONENTS = 1000, 10
CLOUDS, STARTS, MOST_STEPS = 199, 3, 15


def separation_p_value(layers: Sequence[pd.DataFrame], labels: Integers) -> float:
    """The share of normal clouds that k-means splits as sharply as the labels split the patients.

    The clouds have exactly the patients' variance along each principal component. Only those
    count who have a label and every layer; if they are too few, the result is NaN.
    """
    has = [each.notna().any(axis="columns").to_numpy() for each in layers]
    rows = np.flatnonzero(np.all([labels >= 0, *has], axis=0))
    rows = rows[:: len(rows) // (MOST_PATIENTS + 1) + 1]
    groups, labels = np.unique(labels[rows], return_inverse=True)
    if not layers or len(rows) < max(FEWEST_INDIVIDUALS, 2 * COMPONENTS) or len(groups) < 2:
        return np.nan
    products = sum(_products(each.iloc[rows]) for each in layers)
    squares, axes = linalg.eigh(products, subset_by_index=[len(rows) - COMPONENTS, len(rows) - 1])
    sizes, generator = np.sqrt(squares.clip(0)), np.random.default_rng(0)
    observed, as_sharp = _between((axes * sizes)[None], members(labels, len(groups))[None])[0], 0
    for _ in range(CLOUDS):
        noise = generator.normal(size=axes.shape)
        cloud = np.linalg.qr(noise - noise.mean(axis=0))[0] * sizes
        as_sharp += _best_split(cloud, len(groups), generator) >= observed
    return (as_sharp + 1) / (CLOUDS + 1)


def _products(layer: pd.DataFrame) -> Floats:
    """Each layer weighs the same. Normal scores keep skew and outliers from passing as groups."""
    scores = special.ndtri(layer.rank().to_numpy(float) / (layer.count().to_numpy() + 1))
    scores = np.nan_to_num(z_scores(scores))
    return scores @ scores.T / max(np.square(scores).sum(), 1)


def _between(points: Floats, groups: Floats) -> Floats:
    """The sum of squares between the groups of each split."""
    sums = groups.transpose(0, 2, 1) @ points
    return (np.square(sums).sum(axis=2) / np.maximum(groups.sum(axis=1), 1)).sum(axis=1)


def _best_split(cloud: Floats, count: int, generator: np.random.Generator) -> float:
    """By k-means. All starts run side by side."""
    centres = np.array([generator.choice(cloud, count, replace=False) for _ in range(STARTS)])
    for _ in range(MOST_STEPS):
        nearness = cloud @ centres.transpose(0, 2, 1) - np.square(centres).sum(axis=2)[:, None] / 2
        groups = members(nearness.argmax(axis=2), count)
        centres = groups.transpose(0, 2, 1) @ cloud / np.maximum(groups.sum(axis=1), 1)[..., None]
    return float(_between(cloud, groups).max())
