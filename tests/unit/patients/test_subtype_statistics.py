"""The numbers of an analysis of subtypes, against other programs and worked cases."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from cohortgraph.analyses.outcomes import Binary, Continuous, Survival
from cohortgraph.analyses.sample import Sample
from cohortgraph.analyses.subtypes import consensus, markers, pictures
from cohortgraph.analyses.subtypes.markers import independence_p_value
from cohortgraph.analyses.subtypes.outcome_tests import Contrast, log_rank, permuted_log_rank
from cohortgraph.analyses.subtypes.rivals import factor_scores
from cohortgraph.analyses.subtypes.separation import separation_p_value
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.decomposition import FactorAnalysis
from sklearn.metrics import roc_auc_score
from statsmodels.duration.survfunc import SurvfuncRight, survdiff

RANDOM = np.random.default_rng(5)
GROUPS, AGE = RANDOM.integers(3, size=90), RANDOM.normal(size=90)
TIMES = np.ceil(RANDOM.exponential(6 / (1 + GROUPS) / np.exp(0.4 * AGE)))  # with many ties
EVENTS = 1.0 * (RANDOM.random(90) < 0.7)
DESIGN = np.column_stack([GROUPS == 1, GROUPS == 2, AGE])


def contrasted(outcome, *columns):
    sample = Sample(outcome, pd.DataFrame({"age": AGE}), ["age"], np.column_stack(columns))
    contrast = Contrast.of(sample, pd.Series(GROUPS + 1), pd.DataFrame(index=range(90)))
    parts = list(contrast.tables(1))
    return {name: pd.concat(t for n, t in parts if n == name) for name, _ in parts}


def test_survival_equals_statsmodels():
    found = contrasted(Survival("time", "event", classes=["censored", "event"]), TIMES, EVENTS)
    tests = found["tests"].set_index("test")
    assert_allclose(
        tests.loc["log_rank", ["statistic", "p_value"]].tolist(), survdiff(TIMES, EVENTS, GROUPS)
    )
    full, null = (sm.PHReg(TIMES, x, EVENTS, ties="efron").fit() for x in (DESIGN, AGE[:, None]))
    assert tests["p_value"]["adjusted"] == pytest.approx(
        stats.chi2.sf(2 * (full.llf - null.llf), 2)
    )
    assert_allclose(
        found["effects"][["estimate", "standard_error"]].T, [full.params, full.bse], 1e-5
    )
    expected = SurvfuncRight(TIMES[GROUPS == 1], EVENTS[GROUPS == 1])
    curve = found["curves"].query("subtype == 2").set_index("time").loc[expected.surv_times]
    assert_allclose(curve[["survival", "at_risk"]].T, [expected.surv_prob, expected.n_risk])
    assert found["outcomes"]["median"].iloc[1] == expected.quantile(0.5)


def test_other_outcomes_equal_statsmodels():
    full, null = sm.add_constant(DESIGN), sm.add_constant(AGE)
    found = contrasted(Continuous("y"), TIMES)
    expected = sm.OLS(TIMES, full).fit().compare_f_test(sm.OLS(TIMES, null).fit())
    assert_allclose(found["tests"][["statistic", "p_value", "freedom"]].iloc[1], expected)
    assert found["outcomes"]["mean"].iloc[2] == pytest.approx(TIMES[GROUPS == 2].mean())
    found = contrasted(Binary("y", "yes", classes=["no", "yes"]), EVENTS)
    gain = np.diff([sm.Logit(EVENTS, x).fit(disp=False).llf for x in (null, full)])[0]
    assert found["tests"]["statistic"].iloc[1] == pytest.approx(2 * gain)


def test_the_permuted_log_rank_nears_the_exact_one():
    y, labels = (
        np.column_stack([np.arange(7.0), [1, 1, 0, 1, 1, 0, 1]]),
        np.array([0, 0, 1, 2, 1, 2, 2]),
    )
    every = log_rank(y, np.array(list(permutations(labels))))
    assert permuted_log_rank(y, labels, 1) == pytest.approx(
        (every >= every[0] - 1e-9).mean(), abs=0.01
    )


def test_consensus_and_stability_on_a_worked_case():
    drawn = np.array([[1, 1, 1, 1, 0], [1, 1, 1, 0, 1], [0, 1, 1, 1, 1]], bool)
    labels = np.array([[0, 0, 1, 1, 1], [1, 1, 1, 1, 0], [0, 0, 1, 1, -1]])
    found, subtypes = consensus.Resamples(drawn, {2: labels}), np.array([0, 0, 1, 1, 1])
    together = found.consensus(2)
    assert_allclose(together[2], [1 / 2, 1 / 3, 1, 1, 0], rtol=1e-6)
    assert consensus.ambiguity(together) == pytest.approx(2 / 10)
    stability, reassigned = found.recovery(subtypes, 2)
    assert_allclose(stability, [(1 + 2 / 3 + 1) / 3, (1 + 1 / 2 + 1) / 3])
    assert_allclose(reassigned, [1, 1 / 2])
    assert pd.factorize(consensus.cut(together, 3))[0].tolist() == [0, 0, 1, 1, 2]


def test_silhouettes_on_a_worked_case():
    similarity = np.array([[9.0, 4, 1, 1], [4, 9, 5, 7], [1, 5, 9, 2], [1, 7, 2, 9]])
    widths = consensus.silhouettes(similarity, np.array([0, 0, 1, 1]), 2)
    assert_allclose(widths, [3 / 4, -2 / 6, -1 / 3, -2 / 4])


def test_markers_use_those_who_have_the_feature():
    values = pd.DataFrame({"tied": TIMES, "gaps": np.where(EVENTS, AGE, np.nan), "none": np.nan})
    table = markers.markers(values, GROUPS).set_index(["subtype", "feature"])
    assert len(table) == 6
    for (subtype, feature), row in table.iterrows():
        known = values[feature].dropna()
        member = GROUPS[known.index] == subtype - 1
        expected = [roc_auc_score(member, known), known[member].mean(), known[~member].mean()]
        assert_allclose(row[["auc", "mean", "mean_of_others"]], expected)


def test_factors_equal_scikit_learns_and_survive_a_missing_layer():
    generator = np.random.default_rng(2)
    truth = generator.normal(size=(200, 2))
    values = truth @ generator.normal(size=(2, 30)) + generator.normal(size=(200, 30))
    expected = FactorAnalysis(2, tol=1e-8, svd_method="lapack").fit_transform(stats.zscore(values))
    found = factor_scores(values, 2)
    assert_allclose(found @ found.T, expected @ expected.T, atol=0.01)  # whatever the rotation
    values[:80, :15] = np.nan
    found = factor_scores(values, 2)[:80]
    shrinkage = np.linalg.svd(np.linalg.lstsq(expected[:80], found)[0])[1]
    assert shrinkage.min() > 0.85  # with zeros filled in it would be near a half


def test_pictures_keep_the_strongest_edges_and_average_the_rest(monkeypatch):
    similarity = np.array([[9.0, 4, 1, 0], [4, 9, 5, 7], [1, 5, 9, 2], [0, 7, 2, 9]])
    assert dict(pictures.strongest_edges(similarity, 1).todok()) == {
        (0, 1): 4,
        (1, 2): 5,
        (1, 3): 7,
    }
    monkeypatch.setattr(pictures, "MOST_CELLS", 2)
    assert_allclose(
        pictures.heat_map(similarity, np.array([3, 1, 0, 2])), [[7, 11 / 4], [11 / 4, 1]]
    )
    monkeypatch.setattr(pictures, "MOST_LAID_OUT", 30)
    places = pictures.layout(np.kron(np.eye(2), np.ones((40, 40))))
    assert np.ptp(places[:40], axis=0).max() < np.linalg.norm(places[0] - places[-1])


@pytest.mark.parametrize("scale", [np.positive, np.exp])
def test_the_best_split_of_a_continuum_is_seldom_called_separate(scale):
    generator, p_values = np.random.default_rng(0), []
    for _ in range(12):
        trait, noise = generator.normal(size=(60, 1)), generator.normal(size=(60, 20))
        layer, labels = pd.DataFrame(scale(trait + noise)), 1 * ((trait + noise).sum(axis=1) > 0)
        p_values.append(separation_p_value([layer], labels))
    assert np.sum(np.less_equal(p_values, 0.05)) <= 2
    apart = pd.DataFrame(scale(3 * labels[:, None] + noise))
    assert separation_p_value([apart, apart[:50].reindex(apart.index)], labels) == 0.005
    assert np.isnan(separation_p_value([apart, apart[:9].reindex(apart.index)], labels))


def test_one_rare_patient_in_a_small_subtype_is_no_strong_finding():
    """By chance they fall there 4 times in 100, where chi-squared gives p = 1e-6."""
    assert independence_p_value(np.array([[96, 3], [0, 1]])) == pytest.approx(0.04, abs=0.006)
    assert independence_p_value(np.array([[30, 10], [10, 30]])) == pytest.approx(7.744e-6, 1e-3)
