"""Correlations of items, the penalised models, and the faults that they explain."""

import cohortgraph as cg
import numpy as np
import pandas as pd
import pytest
from cohortgraph.networks import lasso
from cohortgraph.networks.correlation import partial_from_precision
from cohortgraph.networks.lasso_kernels import search_path
from cohortgraph.networks.psychometric import ising, path_search
from cohortgraph.networks.psychometric.items import as_object
from cohortgraph.study.networks.estimators import Estimated
from numpy.testing import assert_allclose, assert_array_equal
from pydantic import TypeAdapter
from scipy.optimize import minimize_scalar
from scipy.stats import multivariate_normal, norm
from sklearn.linear_model import LogisticRegression
from support import run_steps, small_study, write_cohort


def scores(seed=0, cases=300, items=6, noise=1.0):
    rng = np.random.default_rng(seed)
    factors = rng.normal(size=(cases, 2)) + rng.normal(size=(cases, 1))
    values = factors[:, np.arange(items) % 2] + noise * rng.normal(size=(cases, items))
    return pd.DataFrame(values * rng.choice([-1, 1], items)).add_prefix("q")


def answers(seed=0, cases=300, items=6, gaps=0.05):
    table = scores(seed, cases, items).round().clip(-2, 2)
    return table.mask(np.random.default_rng(seed).random(table.shape) < gaps)


def settings(method, **more):
    return TypeAdapter(Estimated).validate_python({"method": method, "layer": "x", **more})


def fitted(table, method, **more):
    return settings(method, **more).fitter(table)(table.to_numpy(float))


def thresholds(item):
    return np.r_[-9, norm.ppf(item.value_counts(normalize=True).sort_index().cumsum()[:-1]), 9]


def likeliest(log_likelihood):
    found = minimize_scalar(
        lambda r: -log_likelihood(r), bounds=(-0.995, 0.995), options={"xatol": 1e-8}
    )
    return found.x


@pytest.mark.parametrize("kind", ["pearson", "spearman"])
@pytest.mark.parametrize("table", [answers(), scores().mask(answers().isna()) + 1e6])
def test_missing_answers_are_handled_as_in_pandas(kind, table):
    matrix, n = cg.correlations(table, kind)
    assert_allclose(matrix, table.corr(kind), atol=1e-9)
    shared = table.notna().T.astype(int) @ table.notna()
    assert n == pytest.approx(shared.to_numpy()[np.triu_indices(6, 1)].mean())
    listwise = getattr(cg, kind)(table, "listwise")
    assert_allclose(listwise + np.eye(6), table.dropna().corr(kind), atol=1e-9)


@pytest.mark.parametrize(("noise", "shift"), [(2, 0), (1, 2), (0.25, 0), (0.3, 1.5)])
def test_polychoric_and_polyserial_correlations_maximise_their_likelihoods(noise, shift):
    table = scores(1, 400, 5, noise)[["q0", "q2", "q4"]]
    table[["q0", "q2"]] = (table[["q0", "q2"]] + [shift, 0]).round().clip([-1, -2], [1, 1])
    table = table.mask(answers(2, 400).isna())
    rows, columns = thresholds(table.q0), thresholds(table.q2)
    counts, corners = pd.crosstab(table.q0, table.q2), np.stack(np.meshgrid(columns, rows), -1)

    def of_table(r):
        cells = np.diff(np.diff(multivariate_normal(cov=[[1, r], [r, 1]]).cdf(corners)), axis=0)
        return (counts * np.log(cells.clip(1e-300))).sum().sum()

    both = table.assign(q4=(table.q4 - table.q4.mean()) / table.q4.std(ddof=0))[["q0", "q4"]]
    level, z = (both.dropna() + np.array([1, 0])).to_numpy().T

    def of_scores(r):
        low, high = (
            norm.cdf(rows[level.astype(int) + i], r * z, (1 - r * r) ** 0.5) for i in (0, 1)
        )
        return np.log((high - low).clip(1e-300)).sum()

    found = fitted(table, "polychoric")
    assert found.weights[0, 1:] == pytest.approx(
        [likeliest(of_table), likeliest(of_scores)], abs=1e-5
    )
    assert found.notes[-1].startswith("'q4' had more different answers")


def test_an_empty_cell_of_binary_items_is_adjusted_as_in_lavaan_and_said():
    table = pd.DataFrame([[0, 0]] * 30 + [[0, 1]] * 12 + [[1, 1]] * 8)
    found = fitted(table, "polychoric")
    assert found.weights[0, 1] == pytest.approx(0.8245632, abs=1e-6)  # lavaan 0.6-14
    assert "In 1 of the pairs of binary items" in found.notes[-1]


