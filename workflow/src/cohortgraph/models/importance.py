"""Which features carry a fitted model."""

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats
from cohortgraph.models.columns import centred, dense_blocks, standardised
from cohortgraph.models.design import Design, Learner
from cohortgraph.models.regression import LinearLearner


def importance_tables(design: Design, eta: Floats, learner: Learner) -> dict[str, pd.DataFrame]:
    """A row for each feature that the learner saw.

    `pattern` is its correlation with the model's score, given the covariates, which shows where
    the signal is (Haufe et al. 2014). `weight` is a linear model's coefficient for one standard
    deviation. `share` divides the model among the features: by weight where there is one, and
    else by squared pattern. With several classes, the first two are those of the last class.
    """
    count = design.values.shape[1]
    if not count:
        return {}
    covariates = standardised(design.covariates)[0]
    inverse = np.linalg.pinv(covariates, 1e-10)

    def unexplained(values: Floats) -> tuple[Floats, Floats]:
        standard, _, scale = standardised(values)
        rest, _, left = centred(standard - covariates @ (inverse @ standard))
        return rest / np.where(left > 1e-6, left, np.inf), np.nan_to_num(scale, posinf=0)

    scores, patterns, deviations = unexplained(eta)[0], [], []
    for _, block in dense_blocks(design.values):
        rest, deviation = unexplained(block)
        patterns.append(rest.T @ scores / len(eta))
        deviations.append(deviation)
    pattern = np.vstack(patterns)
    weight, size = np.full_like(pattern, np.nan), np.square(pattern).sum(axis=1)
    if isinstance(learner, LinearLearner):
        weight = learner.coefficients_[-count:] * np.concatenate(deviations)[:, None]
        size = np.linalg.norm(weight, axis=1)
    share = size / max(size.sum(), 1e-300)
    table = design.labels.assign(weight=weight[:, -1], pattern=pattern[:, -1], share=share)
    return {"importance": table}
