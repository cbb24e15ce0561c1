"""Threshold strategies, selection and adjustment."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from cohortgraph.errors import InputError
from cohortgraph.models import selection, thresholds
from cohortgraph.models.families import Gaussian
from cohortgraph.models.harmonise import Combat, RegressOut
from cohortgraph.models.kernels import aligned_weights, overlaps
from cohortgraph.models.preparation import Covariates, FillGaps
from designs import DATA, FEATURES, OUTCOMES, design_of, reference_design
from neuroCombat import neuroCombat
from numpy.testing import assert_allclose
from scipy.optimize import minimize, nnls
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.preprocessing import scale

NUMBER = OUTCOMES["continuous"]


def through(step, design, outcome=NUMBER, choice=()):
    step.choose(choice)
    step.fit(design, outcome)
    return step.transform(design)


def two_curves(second, values):
    metrics = ["clustering"] * 3 + [second] * 3 + ["value"]
    return design_of(values, metric=metrics, threshold=[0.1, 0.2, 0.5] * 2 + [np.nan])


def test_threshold_strategies_by_hand():
    design = two_curves("density", [[1, 2, 6, 10, 20, 60, 7]])
    assert_allclose(through(thresholds.Average(), design).values, [[3, 30, 7]])
    assert_allclose(through(thresholds.Integral(), design).values, [[1.35, 13.5, 7]])
    best = through(thresholds.BestThreshold(), design, choice=[0.2])
    assert_allclose(best.values, [[2, 20, 7]])
    adjusted = through(thresholds.AsCovariates(["density"]), best)
    assert (adjusted.values.tolist(), adjusted.covariates.tolist()) == ([[2, 7]], [[20]])


def test_the_small_world_range_comes_from_the_training_networks():
    step = thresholds.SmallWorldRange()
    through(step, two_curves("small_worldness", [[1, 2, 6, 3, 2, 0.9, 7]] * 10))
    new = two_curves("small_worldness", [[4, 8, 100, 0, 0, 5, 7]])
    assert_allclose(step.transform(new).values, [[6, 0, 7]])
    undefined = [[1, 2, 6, 3, 1, 1, 7], [1, 2, 6, np.nan, 1, 1, 7]]
    with pytest.raises(InputError, match="At no threshold"):
        through(step, two_curves("small_worldness", undefined))


def test_gaps_get_the_training_mean_and_an_empty_graph_no_length():
    step, metrics = FillGaps(), ["clustering", "path_length"]
    through(step, design_of([[1, 2], [3, 4], [np.nan, 6], [2, np.nan]], metric=metrics))
    empty, without_the_layer = [0, np.nan], [np.nan, np.nan]
    found = step.transform(design_of([empty, without_the_layer], metric=metrics))
    assert found.values.tolist() == [[0, 0], [2, 3]]


def test_categories_match_whatever_their_spelling():
    coding = Covariates(["site", "age"])
    coding.fit(pd.DataFrame({"site": ["b", "a", "c"], "age": [1, 2, 3]}))
    found = coding.transform(pd.DataFrame({"site": ["C", "new"], "age": [5, 6]}))
    assert coding.names() == ["site = b", "site = c", "age"]
    assert_allclose(found, [[0, 1, 5], [np.nan, np.nan, 6]])


def test_univariate_selection_equals_scikit_learn():
    step = selection.Univariate("keep", [3])
    through(step, design_of(DATA[FEATURES]))
    expected = SelectKBest(f_regression, k=3).fit(DATA[FEATURES], DATA["number"])
    assert step.kept_.tolist() == expected.get_support(indices=True).tolist()


def test_backward_elimination_equals_a_loop_over_statsmodels():
    kept = list(FEATURES)
    while True:
        fit = sm.Logit(DATA["case"], sm.add_constant(DATA[["age", "male", *kept]])).fit(disp=0)
        if fit.pvalues[kept].max() < 0.157:
            break
        kept.remove(fit.pvalues[kept].idxmax())
    step = selection.Backward("significance", [0.157])
    through(step, reference_design(), OUTCOMES["binary"])
    assert [FEATURES[place] for place in step.kept_] == kept != FEATURES


@pytest.mark.parametrize("kind", [selection.Recursive, selection.LassoSelection])
def test_selection_finds_the_features_that_matter(kind):
    rng = np.random.default_rng(2)
    X, step = rng.normal(size=(100, 150)), kind("keep", [3])
    y = X[:, [5, 50, 99]] @ [[1], [-1], [1]] + 0.3 * rng.normal(size=(100, 1))
    through(step, design_of(X), Gaussian(y))
    assert step.selected()["node"].tolist() == ["n5", "n50", "n99"]


def test_the_summary_index_is_the_first_principal_component():
    index = through(selection.SummaryIndex(), reference_design()).values
    assert_allclose(np.abs(index), np.abs(PCA(1).fit_transform(scale(DATA[FEATURES]))))


def test_regression_removes_what_least_squares_finds():
    found = through(RegressOut(["age", "male"]), reference_design()).values[:, 0]
    fit = sm.OLS(DATA["x1"], sm.add_constant(DATA[["age", "male"]])).fit()
    assert_allclose(found, fit.resid + DATA["x1"].mean(), atol=1e-10)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_combat_equals_neurocombat_and_refuses_a_new_site():
    rng, codes = np.random.default_rng(3), np.arange(len(DATA)) % 7 % 3
    values = DATA[FEATURES].to_numpy() * (1 + codes[:, None]) + rng.normal(size=(3, 8))[codes]
    people = DATA[["age"]].assign(site=np.array(["a", "b", "c"])[codes])
    step = Combat("site", ["age"])
    found = through(step, design_of(values, people=people)).values
    expected = neuroCombat(values.T, people.assign(site=codes), "site", continuous_cols=["age"])
    assert_allclose(found, expected["data"].T, atol=1e-4)
    with pytest.raises(InputError, match="cannot adjust site 'd'"):
        step.transform(design_of(values, people=people.assign(site="d")))


def test_kernel_weights_maximise_the_centred_alignment():
    rng, centring = np.random.default_rng(5), np.eye(60) - 1 / 60
    blocks = rng.normal(1, size=(4, 60, 3))
    target = centring @ (blocks[0, :, :1] + blocks[1, :, :1] / 2 + rng.normal(size=(60, 1)))
    kernels = blocks @ blocks.swapaxes(1, 2)

    def misalignment(weights):
        mix = centring @ np.tensordot(weights, kernels, 1) @ centring
        return -np.vdot(mix, target @ target.T) / np.linalg.norm(mix)

    best = minimize(misalignment, np.ones(4), bounds=[(0, None)] * 4, tol=1e-13).x
    assert 1 < np.count_nonzero(best) < 4
    found = aligned_weights(kernels, overlaps(kernels), np.arange(60), target)
    assert_allclose(found, best / best.sum(), atol=1e-4)


def test_kernel_weights_go_to_the_kernel_that_fits():
    rng = np.random.default_rng(4)
    blocks = rng.normal(size=(3, 200, 2))
    kernels, target = (blocks + 1) @ (blocks + 1).mT, blocks[1].sum(axis=1)[:, None]

    def weights(kernels, training):
        return aligned_weights(kernels, overlaps(kernels), training, target[training])

    assert weights(kernels, np.arange(200))[1] > 0.95
    assert weights(kernels, np.arange(200)).sum() == pytest.approx(1)
    target, centring = target + blocks[0, :, :1], np.eye(150) - 1 / 150
    alone = centring @ kernels[:, :150, :150] @ centring
    expected = nnls(alone.reshape(3, -1).T, (target[:150] @ target[:150].T).ravel())[0]
    assert_allclose(weights(kernels, np.arange(150)), expected / expected.sum(), atol=1e-6)
