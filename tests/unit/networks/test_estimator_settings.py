"""Every estimator, from its settings to features and models."""

from typing import get_args

import numpy as np
import pandas as pd
import pytest
from cohortgraph.data.batches import Records
from cohortgraph.data.individuals import Individuals
from cohortgraph.data.simulated.series import simulate_series, simulated_ids
from cohortgraph.errors import InputError
from cohortgraph.networks.group_lasso import group_graphical_lasso
from cohortgraph.networks.series.var import var
from cohortgraph.study.networks.estimators import Estimated
from examples import FROM_SERIES
from numpy.testing import assert_allclose
from pydantic import TypeAdapter
from support import plan, run_steps, small_study, write_cohort

PLACES = {f"r{node}": [node, node % 2] for node in range(1, 7)}
SETTINGS = FROM_SERIES | {
    "polychoric": {"max_levels": 100},
    "smoothed_correlation": {"coordinates": PLACES, "fwhm": 2},
    "graphical_var": {"network": "contemporaneous", "contemporaneous_penalty": 0.05},
}


def entry(method):
    return {"method": method, "layer": "signal", **SETTINGS[method]}


NETWORKS = {method: TypeAdapter(Estimated).validate_python(entry(method)) for method in SETTINGS}
PLAIN = [name for name, each in NETWORKS.items() if each.has_common_nodes and not each.fitted]


def series_for(name):
    series = simulate_series("sim1", 6, 120, 1)
    return series.round() if name == "polychoric" else series


@pytest.fixture
def study(tmp_path):
    return small_study(write_cohort(tmp_path, count=18, nodes=6))


def with_edges(study, **network):
    return study | {
        "networks": {"net": {"layer": "signal", **network}},
        "features": {"edges": {"method": "edges", "network": "net"}},
        "models": {},
        "analyses": {},
    }


def test_every_estimator_feeds_a_model(tmp_path, study):
    assert {type(each) for each in NETWORKS.values()} == set(get_args(Estimated))
    graph = {"method": "graph", "sparsify": {"method": "density", "grid": [0.3]}}
    study["networks"] = {method: entry(method) for method in SETTINGS}
    study["features"] = {
        name: {"network": name, **({"method": "edges"} if each.has_common_nodes else graph)}
        for name, each in NETWORKS.items()
    }
    study["features"]["tangent"] = {"method": "tangent", "layer": "signal"}
    study["models"] = {"average": {"method": "ridge", "features": list(study["features"])}}
    read = run_steps(tmp_path, study)
    assert np.isfinite(read("analyses/severity/predictions.tsv")["predicted"]).all()
    series = pd.read_csv(tmp_path / "series" / "sim00002.tsv", sep="\t")
    for name in PLAIN:
        edges = pd.read_parquet(tmp_path / f"results/small/features/main/{name}.parquet")
        edges = edges[edges["id"] == "sim00002"].set_index(["node", "other"])["value"]
        expected = NETWORKS[name].estimator()(series).stack()[edges.index]
        assert_allclose(
            np.tanh(edges) if NETWORKS[name].holds_correlations else edges, expected, atol=1e-9
        )
    assert all("layer signal" in each.describe() for each in NETWORKS.values())


@pytest.mark.parametrize("name", PLAIN)
def test_node_order_and_empty_nodes_change_no_other_edge(name):
    estimate, series = NETWORKS[name].estimator(), series_for(name)
    series.iloc[70] = np.nan
    expected = estimate(series.drop(columns=["r3", "r5"]))
    found = estimate(series.assign(r3=np.nan, r5=2.0).iloc[:, ::-1])
    assert_allclose(found.loc[expected.index, expected.columns], expected, atol=1e-5)
    for empty in ("r3", "r5"):
        assert found[empty].drop(empty).isna().all()
        assert found.loc[empty].drop(empty).isna().all()
    assert np.allclose(expected, expected.T) != NETWORKS[name].directed


