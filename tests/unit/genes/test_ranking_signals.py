"""Each ranking method finds what was planted, and nothing in noise."""

import cohortgraph as cg
import numpy as np
import pandas as pd
import pytest
from cohortgraph.analyses.ranking.significance import Null
from planted_genes import (
    GROUPS,
    METHODS,
    NAMES,
    PLANTED,
    SILENT,
    case,
    findings,
    planted_in_top,
    ranked,
)
from sklearn.metrics import roc_auc_score

WITH_MODULES = [name for name in METHODS if name.startswith(("dmfind", "tiedie", "m_mod", "emdn"))]


@pytest.mark.parametrize("name", [name for name in METHODS if name != "regnet"])
def test_the_planted_pathway_is_found(name):
    result = ranked(name, 1, 1, permutations=19)
    assert planted_in_top(result) >= 12
    assert result.genes["z"][PLANTED].mean() > result.genes["z"].drop(PLANTED).mean()
    if name in WITH_MODULES:
        (module,) = findings(result)[1]
        assert len(module & {*PLANTED}) >= 10
        assert len(module - {*PLANTED}) <= 3
    if name in ("dmfind", "mnd", "netics", "tiedie", "ruffalo"):
        assert result.genes["rank"][SILENT] <= 30


@pytest.mark.parametrize("name", METHODS)
def test_nothing_is_found_in_noise(name):
    result = ranked(name, 0, 2, permutations=19)
    assert findings(result) == (set(), [])
    assert (result.genes["p_value"] <= 0.05).mean() < 0.15


def test_regnet_finds_the_regulator_and_the_copy_numbers():
    result = ranked("regnet", 1, 1, by_individual=True)
    genes, own = result.genes, result.tables["individual_impacts"].query("gene == 'g1'")
    assert len(own) == 60
    assert own["impact"].mean() == pytest.approx(genes["score"]["g1"], rel=0.1)
    assert genes.index[0] == "g1"
    assert genes["fdr"]["g1"] < 0.05
    assert genes["score"].iloc[0] > 1.5 * genes["score"].iloc[1]
    network, evidence, _ = case(0, 1)
    evidence["regulated"] += evidence["copies"]
    genes = cg.rank_genes(network, evidence, "regnet", **METHODS["regnet"]).genes
    assert genes["by_copy_number"].mean() == pytest.approx(2.25 / 3.25, abs=0.05)


def test_degree_matching_takes_the_bias_towards_hubs_out_of_p_values():
    network = case(0, 1)[0]
    degree = network[["source", "target"]].stack().value_counts()
    scores = {"x": degree * np.random.default_rng(1).uniform(0.5, 1.5, len(degree))}
    matched, unmatched = (
        cg.rank_genes(network, scores, "mnd", scores="x", bin_size=size).genes
        for size in (20, None)
    )
    dense = degree.index[10:60]  # the very first hubs have no match
    assert matched["p_value"][dense].median() > 0.3
    assert unmatched["p_value"][dense].median() < 0.2


def test_the_fdr_finds_bounded_scores_among_unbounded_ones_and_holds_in_noise():
    generator, null = np.random.default_rng(1), Null(np.ones(200), 199, 1)

    def noise():
        return np.vstack([generator.random((100, 200)), generator.exponential(size=(100, 200))])

    draws = noise()
    draws[:30, 0] = 1.01  # above all their shuffles, with a z that the others often pass
    assert (null.judge(draws[:, 0], draws).fdr[:30] <= 0.05).all()
    smallest = [null.judge(each[:, 0], each).fdr.min() for each in (noise() for _ in range(400))]
    assert 0.02 < np.mean(np.array(smallest) <= 0.05) < 0.08


def test_netics_gives_nothing_to_genes_that_no_heat_reaches():
    """Changes at the start of a chain reach fewer genes than their shuffles do."""
    chain = pd.DataFrame({"source": NAMES[:99], "target": NAMES[1:100]})
    evidence = {"first": pd.Series(1.0, NAMES[:2]), "next": pd.Series(1.0, NAMES[2:4])}
    genes = cg.rank_genes(
        chain, evidence, "netics", aberrations="first", changes="next", directed=True
    ).genes.drop(NAMES[:4])
    assert (genes["score"] == 0).all()
    assert (genes["p_value"] == 1).all()


