import numpy as np
import pandas as pd
import pytest
from cohortgraph.errors import InputError
from cohortgraph.networks.individual.conditional import conditional_networks
from cohortgraph.networks.individual.pseudo_likelihood import PseudoLikelihood
from scipy import optimize, stats


def simulate(count, seed=0):
    """a-b rises with the dose, c-d differs by arm, b-c is fixed, and the dose shifts a and e."""
    rng = np.random.default_rng(seed)
    dose, treated = rng.uniform(-1, 1, count), rng.random(count) < 0.5
    partial = np.zeros((count, 5, 5))
    partial[:, 0, 1], partial[:, 2, 3], partial[:, 1, 2] = 0.5 * dose, 0.5 * treated, -0.3
    covariance = np.linalg.inv(np.eye(5) - partial - partial.transpose(0, 2, 1))
    values = covariance @ np.outer(dose, [1, 0, 0, 0, 2])[:, :, None]
    values += np.linalg.cholesky(covariance) @ rng.normal(size=(count, 5, 1))
    covariates = pd.DataFrame({"dose": dose, "arm": np.where(treated, "treated", "placebo")})
    table = pd.DataFrame(values[:, :, 0], columns=list("abcde"))
    return table, covariates, partial[:, *np.triu_indices(5, 1)]


def test_the_fit_equals_a_general_optimiser_on_the_written_out_loss():
    table, covariates, _ = simulate(80)
    values, ends = table.to_numpy()[:, :4], np.array(np.triu_indices(4, 1))
    design, penalty = np.column_stack([np.ones(80), covariates["dose"]]), 0.1

    def loss(weights, means, precisions):
        links = np.zeros((80, 4, 4))
        links[:, *ends] = links[:, *ends[::-1]] = design @ weights.T
        centres = (design @ means.T + np.einsum("isr,ir->is", links, values)) / precisions
        return -stats.norm.logpdf(values, centres, precisions**-0.5).sum() / 80

    def objective(x):
        weights = (x[:12] - x[12:24]).reshape(6, 2)
        return loss(weights, x[24:32].reshape(4, 2), x[32:]) + penalty * x[:24].sum()

    bounds = [(0, None)] * 24 + [(None, None)] * 8 + [(0.01, None)] * 4
    best = optimize.minimize(objective, np.arange(36) >= 32, bounds=bounds, tol=1e-13).x
    fit = PseudoLikelihood(values, design, ends)
    assert fit.fit(penalty)
    assert 0 < np.count_nonzero(fit.weights) < 12
    np.testing.assert_allclose(fit.weights.ravel(), best[:12] - best[12:24], atol=1e-4)
    np.testing.assert_allclose(fit.precisions, best[32:], atol=1e-4)
    expected = loss(fit.weights, fit.means, fit.precisions) - 2 * np.log(2 * np.pi)
    assert fit.losses(values, design).mean() == pytest.approx(expected)


def test_it_recovers_the_networks_of_new_individuals():
    (table, covariates, _), (_, new, truth) = simulate(3000), simulate(50, seed=1)
    found = conditional_networks(table, covariates, new=new)
    assert np.abs(found.to_numpy() - truth).max() < 0.12
    information = conditional_networks(table, covariates, new=new, weight="mutual_information")
    np.testing.assert_allclose(information, -np.log(1 - found**2) / 2, atol=1e-12)
    alone = conditional_networks(table, covariates[::-1], new=new[7:8])
    pd.testing.assert_frame_equal(alone, found[7:8], check_exact=True)


def test_without_a_penalty_an_average_individual_has_the_partial_correlations():
    half = simulate(100)[0].to_numpy()
    values, twin = np.vstack([half, half]), np.repeat([0.0, 1.0], 100)
    precision = np.linalg.inv(np.cov(half.T))
    expected = -precision / np.sqrt(np.outer(np.diag(precision), np.diag(precision)))
    found = conditional_networks(values, twin, penalty=1e-9)
    np.testing.assert_allclose(found[0], expected[np.triu_indices(5, 1)], atol=1e-4)


def test_gaps_and_unseen_categories_get_the_training_mean():
    table, covariates, _ = simulate(200)
    table.loc[3, "a"], table["e"] = np.nan, 1.0
    new = pd.DataFrame({"dose": [np.nan, np.nan], "arm": ["unheard of", None]})
    found = conditional_networks(table, covariates, new=new, penalty=0.05)
    mean = conditional_networks(table, covariates, penalty=0.05).mean()
    np.testing.assert_allclose(found, [mean, mean], atol=1e-12)
    assert found.columns[found.isna().any()].tolist() == [(node, "e") for node in "abcd"]


def test_only_listed_edges_are_fitted():
    table, covariates, truth = simulate(1500)
    found = conditional_networks(table, covariates, edges=["ba", "bc", "cd"])
    assert found.columns.tolist() == [("a", "b"), ("b", "c"), ("c", "d")]
    assert np.abs(found.to_numpy() - truth[:, [0, 4, 7]]).max() < 0.12


def test_bad_input_is_explained():
    table, covariates, _ = simulate(60)
    for changed, options, words in [
        (covariates, {"penalty": 50}, "leaves no edge"),
        (covariates.assign(dose=1), {}, "'dose' does not vary"),
        (covariates.assign(arm=list(map(str, range(60)))), {}, "61 terms"),
        (covariates[:50], {}, "50 of 60"),
        (covariates, {"new": covariates[["dose"]]}, "lack the covariate 'arm'"),
    ]:
        with pytest.raises(InputError, match=words):
            conditional_networks(table, changed, **options)


@pytest.mark.parametrize("seed", range(3))
def test_a_chain_is_found_without_false_edges_or_effects_of_a_noise_covariate(seed):
    rng = np.random.default_rng(seed)
    precision = np.eye(12) + 0.4 * (np.eye(12, k=1) + np.eye(12, k=-1))
    values = rng.multivariate_normal(np.zeros(12), np.linalg.inv(precision), 300)
    found = conditional_networks(values, rng.normal(size=300))
    true = precision[np.triu_indices(12, 1)] != 0
    assert found[:, true].all()
    assert found[:, ~true].any(axis=0).sum() <= 2
    assert (found.std(axis=0) > 1e-9).sum() <= 2


@pytest.mark.parametrize("seed", range(5))
def test_independent_variables_stop_with_a_remedy(seed):
    rng = np.random.default_rng(seed)
    with pytest.raises(InputError, match=r"finds no edge.*`penalty`"):
        conditional_networks(rng.normal(size=(300, 12)), rng.normal(size=300))


def test_categories_match_whatever_their_spelling():
    table, covariates, _ = simulate(200)
    expected = conditional_networks(table, covariates, penalty=0.05)
    shouted = covariates.assign(arm=covariates["arm"].str.upper())
    mixed = pd.concat([covariates[:100], shouted[100:]])
    found = conditional_networks(table, mixed, new=shouted, penalty=0.05)
    pd.testing.assert_frame_equal(found, expected)


def test_the_order_of_individuals_does_not_decide_the_penalty():
    table, covariates, _ = simulate(200)
    expected = conditional_networks(table, covariates)
    for seed in range(3):
        found = conditional_networks(table.sample(frac=1, random_state=seed), covariates)
        np.testing.assert_allclose(found.sort_index(), expected, atol=1e-12)