def test_seven_levels_and_a_blank_are_ordinal_and_a_resample_keeps_the_kinds():
    table = scores().round().clip(-3, 3).mask(answers().isna())
    assert not fitted(table, "polychoric").notes
    table.loc[0, "q1"] = 4
    assert "'q1'" in settings("polychoric").fitter(table)(table.to_numpy()[1:]).notes[0]


@pytest.mark.parametrize("seed", range(24))
def test_skipping_penalties_never_changes_the_choice(seed):
    rng = np.random.default_rng(seed)
    cases, nodes = rng.choice([12, 40, 200, 5000]), rng.integers(3, 18)
    matrix = scores(seed, cases, nodes, rng.choice([0.3, 1, 3])).corr().to_numpy()
    ebic = path_search.Ebic(matrix, cases, np.log(cases) + rng.choice([0, 2]) * np.log(nodes))
    path = abs(np.triu(matrix, 1)).max() * np.geomspace(1, 0.01, 100)
    whole = [lasso.sparse_inverse(matrix, penalty, tolerance=1e-9).precision for penalty in path]
    values = [ebic.of(precision, ebic.loss(precision)) for precision in whole]
    place, _, precision = path_search.least_ebic(ebic, path)
    assert place == np.argmin(values)
    assert_allclose(*map(partial_from_precision, (precision, whole[place])), atol=1e-5)
    assert (
        search_path(np.ascontiguousarray(matrix), path, 1.0, 0.0, float(cases), ebic.edge_cost)[0]
        == place
    )


@pytest.mark.parametrize("seed", range(4))
def test_the_bounds_never_rule_out_a_model_that_reaches_the_best(seed):
    matrix = scores(seed, 150, 14).corr().to_numpy()
    ebic, path = path_search.Ebic(matrix, 150, 10), np.geomspace(0.7, 0.007, 30)
    search, ruled_out = path_search._Search(ebic, path), 0
    values = [search.solve(place, None, 1e-10).ebic for place in range(30)]
    for place in range(30):
        search.solve(place, None, 1e-2)
    for a, place, b in np.sort(np.random.default_rng(seed).integers(30, size=(400, 3))):
        ceiling = min(search.points[end].ceiling(path[place]) for end in (a, b))
        search.best = values[place]
        assert np.interp(path[place], path[[b, a]], search.bars(a, b)) <= ceiling
        search.best = min(values)
        ruled_out += np.interp(path[place], path[[b, a]], search.bars(a, b)) > ceiling
    assert ruled_out > 10


def test_ebic_glasso_takes_a_covariance_or_a_network_and_keeps_labels():
    table = scores()
    expected = cg.ebic_glasso(table.corr(), n=300)
    assert expected.index.tolist() == list(table)
    for matrix in (table.cov(), cg.pearson(table), table.corr()[::-1]):
        assert_allclose(cg.ebic_glasso(matrix, n=300), expected, atol=1e-6)
    assert not cg.ebic_glasso(np.eye(3), n=50, allow_empty=True).any()


@pytest.mark.parametrize(("cases", "share"), [(300, 0.5), (300, 0.1), (9, 0.5)])
def test_the_elastic_net_meets_its_optimality_conditions(cases, share):
    table = scores(3, cases, 10)
    fit = fitted(table, "graphical_elastic_net", lasso_share=share, gamma=0)
    penalty, edges = fit.choices["penalty"], fit.weights != 0
    slope = np.linalg.inv(fit.precision) - table.corr().to_numpy()
    expected = penalty * (share * np.sign(fit.precision) + (1 - share) * fit.precision)
    assert_allclose(slope[edges], expected[edges], atol=1e-4)
    assert abs(slope[~edges]).max() < penalty * share + 1e-4


def test_the_ridge_is_optimal_and_its_penalty_suits_new_cases():
    everyone = scores(4, 20_040, 25)
    table, truth = everyone[:40], everyone[40:].corr().to_numpy()

    def loss(penalty):
        precision = fitted(table, "graphical_ridge", penalty=penalty).precision
        return np.vdot(truth, precision) - np.linalg.slogdet(precision)[1]

    fit = fitted(table, "graphical_ridge")
    slope = np.linalg.inv(fit.precision) - table.corr()
    assert_allclose(slope, fit.choices["penalty"] * (fit.precision - np.eye(25)), atol=1e-9)
    losses = list(map(loss, np.geomspace(1e-3, 10, 13)))
    assert loss(None) < min(losses) + 0.5 < min(losses[0], losses[-1]) - 5
    assert_allclose(cg.graphical_ridge(table), fit.weights)