def test_faint_heats_do_not_make_every_gene_a_linker():
    modules = ranked("tiedie", 0, 1, time=0.001, size=3, permutations=0).modules
    assert modules["size"].item() < 50


def test_shuffles_keep_to_degree_and_to_the_genes_measured():
    degree, panels = np.arange(200) // 4, np.arange(200) % 2
    orders = np.hstack(list(Null(degree, 99, 1, 10, panels).orders()))
    assert orders.shape == (200, 100)
    assert (orders[:, 0] == np.sort(orders, axis=0).T).all()
    assert (panels[orders] == panels[:, None]).all()
    assert np.abs(degree[orders] - degree[:, None]).max() == 4


@pytest.mark.parametrize("name", ["ruffalo", "epu"])
def test_known_genes_are_not_scored_by_a_fit_that_knew_them(name):
    """With 15 arbitrary genes as the known ones, a leak would put them first."""
    network, evidence, _ = case(0, 3)
    generator, areas = np.random.default_rng(3), []
    many = {f"f{n}": pd.Series(generator.normal(size=len(NAMES)), NAMES) for n in range(40)}
    settings = METHODS[name] | ({"features": list(many)} if name == "epu" else {})
    for _ in range(6):
        settings |= {"known": generator.choice(NAMES, 15, replace=False), "permutations": 0}
        genes = cg.rank_genes(network, evidence | many, name, **settings).genes
        areas.append(roc_auc_score(genes["known"], genes["score"]))
    assert np.mean(areas) < 0.62


@pytest.mark.parametrize("name", ["mnd", "netics", "epu", "m_module entropy", "regnet"])
def test_no_order_of_edges_genes_or_individuals_matters(name):
    network, evidence, known = case(1, 1)
    mixed = {
        key: each.iloc[::-1, ::-1] if each.ndim == 2 else each[::-1]
        for key, each in evidence.items()
    }
    settings = METHODS[name] | {"permutations": 3, "groups": GROUPS[::-1], "known": known[::-1]}
    found = cg.rank_genes(network[::-1], mixed, name.split()[0], **settings)
    for one, other in zip(found[:4], ranked(name, 1, 1, permutations=3)[:4], strict=True):
        pd.testing.assert_frame_equal(one, other, check_exact=True)


@pytest.mark.parametrize("name", METHODS)
def test_gaps_twins_constant_and_isolated_genes_leave_scores_finite(name):
    network, evidence, known = case(1, 1)
    network = network[~network[["source", "target"]].isin(["g20", "g21"]).any(axis=1)]
    network = pd.concat([network, pd.DataFrame({"source": ["g20"], "target": "g20", "weight": 1})])
    for table in (each for each in evidence.values() if each.ndim == 2):
        table.loc["g30"], table.loc["g31"], table.loc["g32"] = 0.0, table.loc["g1"], np.nan
        table.iloc[::7, 3] = np.nan
    settings = METHODS[name] | {"permutations": 2, "groups": GROUPS, "known": known}
    genes = cg.rank_genes(network, evidence, name.split()[0], **settings).genes
    assert np.isfinite(genes.drop(["g30", "g32"])[["score", "z", "p_value", "fdr"]]).all(axis=None)


@pytest.mark.parametrize(
    ("method", "settings", "message"),
    [
        ("dmfind", {"scores": "expression"}, "negative value"),
        ("dmfind", {"scores": "mutation"}, "Did you mean 'mutations'"),
        ("dmfind", {"scores": "mutations", "alpha": 0.7}, "no setting 'alpha'"),
        ("dmfind", {"scores": "mutations", "contrast": True}, "compares two groups"),
        ("mnd", {"scores": "mutations", "high": {"L1": 0}}, "no layer"),
        ("shi", {"mutations": "mutations", "changes": "expression"}, "other values than 0 and 1"),
        ("netics", {"aberrations": "mutations", "changes": "p"}, "set `p_values`"),
        ("epu", {"features": "mutations"}, "0 of the network's 400 genes are known"),
        ("m_module", {"expression": "targets"}, "must come from a cohort's `layer`"),
    ],
)
def test_bad_input_is_explained(method, settings, message):
    network, evidence, _ = case(0, 1)
    with pytest.raises(cg.InputError, match=message):
        cg.rank_genes(network, evidence | {"p": pd.Series(0.5, NAMES)}, method, **settings)
