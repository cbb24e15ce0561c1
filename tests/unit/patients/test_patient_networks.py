"""Networks between patients: each measure, the rules on gaps, and their settings."""

import numpy as np
import pandas as pd
import pytest
from cohortgraph.data.batches import Records
from cohortgraph.data.individuals import Individuals
from cohortgraph.data.similarity_matrix import similarity_matrix
from cohortgraph.data.simulated.tumours import LAYERS, gene_names
from cohortgraph.errors import InputError
from cohortgraph.models.state import read_state, write_state
from cohortgraph.networks.patients import similarity as measures
from cohortgraph.study.study import load_study
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import cosine_similarity, nan_euclidean_distances
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import real_data

VALUES = np.random.default_rng(1).normal(size=(30, 12)) * np.arange(1, 13)
WITH_GAPS = np.where(np.random.default_rng(2).random(VALUES.shape) < 0.15, np.nan, VALUES)
GENES = [f"g{number}" for number in range(12)]
IDS = [f"p{number}" for number in range(30)]


@pytest.mark.parametrize("view", [1, 2, 3])
@pytest.mark.parametrize("kind", ["euclid", "sqeuclid"])
def test_the_kernel_equals_snftool(view, kind):
    folder = real_data("../reference/similarity/snftool")
    values, expected = (
        pd.read_csv(folder / f"{name}_view{view}.tsv", sep="\t", index_col=0).to_numpy()
        for name in ("input", f"affinity_{kind}")
    )
    found = measures.ScaledEuclidean(10, squared=kind == "sqeuclid").fit(values).among()
    assert found == pytest.approx(expected, abs=1e-12)


def test_measures_equal_independent_ones():
    train, new = VALUES[:20], VALUES[20:]
    assert measures.Pearson().fit(train).to(new) == pytest.approx(
        1 - cdist(new, train, "correlation")
    )
    reduce = make_pipeline(StandardScaler(), PCA(3)).fit(train).transform
    assert measures.SvdCosine(3).fit(train).to(new) == pytest.approx(
        cosine_similarity(reduce(new), reduce(train))
    )
    scaled = train / np.ptp(train, axis=0)
    assert measures.Gower().fit(train).among() == pytest.approx(
        1 - cdist(scaled, scaled, "cityblock") / 12
    )
    assert measures.SharedMutations().fit(train > 0).to(new > 0) == pytest.approx(
        1 - cdist(new > 0, train > 0, "jaccard")
    )
    with_gaps = measures.ScaledEuclidean(5, standardise=False).fit(WITH_GAPS[:20])
    assert with_gaps.distances_to(WITH_GAPS[20:]) == pytest.approx(
        nan_euclidean_distances(WITH_GAPS[20:], WITH_GAPS[:20])
    )


@pytest.mark.parametrize(
    "measure",
    [
        measures.ScaledEuclidean(5),
        measures.Pearson(standardise=True),
        measures.SvdCosine(4),
        measures.Gower(),
        measures.SharedMutations(),
        measures.SharedMutations("any"),
    ],
    ids=str,
)
def test_gaps_spoil_nobody_and_order_and_company_do_not_matter(measure):
    values = np.c_[WITH_GAPS.clip(0), np.ones(30), np.full(30, np.nan)]
    among, to = measure.fit(values[:20]).among(), measure.to(values[20:])
    assert np.isfinite(np.r_[among, to]).all()
    assert (among == among.T).all()
    assert measure.to(values[25:26]) == pytest.approx(to[5:6])
    assert np.isnan(measure.to(np.full((1, 14), np.nan))).all()
    turned = measure.fit(values[19::-1, ::-1]).to(values[20:, ::-1])
    assert turned[:, ::-1] == pytest.approx(to)


@pytest.mark.parametrize("genes", [20, 1000])
def test_shared_mutations_count_only_the_genes_that_both_have(genes):
    generator = np.random.default_rng(genes)
    calls = generator.choice([np.nan, 1, 0], (40, genes), p=[0.02, 6 / genes, 0.98 - 6 / genes])
    expected = cdist(calls, calls, lambda a, b: np.nansum(a * b) / max(np.nansum(a + b - a * b), 1))
    assert measures.SharedMutations().fit(calls).among() == pytest.approx(expected)