def test_the_ising_regressions_equal_scikit_learn_at_their_penalty():
    table = (scores(5, 250, 5) > 0.5).to_numpy()
    slopes, intercepts, penalties = ising.neighbourhoods(table, 0.25)
    others, spread = table[:, 1:] / table[:, 1:].std(axis=0), table[:, 1:].std(axis=0)
    peer = LogisticRegression(
        C=1 / (250 * penalties[0]), l1_ratio=1, solver="saga", tol=1e-10, max_iter=10**4
    ).fit(others, table[:, 0])
    assert_allclose(slopes[0, 1:], peer.coef_[0] / spread, atol=1e-5)
    assert intercepts[0] == pytest.approx(peer.intercept_[0], abs=1e-5)


@pytest.mark.parametrize("seed", [40, 46])
def test_the_ising_model_converges_where_items_predict_each_other_almost_perfectly(seed):
    table = scores(seed, 80, 12, 0.2) > np.random.default_rng(seed).uniform(0, 2, 12)
    assert 1 < abs(cg.ising(table)).max().max() < 10


def test_the_ising_model_says_what_it_left_out():
    table = (scores(6) > 0).astype(float).assign(rare=np.arange(300) == 9) + 1
    table.loc[:4, "q0"] = np.nan
    fit = fitted(table, "ising")
    assert_allclose(fit.weights[:6, :6], cg.ising(table.dropna().iloc[:, :6] - 1))
    assert not fit.weights[6].any()
    assert fit.notes[0].startswith("5 of 300 cases lack an answer")
    assert "'rare'" in fit.notes[1]
    assert_array_equal(
        cg.ising(answers(), split="median"),
        cg.ising((answers() >= answers().median()).mask(answers().isna())),
    )


@pytest.mark.parametrize(
    ("method", "more"),
    [
        ("ebic_glasso", {"correlation": "polychoric"}),
        ("graphical_ridge", {"correlation": "spearman"}),
        ("ising", {"split": "median"}),
    ],
)
def test_the_order_of_cases_and_items_changes_nothing(method, more):
    table, estimate = answers(7), settings(method, **more).estimator()
    shuffled = estimate(table.sample(frac=1, random_state=0).iloc[:, ::-1])
    assert_allclose(shuffled.iloc[::-1, ::-1], estimate(table), atol=1e-6)


def contradictory():
    """Each pair is answered by other people: a = b, b = c, yet a = -c, all but for noise."""
    x, y = scores(8, 90, 3, 0.3).abs().pipe(lambda t: t[["q0", "q2"]]).to_numpy().T
    table = pd.DataFrame(np.nan, range(90), list("abc"))
    table.iloc[:30, [0, 1]], table.iloc[30:60, [1, 2]] = np.c_[x, y][:30], np.c_[x, y][30:60]
    table.iloc[60:, [0, 2]] = np.c_[x, -y][60:]
    return table


@pytest.mark.parametrize(
    ("table", "method", "more", "message"),
    [
        (
            contradictory(),
            "ebic_glasso",
            {},
            "not positive definite.*Nothing was repaired.*spearman",
        ),
        (contradictory(), "logo", {}, "not positive definite"),
        (contradictory(), "graphical_ridge", {}, "not positive definite"),
        (answers(0, 25, 16, 0), "ebic_glasso", {"correlation": "polychoric"}, "rare answers"),
        (contradictory()[:62], "pearson", {}, "'a' and 'c' have no correlation: of the 2 cases"),
        (contradictory(), "pearson", {"missing": "listwise"}, "too few cases"),
        (answers().assign(q2=3), "tmfg", {}, "'q2' are constant or missing.*`columns`"),
        (answers().assign(q2=np.nan), "partial_correlation", {}, "'q2' are constant or missing"),
        (
            answers().assign(r=lambda t: 6 - t.q1),
            "polychoric",
            {},
            "'q1' and 'r' correlate perfectly",
        ),
        (
            scores().assign(total=lambda t: t.q0 + t.q1),
            "ebic_glasso",
            {},
            "'total'.* determine each other",
        ),
        (answers(0, 15, 20), "ebic_glasso", {}, "not positive definite.*too few cases"),
        (scores()[:2], "ebic_glasso", {}, "too few cases"),
        (scores(0, 10, 25), "ebic_glasso", {}, "10 cases are too few"),
        (
            scores(0, 20, 21, 0.1),
            "ebic_glasso",
            {"gamma": 0, "lowest_share": 0.1},
            r"too few cases \(20\) for 21",
        ),
        (scores(0, 10, 25), "tmfg", {"partial": True}, r"too few cases \(10\) for 25 items"),
        (
            scores(noise=30),
            "ebic_glasso",
            {},
            "No edge is left.*300 cases are too few.*allow_empty",
        ),
        (scores(noise=30) > 0, "ising", {}, "No edge is left.*`rule: or`"),
        (answers(), "ising", {}, "two answers an item, but 'q0'.*`split: median`"),
        (answers().clip(lower=0), "ising", {"split": "median"}, "everyone on one side"),
        (scores(), "polychoric", {}, "need ordinal items"),
        (scores().corr(), "ebic_glasso", {}, "correlation or covariance matrix.*cg.ebic_glasso"),
        (scores().cov().round(2), "pearson", {}, "correlation or covariance matrix"),
    ],
)
def test_a_fault_in_a_table_is_explained(table, method, more, message):
    with pytest.raises(cg.InputError, match=message):
        fitted(table, method, **more)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cg.ebic_glasso(scores(), n=300), r"shape \(300, 6\).*cg.correlations"),
        (lambda: cg.ebic_glasso(scores().corr(), n=1), "too few cases"),
        (lambda: cg.ebic_glasso(scores().corr(), n=300, gamma=-1), "`gamma` of 0 or more"),
        (lambda: cg.tmfg(scores().assign(q3=1).corr()), "correlations of 'q3' are missing"),
        (lambda: cg.tmfg(np.triu(scores().corr())), "symmetric"),
        (lambda: cg.logo(scores().assign(r=lambda t: t.q1).corr()), "correlate perfectly"),
        (lambda: cg.correlations(scores(), "polycoric"), "Did you mean 'polychoric'"),
        (lambda: cg.correlations(scores().corr()), "correlation or covariance matrix"),
        (lambda: cg.polychoric(answers().assign(sex="f")), "numbers.*'f'"),
    ],
)
def test_a_fault_in_a_call_is_explained(call, message):
    with pytest.raises(cg.InputError, match=message):
        call()


