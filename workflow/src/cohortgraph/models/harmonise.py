"""Take sites and confounds out of the features, as learnt from the training individuals."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cohortgraph.arrays import Floats
from cohortgraph.errors import InputError, listing
from cohortgraph.models.columns import spread
from cohortgraph.models.design import Design, Step
from cohortgraph.models.families import Family
from cohortgraph.models.preparation import Covariates, level_codes, mean_or_zero


class Adjustment(Step):
    def __init__(self, columns: Sequence[str]) -> None:
        self.columns = columns
        self.coding = Covariates(columns)

    def _learn_coding(self, design: Design) -> Floats:
        self.coding.fit(design.people)
        self.centre_ = mean_or_zero(self.coding.transform(design.people))
        return self._centred(design)

    def _centred(self, design: Design) -> Floats:
        return np.nan_to_num(self.coding.transform(design.people) - self.centre_)


class RegressOut(Adjustment):
    """Each feature less its linear dependence on some columns."""

    def fit(self, design: Design, outcome: Family) -> None:
        self.slopes_ = np.linalg.pinv(self._learn_coding(design), 1e-10) @ design.values

    def transform(self, design: Design) -> Design:
        return replace(design, values=design.values - self._centred(design) @ self.slopes_)


class Combat(Adjustment):
    """Each site's shift and scale, shrunk over the features (Johnson, Li and Rabinovic 2007).

    The effects of `columns` are kept. The outcome is never among them.
    """

    def __init__(self, site: str, columns: Sequence[str]) -> None:
        super().__init__(columns)
        self.site = site

    def fit(self, design: Design, outcome: Family) -> None:
        counts = design.people[self.site].value_counts().sort_index()
        self.sites_, codes = (
            counts.index.tolist(),
            level_codes(design.people[self.site], counts.index),
        )
        indicators = codes[:, None] == np.arange(len(counts))
        columns = np.hstack([indicators, self._learn_coding(design)])
        effects = np.linalg.pinv(columns, 1e-10) @ design.values
        self.mean_ = counts.to_numpy() @ effects[: len(counts)] / counts.sum()
        self.slopes_ = effects[len(counts) :]
        deviation = (design.values - columns @ effects).std(axis=0)
        varies = deviation > 1e-9 * spread(design.values)
        self.deviation_ = np.where(varies, deviation, 1)
        standard = (design.values - self._expected(design)) / self.deviation_
        self.shift_ = np.zeros((len(counts), len(varies)))
        self.scale_ = np.ones_like(self.shift_)
        for site in range(len(counts) if varies.any() else 0):
            shift, variance = _shrunk_moments(standard[np.ix_(codes == site, varies)])
            self.shift_[site, varies], self.scale_[site, varies] = shift, np.sqrt(variance)

    def transform(self, design: Design) -> Design:
        codes = level_codes(design.people[self.site], self.sites_)
        if len(unseen := design.people[self.site][codes < 0].unique()):
            raise InputError(
                f"ComBat cannot adjust {self.site} {listing(unseen)}: it was trained on "
                f"{listing(self.sites_)} only. For new sites, use a model without it."
            )
        expected = self._expected(design)
        standard = (design.values - expected) / self.deviation_
        adjusted = (standard - self.shift_[codes]) / self.scale_[codes]
        return replace(design, values=adjusted * self.deviation_ + expected)

    def _expected(self, design: Design) -> Floats:
        return self.mean_ + self._centred(design) @ self.slopes_


def _shrunk_moments(values: Floats) -> tuple[Floats, Floats]:
    """Empirical Bayes, with a normal prior on the means and an inverse gamma on the variances."""
    count, means, variances = len(values), values.mean(axis=0), values.var(axis=0, ddof=1)
    if len(means) < 2 or variances.var() < 1e-12:  # no prior can be learnt
        return means, np.where(variances > 1e-12, variances, 1)
    shape = 2 + variances.mean() ** 2 / variances.var(ddof=1)
    scale, between = variances.mean() * (shape - 1), means.var(ddof=1)
    variance = variances
    for _ in range(200):
        weight = count * between / np.maximum(count * between + variance, 1e-300)
        shift = weight * means + (1 - weight) * means.mean()
        squares = (count - 1) * variances + count * (means - shift) ** 2
        variance, previous = (squares / 2 + scale) / (count / 2 + shape - 1), variance
        if np.allclose(variance, previous, rtol=1e-8, atol=0):
            break
    return shift, variance