@pytest.mark.parametrize("name", PLAIN)
def test_only_those_that_say_so_need_time_order(name):
    estimate, series = NETWORKS[name].estimator(), series_for(name)
    same = np.allclose(estimate(series), estimate(series.sample(frac=1, random_state=0)))
    assert same != NETWORKS[name].needs_time_order or name == "smoothed_correlation"


def test_the_group_constraint_is_learnt_from_the_training_individuals_alone():
    arrays = {i: simulate_series(i, 6, 60, 1).to_numpy() for i in simulated_ids(8)}
    X = Individuals.of_layer("signal", Records(pd.DataFrame({"node": list(PLACES)}), arrays))
    settings = NETWORKS["group_graphical_lasso"]
    learnt, restored = settings.build(), settings.build()
    learnt.learn(X[:6])
    restored.edge_sizes_ = learnt.edge_sizes_
    series = list(arrays.values())
    expected = group_graphical_lasso(series[:6], settings.penalty, new=series[6:])
    assert settings.fitted
    assert_allclose([each.weights for each in restored.networks(X[6:], False)], expected)


def test_directed_edges_are_all_ordered_pairs_with_self_loops(tmp_path, study):
    run_steps(tmp_path, with_edges(study, method="var"))
    edges = pd.read_parquet(tmp_path / "results/small/features/main/edges.parquet")
    found = edges[edges["id"] == "sim00001"].pivot(index="node", columns="other", values="value")
    assert_allclose(found, var(pd.read_csv(tmp_path / "series" / "sim00001.tsv", sep="\t")))


def test_a_failure_names_the_person_and_its_remedy_works(tmp_path, study):
    path = tmp_path / "series" / "sim00004.tsv"
    path.write_text("\n".join(path.read_text().splitlines()[:13]))
    study = with_edges(study, method="var", network="contemporaneous")
    with pytest.raises(InputError, match=r"'sim00004'.*11 pairs.*at least 13.*min_time_points"):
        run_steps(tmp_path, study)
    study["cohorts"]["main"]["layers"]["signal"]["min_time_points"] = 14
    reasons = run_steps(tmp_path, study)("cohorts/main/layers.tsv").set_index("id")["reason"]
    assert reasons.dropna().to_dict() == {"sim00004": "fewer than 14 complete time points"}


def test_coordinates_from_a_file_count_by_their_content(tmp_path, study):
    table = pd.DataFrame(PLACES, index=["x", "y"]).T.rename_axis("node")
    table.to_csv(tmp_path / "places.csv")
    listed, from_file = (
        with_edges(study, method="smoothed_correlation", fwhm=2, coordinates=coordinates)
        for coordinates in (PLACES, "places.csv")
    )
    outputs = [
        [job["outputs"] for job in plan(tmp_path, each).jobs.values()]
        for each in (listed, from_file)
    ]
    assert outputs[0] == outputs[1]
    (2 * table).to_csv(tmp_path / "places.csv")
    assert [job["outputs"] for job in plan(tmp_path, from_file).jobs.values()] != outputs[0]


@pytest.mark.parametrize(
    ("network", "message"),
    [
        (entry("visibility_graph"), r"features\.edges\.network: Its nodes are an individual's own"),
        (entry("segment_warping"), "Use `method: graph`"),
        (entry("coherence") | {"band": [8, 13]}, r"net\.band.*half of the sampling rate"),
        (entry("coherence") | {"band": [3.2, 3.8]}, "Lengthen `window`"),
        (entry("edge_frequency") | {"weight": 0.3}, "either `density` or `weight`"),
        (entry("var") | {"network": "contemporaneous", "weight": "partial"}, "Only the temporal"),
        (entry("smoothed_correlation") | {"coordinates": "none.csv"}, "There is no file"),
        (entry("smoothed_correlation") | {"coordinates": {"a": [1], "b": [1, 2]}}, "same number"),
        (entry("partial_correlation") | {"shrinkage": 2}, r"net\.shrinkage"),
    ],
)
def test_bad_settings_stop_before_any_job(tmp_path, study, network, message):
    with pytest.raises(InputError, match=message):
        plan(tmp_path, with_edges(study, **network))