def test_no_convergence_is_an_error(monkeypatch):
    with pytest.raises(cg.InputError, match=r"did not converge.*`lowest_share`"):
        cg.ebic_glasso(scores(0, 5, 9).corr(), n=5, lowest_share=1e-12)
    monkeypatch.setattr(ising, "MOST_STEPS", 1)
    with pytest.raises(cg.InputError, match="did not converge"):
        cg.ising(scores() > 0)


@pytest.mark.parametrize("estimate", [cg.polychoric, cg.ising])
def test_under_lioness_a_gap_gets_an_answer_that_exists(estimate):
    table = (scores(9, 60, 4) > 0).astype(float).mask(answers(9, 60, 4).isna())
    filled = table.fillna(table.quantile(0.5, interpolation="lower"))
    assert_allclose(cg.lioness(table, estimate), cg.lioness(filled, estimate))


@pytest.mark.parametrize("method", ["ebic_glasso", "graphical_ridge", "tmfg", "eco"])
def test_under_lioness_the_group_chooses_the_penalty_and_the_edges(method):
    table = scores(10, 60)
    group = fitted(table, method)
    held = {
        "ebic_glasso": lambda rows: cg.graphical_lasso(rows, group.choices["penalty"]),
        "graphical_ridge": lambda rows: cg.graphical_ridge(rows, group.choices["penalty"]),
    }.get(method, lambda rows: cg.pearson(rows) * (group.weights != 0))
    assert_allclose(
        cg.lioness(table, settings(method).estimator()), cg.lioness(table, held), atol=1e-4
    )


@pytest.mark.parametrize(
    ("method", "more"),
    [
        ("ebic_glasso", {"threshold": True}),
        ("ebic_glasso", {"refit": True}),
        ("graphical_elastic_net", {}),
        ("ising", {"split": "median"}),
        ("logo", {}),
        ("pmfg", {"partial": True}),
    ],
)
def test_held_choices_give_the_group_its_own_network(method, more):
    values, estimate = answers(11, gaps=0).to_numpy(), settings(method, **more).estimator()
    held = as_object(estimate).held(values)
    assert_allclose(held(values), estimate(values), atol=1e-5)
    assert 1e-4 < abs(held(values[1:]) - held(values)).max() < 0.1


def test_a_gap_in_a_series_drops_its_row_unless_the_study_says_pairwise(tmp_path):
    study = small_study(write_cohort(tmp_path, count=4, nodes=5)) | {"models": {}, "analyses": {}}
    path = tmp_path / "series" / "sim00001.tsv"
    series = pd.read_csv(path, sep="\t")
    series.iloc[5:15, 4] = np.nan
    series.to_csv(path, sep="\t", index=False)
    study["networks"] = {
        "listwise": {"method": "tmfg", "layer": "signal"},
        "pairwise": {"method": "tmfg", "layer": "signal", "missing": "pairwise"},
    }
    study["features"] = {
        name: {"method": "edges", "network": name, "fisher_z": False} for name in study["networks"]
    }
    run_steps(tmp_path, study)
    for name, rows in (("listwise", series.dropna()), ("pairwise", series)):
        edges = pd.read_parquet(tmp_path / f"results/small/features/main/{name}.parquet")
        edges = edges[edges["id"] == "sim00001"].set_index(["node", "other"])["value"]
        assert_allclose(edges, cg.tmfg(rows.corr()).stack()[edges.index], atol=1e-6)
