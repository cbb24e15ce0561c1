"""Rankings on several networks find what was planted, and nothing in noise."""

import cohortgraph as cg
import numpy as np
import pandas as pd
import pytest
from cohortgraph.data.simulated.tumours import simulate_interactome
from cohortgraph.errors import InputError
from planted_genes import GENES, NAMES, PLANTED, case
from sklearn.metrics import roc_auc_score
from support import plan, run_steps

MORE = {"networks": ["random"], "permutations": 39}
DISEASES = {"method": "heterogeneous", "second": "diseases", "links": "causes"}
PAIRS = {"method": "genetic_interactions", "dimensions": 20, "partners_of": ["g16", "g17"]}
METHODS = {
    "genemania": {"method": "genemania", **MORE},
    "mashup": {"method": "mashup", "dimensions": 20, **MORE},
    "multiplex": {"method": "multiplex", "pooling": "sum", **MORE},
    "heterogeneous": DISEASES | MORE | {"second_seeds": ["007"], "pooling": "sum"},
}


def study_in(folder, known, methods, **more):
    """The disease 007 is linked to the known genes. In `lethal`, two pathways interact."""
    random = np.random.default_rng(0)
    between = [(a, b) for a in PLANTED for b in NAMES[15:30] if random.random() < 0.4]
    lists = {
        "random": random.choice(NAMES, (600, 2)),
        "diseases": [("007", "7"), ("7", "8"), ("8", "9")],
        "causes": [*(("007", gene) for gene in known), ("9", "g399")],
        "lethal": [*between, *random.choice(NAMES, (30, 2))],
        "shuffled": random.choice(NAMES, (300, 2)),
    }
    networks = {"main": {"method": "simulated", "genes": GENES}}
    for name, edges in lists.items():
        pd.DataFrame(edges, columns=["a", "b"]).to_csv(folder / f"{name}.csv", index=False)
        networks[name] = {"method": "file", "path": f"{name}.csv"}
    analysis = {"kind": "ranking", "interactome": "main", "known": list(known), "restarts": [0.5]}
    analyses = {"genes": analysis | {"methods": methods} | more}
    return {"name": "several", "networks": networks, "analyses": analyses}


def areas(table, known):
    return {
        name: roc_auc_score(own["gene"].isin(known), own["score"])
        for name, own in table.groupby("method")
    }


def test_a_planted_function_and_planted_interactions_are_found(tmp_path):
    methods = METHODS | {"pairs": PAIRS | {"pairs": "lethal"}}
    methods["seeded"] = METHODS["heterogeneous"] | {"seeds": "few"}
    study = study_in(tmp_path, PLANTED, methods, evidence={"few": {"genes": list(PLANTED[:5])}})
    result = run_steps(tmp_path, study)
    table = result("analyses/genes/ranking.tsv").query("method in @methods")
    assert min(areas(table, PLANTED).values()) > 0.95
    for _, own in table.query("method != 'seeded'").groupby("method"):
        planted = own[own["gene"].isin(PLANTED)].median(numeric_only=True)
        assert planted["p_value"] <= 0.025
        assert planted["fdr"] < 0.15
    weights = result("analyses/genes/details/network_weights.tsv")
    assert weights.set_index("network")["weight"]["interactome"] > 0.9
    # Many rewired pairs join the two pathways too, and nothing tells those from listed ones.
    assert result("analyses/genes/details/held_out_pairs.tsv")["auc"].mean() > 0.7
    assert result("analyses/genes/details/second_ranking.tsv")["node"].tolist()[:2] == ["007", "7"]


def test_held_out_genes_are_not_found_by_their_own_labels_or_links(tmp_path):
    known = np.random.default_rng(1).choice(NAMES, 60, replace=False)
    methods = METHODS | {"pairs": PAIRS | {"pairs": "shuffled"}}
    result = run_steps(tmp_path, study_in(tmp_path, known, methods))
    table = result("analyses/genes/ranking.tsv").query("method in @methods")
    assert max(areas(table, known).values()) < 0.62
    assert (table["fdr"] > 0.15).all()
    assert result("analyses/genes/details/held_out_pairs.tsv")["auc"].mean() < 0.58


def test_a_walk_from_evidence_on_one_layer_is_insulated_heat():
    edges, evidence, _ = case(True, 1)
    genes = cg.rank_genes(edges, evidence, "multiplex", seeds="sources", permutations=0).genes
    seeds = evidence["sources"].reindex(NAMES, fill_value=0) / 4
    expected = cg.diffuse(simulate_interactome(GENES, 1).adjacency, seeds, restart=0.7)
    np.testing.assert_allclose(genes["score"][NAMES], expected, atol=1e-8)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (PAIRS | {"pairs": "main"}, "cannot embed them"),
        (PAIRS | {"pairs": "lethal", "partners_of": ["TP53"]}, "none of `partners_of`"),
        ({"method": "genemania", "networks": ["main"]}, "always used"),
        (DISEASES | {"links": "random"}, "None of the `links`"),
        (DISEASES | {"second_seeds": ["07"]}, "none of `second_seeds`, such as '07'"),
    ],
)
def test_networks_that_do_not_fit_are_refused_before_any_job(tmp_path, method, message):
    with pytest.raises(InputError, match=message):
        plan(tmp_path, study_in(tmp_path, PLANTED, {"one": method}))