def test_more_neighbours_than_patients_is_explained():
    with pytest.raises(InputError, match="`neighbours` is 30, but there are only 30 patients"):
        measures.ScaledEuclidean(30).fit(VALUES).among()


def study_with(folder, network, **sections):
    layers = {
        name: {"kind": kind, "path": "x.tsv", "id": "id"}
        for name, kind in (("genes", "table"), ("alike", "similarity"))
    }
    layers["signal"] = {"kind": "timeseries", "path": "{id}.tsv"}
    cohort = {"individuals": {"path": "people.tsv", "id": "id"}, "layers": layers}
    networks = {"net": network, "pearson": {"method": "pearson", "layer": "signal"}}
    given = {"name": "s", "cohorts": {"c": cohort}, "networks": networks, **sections}
    return load_study(given, folder)


def individuals(layer="genes", nodes=GENES, rows=WITH_GAPS, ids=IDS, lacking=()):
    arrays = {i: row[None] for i, row in zip(ids, rows, strict=True) if i not in lacking}
    records = Records(pd.DataFrame({"node": nodes}), arrays)
    return Individuals(pd.DataFrame(index=ids), {layer: records})


def test_whoever_lacks_the_layer_gets_nan_and_changes_nobody(tmp_path):
    settings = {"method": "scaled_euclidean", "layer": "genes", "neighbours": 4}
    X = individuals(lacking=["p0", "p29"])
    network = study_with(tmp_path, settings).networks["net"].build().fit(X[:20])
    alone = measures.ScaledEuclidean(4).fit(WITH_GAPS[1:20])
    assert np.isnan(network.among()[0]).all()
    assert network.among()[1:, 1:] == pytest.approx(alone.among())
    assert np.isnan(network.to(X[20:])[-1]).all()
    assert network.to(X[20:])[:-1, 1:] == pytest.approx(alone.to(WITH_GAPS[20:29]))
    checks = network.checks().iloc[0]
    assert (checks["lacking"], checks["missing_cells"]) == (1, np.isnan(WITH_GAPS[1:20]).sum())


def with_pathways(folder, sets, **limits):
    lines = ["\t".join([name, "about", *members]) for name, members in sets.items()]
    (folder / "sets.gmt").write_text("\n".join(lines))
    pathways = {"path": "sets.gmt", "sizes": [4, 8], **limits}
    network = {"method": "patient_pearson", "layer": "genes", "pathways": pathways}
    return study_with(folder, network).networks["net"]


def test_each_pathway_gives_a_network_which_is_saved_without_its_file(tmp_path):
    sets = {"b": [*GENES[:5], "g0", "x"], "a": GENES[4:10], "big": GENES, "few": list("uvwxyz")}
    settings, X = with_pathways(tmp_path, sets), individuals(rows=VALUES)
    network = settings.build().fit(X[:20])
    assert network.names_ == ["a", "b"]
    assert network.checks()["sets_dropped"][0] == 2
    assert network.among(1) == pytest.approx(np.corrcoef(VALUES[:20, :5]))
    write_state(network, tmp_path)
    (tmp_path / "sets.gmt").unlink()
    read_state(again := type(settings).model_validate(settings.plain()).build(), tmp_path)
    assert again.to(X[20:], 0) == pytest.approx(np.corrcoef(VALUES[:, 4:10])[20:, :20])


@pytest.mark.parametrize(
    ("members", "message"),
    [(["ENSG1", "ENSG2"], "Only 0 of its 2 nodes.*'ENSG1'.*'g0'"), (GENES[:4], "none of those")],
)
def test_gene_sets_that_match_nothing_are_explained(tmp_path, members, message):
    with pytest.raises(InputError, match=message):
        with_pathways(tmp_path, {"a": members}).build().fit(individuals())


def test_clinical_variables_mix_numbers_and_categories(tmp_path):
    table = pd.DataFrame(
        {"age": [20, 40, 60, 30], "sex": ["f", "m", "f", "F"], "site": [1, 2, 3, np.nan]}
    )
    settings = {"method": "mixed_variables", "columns": list(table), "categorical": "site"}
    X = Individuals(table)
    network = study_with(tmp_path, settings).networks["net"].build().fit(X[:3])
    assert network.among()[0] == pytest.approx([1, 0.5 / 3, 1 / 3])
    assert network.to(X[3:])[0] == pytest.approx([1.75 / 2, 0.75 / 2, 1.25 / 2])
    apart = study_with(tmp_path, settings | {"each_variable": True}).networks["net"].build()
    assert apart.fit(X).names_ == ["age", "sex", "site"]
    with pytest.raises(InputError, match="'sex' holds text"):
        study_with(tmp_path, {"method": "svd_cosine", "columns": list(table)}).networks[
            "net"
        ].build().fit(X)


