"""Measures under resampling weights, against libraries run on the resample itself."""

import numpy as np
import pytest
import statsmodels.api as sm
from cohortgraph.analyses.outcomes import Binary, Categorical, Continuous, Survival
from cohortgraph.validation import measures
from cohortgraph.validation.classification import net_benefit
from cohortgraph.validation.intervals import Resampling
from cohortgraph.validation.measures import Measure
from cohortgraph.validation.splits import Split, by_label, k_fold
from cohortgraph.validation.survival import concordance
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import expit, logit
from sklearn import metrics
from sksurv import metrics as survival_metrics
from sksurv.util import Surv

SIZE = 150


def check(outcome, y, predicted, peers, cutoff=None):
    """Every measure of the outcome must have a peer, and equal it on a seeded resample."""
    rows = np.random.default_rng(0).integers(SIZE, size=SIZE)
    weights = np.column_stack([np.ones(SIZE), np.bincount(rows, minlength=SIZE)])
    measures = outcome.measures(cutoff)
    assert measures.keys() == peers.keys()
    for name, measure in measures.items():
        expected = [
            peers[name](y[each].squeeze(), predicted[each].squeeze())
            for each in (slice(None), rows)
        ]
        # The calibration of a resample stops a step short of the last digits.
        tolerances = (1e-4, 1e-4) if name.startswith("calibration") else (1e-6, 1e-8)
        assert_allclose(
            measure.function(y, predicted, weights), expected, *tolerances, err_msg=name
        )


def slope(y, p):
    return sm.Logit(y, sm.add_constant(logit(p))).fit(disp=0).params[1]


def intercept(y, p):
    return sm.GLM(y, np.ones(len(y)), sm.families.Binomial(), offset=logit(p)).fit().params[0]


def test_continuous():
    predicted, noise = np.random.default_rng(1).normal(5, 2, (2, SIZE, 1))
    peers = {
        "r2": metrics.r2_score,
        "rmse": metrics.root_mean_squared_error,
        "calibration_slope": lambda y, p: np.polyfit(p, y, 1)[0],
        "calibration_intercept": lambda y, p: np.mean(y - p),
    }
    check(Continuous("y"), 0.7 * predicted + noise, predicted, peers)


def test_binary_with_tied_scores():
    rng = np.random.default_rng(2)
    predicted = expit(rng.normal(size=(SIZE, 1)).round(1))
    y = (rng.random((SIZE, 1)) < predicted**2) * 1.0

    def called(score, **options):
        return lambda y, p: score(y, (p >= 0.4) * 1.0, **options)

    peers = {
        "auc": metrics.roc_auc_score,
        "brier": metrics.brier_score_loss,
        "calibration_slope": slope,
        "calibration_intercept": intercept,
        "average_precision": metrics.average_precision_score,
        "sensitivity": called(metrics.recall_score),
        "specificity": called(metrics.recall_score, pos_label=0),
        "positive_predictive_value": called(metrics.precision_score),
        "negative_predictive_value": called(metrics.precision_score, pos_label=0),
        "accuracy": called(metrics.accuracy_score),
        "balanced_accuracy": called(metrics.balanced_accuracy_score),
        "f1": called(metrics.f1_score),
        "matthews": called(metrics.matthews_corrcoef),
    }
    check(Binary("y", "1"), y, predicted, peers, cutoff=0.4)


def test_categorical():
    rng = np.random.default_rng(3)
    predicted = rng.dirichlet([2, 2, 2], SIZE)
    y = rng.multinomial(1, predicted) * 1.0

    def called(score, **options):
        return lambda y, p: score(y.argmax(axis=1), p.argmax(axis=1), **options)

    peers = {
        "auc": metrics.roc_auc_score,
        "brier": lambda y, p: metrics.brier_score_loss(y.argmax(axis=1), p),
        "calibration_slope": lambda y, p: np.mean(list(map(slope, y.T, p.T))),
        **{
            f"calibration_intercept_{'abc'[k]}": lambda y, p, k=k: intercept(y[:, k], p[:, k])
            for k in range(3)
        },
        "average_precision": metrics.average_precision_score,
        "accuracy": called(metrics.accuracy_score),
        "balanced_accuracy": called(metrics.balanced_accuracy_score),
        "f1": called(metrics.f1_score, average="macro"),
        "matthews": called(metrics.matthews_corrcoef),
    }
    check(Categorical("y", classes=list("abc")), y, predicted, peers)


def test_survival():
    rng = np.random.default_rng(4)
    score, event = rng.normal(size=SIZE).round(1), rng.random(SIZE) < 0.7
    time, risk = rng.exponential(np.exp(-score)), 1 - np.exp(-np.exp(score))
    outcome, records = Survival("time", "event", horizon=1), Surv.from_arrays(event, time)

    def ours(name, time=time):
        y = outcome.for_measures(np.column_stack([time, event]))
        return outcome.measures()[name].function(
            y, np.column_stack([score, risk]), np.ones((SIZE, 1))
        )

    tied = np.ceil(4 * time)
    assert_allclose(
        ours("concordance", tied),
        survival_metrics.concordance_index_censored(event, tied, score)[0],
    )
    assert_allclose(
        ours("time_dependent_auc"),
        survival_metrics.cumulative_dynamic_auc(records, records, score, 1)[0],
    )
    assert_allclose(ours("brier"), survival_metrics.brier_score(records, records, 1 - risk, 1)[1])
    assert ours("calibration_slope") == pytest.approx(1, abs=0.4)