def test_a_given_matrix_joins_by_id_and_may_be_one_triangle(tmp_path):
    whole = pd.DataFrame(np.corrcoef(VALUES), IDS, IDS)
    read = similarity_matrix(whole.where(np.tri(30, dtype=bool)).iloc[:, ::-1], "alike.csv")
    X = individuals("alike", list(read), read.to_numpy())
    settings = {"method": "given_similarity", "layer": "alike"}
    network = study_with(tmp_path, settings).networks["net"].build().fit(X[10:])
    assert network.to(X[:10]) == pytest.approx(whole.to_numpy()[:10, 10:])
    assert network.among()[0, 1:] == pytest.approx(whole.to_numpy()[10, 11:])
    with pytest.raises(InputError, match="no column for 5 of the 20"):
        network.to(individuals("alike", IDS[:25], whole.to_numpy()[:, :25]))
    with pytest.raises(InputError, match="symmetric"):
        similarity_matrix(whole + np.tri(30), "alike.csv")
    with pytest.raises(InputError, match="distances"):
        similarity_matrix(pd.DataFrame(cdist(VALUES, VALUES), IDS, IDS), "alike.csv")


def test_a_network_may_name_any_layer_or_a_feature_set_below_it(tmp_path):
    plain = study_with(tmp_path, {"method": "svd_cosine", "layer": "signal"}).networks["net"]
    assert plain.features.method == "edges"
    edges = {"method": "edges", "network": "pearson", "fisher_z": {"try": [True, False]}}
    study = study_with(tmp_path, {"method": "svd_cosine", "features": "e"}, features={"e": edges})
    assert [study.networks[f"net+{n}"].features.fisher_z for n in (1, 2)] == [True, False]
    assert load_study(study.by_name(), tmp_path).by_name() == study.by_name()


@pytest.mark.parametrize(
    ("network", "features", "message"),
    [
        ({"layer": "gene"}, {}, "networks.net.layer: No cohort has a layer 'gene'"),
        ({"layer": "genes", "columns": "age"}, {}, "Give one of"),
        (
            {"features": {"method": "values", "layer": "signal"}},
            {},
            "networks.net: These features need a",
        ),
        ({"layer": "alike"}, {}, "go together"),
        ({"features": "e"}, {}, "networks.net.features: There is no 'e'"),
        ({"features": "e"}, {"e": {"method": "edges"}}, "^features.e: The setting 'network'"),
        ({"layer": "genes"}, {"e": {"method": "edges", "network": "net"}}, "between patients"),
        ({"layer": "genes", "pathways": "absent.gmt"}, {}, "There is no 'absent.gmt'"),
    ],
)
def test_faulty_settings_are_placed(tmp_path, network, features, message):
    with pytest.raises(InputError, match=message):
        study_with(tmp_path, {"method": "svd_cosine", **network}, features=features)


def test_a_mutation_that_training_lacks_does_not_choose_the_neighbours(tmp_path):
    """Standardised, its heat would lie hundreds of deviations out and drown the drivers."""
    genes, ids = gene_names(300).tolist(), [f"sim{number:05}" for number in range(61)]
    rows = np.array([LAYERS["mutations"](person, 300, 5, 1) for person in ids], float)
    rare = np.flatnonzero(~rows.any(axis=0))
    heat = {"method": "diffused", "layer": "genes", "interactome": {"method": "simulated"}}
    settings = {"method": "scaled_euclidean", "features": "heat"}
    study = study_with(tmp_path, settings, features={"heat": heat})
    network = study.networks["net"].build().fit(individuals("genes", genes, rows[1:], ids[1:]))
    new = np.tile(rows[0], (len(rare) + 1, 1))
    new[np.arange(len(rare)), rare] = 1
    alike = network.to(individuals("genes", genes, new, ids[: len(new)]))
    assert min(spearmanr(row, alike[-1]).statistic for row in alike[:-1]) > 0.8