def test_net_benefit_by_hand():
    y, predicted = np.array([[1.0, 1, 0, 0]]).T, np.array([[0.9, 0.1, 0.3, 0.1]]).T
    assert_allclose(net_benefit(y, predicted, np.ones((4, 1)), np.array([0.2])), [[(1 - 0.25) / 4]])


def test_auc_is_averaged_within_folds_and_differences_are_paired():
    rng = np.random.default_rng(5)
    y = (rng.random((200, 1)) < 0.4) * 1.0
    score, splits = y + rng.normal(size=(200, 1)), k_fold(200, y[:, 0].astype(int), None, 4, 2, 0)
    models = {
        "plain": [score[split.test] for split in splits],
        "shifted": [score[split.test] + 10 * split.fold for split in splits],
    }
    found = Resampling(y, splits, None, 0).estimates(
        models, {"auc": Binary("y", "1").measures()["auc"]}
    )
    plain, shifted = found["plain"]["auc"], found["shifted"]["auc"]
    expected = np.mean([metrics.roc_auc_score(y[s.test], score[s.test]) for s in splits])
    assert plain.interval()["estimate"] == pytest.approx(expected)
    assert_allclose((shifted - plain).draws, 0, atol=1e-12)
    assert plain.interval(comparisons=5)["lower"] < plain.interval()["lower"] < expected


def test_groups_are_resampled_whole():
    y = np.random.default_rng(6).normal(size=(50, 1)).repeat(8, axis=0)  # eight copies of each
    everyone, measure = (
        [Split(1, 1, 400, np.arange(400))],
        {"rmse": Continuous("y").measures()["rmse"]},
    )
    alone, together = (
        Resampling(y, everyone, groups, 0).draws([[0 * y]], measure)[0, 0].std()
        for groups in (None, np.arange(400) // 8)
    )
    assert together / alone == pytest.approx(8**0.5, rel=0.1)


def test_a_fold_that_is_one_group_counts_as_often_as_it_is_drawn():
    rng, groups = np.random.default_rng(7), np.arange(1200) // 30
    y = (np.arange(1200)[:, None] % 2) * 1.0
    score, splits = y + rng.normal(size=y.shape), by_label(groups)
    auc = {"auc": Binary("y", "1").measures()["auc"]}
    draws = Resampling(y, splits, groups, 0).draws([[score[s.test] for s in splits]], auc)[0, 0]
    by_fold = [metrics.roc_auc_score(y[split.test], score[split.test]) for split in splits]
    assert draws.std() == pytest.approx(np.std(by_fold) / 40**0.5, rel=0.07)


def test_a_subgroup_is_judged_as_if_alone_even_if_it_is_one_group():
    random, groups = np.random.default_rng(5), np.arange(120) % 30 // 10
    y, predicted = random.normal(size=(2, 120, 1))
    splits, among = by_label(np.arange(120) % 4), groups == 1
    measure = {"": Measure(measures.rmse, -1)}
    held_out = [predicted[split.test] for split in splits]
    found = Resampling(y, splits, groups, 0, among=among).draws([held_out], measure)
    alone = Resampling(y[among], by_label(np.zeros(40)), None, 0)
    assert_allclose(found, alone.draws([[predicted[among]]], measure))
    assert found.std() > 0.05


@pytest.mark.parametrize("why", ["only trained on", "of one class"])
def test_only_sites_that_were_scored_count_in_the_interval(why):
    random, sites = np.random.default_rng(2), np.arange(4000) % 8
    y = (random.random((4000, 1)) < 0.5) * 1.0
    scores = expit(random.normal(size=(4000, 1)) + y * (1 + sites[:, None] / 2))
    if why == "of one class":
        y[sites > 2] = 0
    splits = by_label(sites)[: 3 if why == "only trained on" else 8]
    held_out = [scores[split.test] for split in splits]
    auc = Binary("y", "1").measures()["auc"]
    found = Resampling(y, splits, None, 0, 50, sites=sites).estimates({"": held_out}, {"": auc})
    by_site = [metrics.roc_auc_score(y[split.test], scores[split.test]) for split in splits[:3]]
    lower, _ = stats.ttest_1samp(by_site, 0).confidence_interval()
    assert found[""][""].interval()["lower"] == pytest.approx(lower)


def test_concordance_ends_whatever_the_scores():
    y, weights = np.array([[1.0, 1], [2, 1], [3, 0]]), np.ones((3, 1))
    assert concordance(y, np.array([[2], [1], [-np.inf]]), weights) == 1
    assert np.isnan(concordance(y, np.full((3, 1), np.nan), weights))


def test_intervals_hold_for_new_sites_that_differ():
    random, sites, covered = np.random.default_rng(6), np.arange(1000) % 5, []
    splits, measure = by_label(sites), {"": Measure(measures.squared_error, -1)}
    for _ in range(150):
        errors = random.normal(size=(1000, 1)) * np.sqrt(random.uniform(0.2, 1.8, 5))[sites, None]
        held_out = {"": [errors[split.test] for split in splits]}
        both = (Resampling(0 * errors, splits, None, 0, 50, sites=each) for each in (None, sites))
        found = (each.estimates(held_out, measure)[""][""].interval() for each in both)
        covered.append([ends["lower"] <= 1 <= ends["upper"] for ends in found])
    by_individuals, with_sites = np.mean(covered, axis=0)
    assert by_individuals < 0.6
    assert 0.9 < with_sites < 0.99
