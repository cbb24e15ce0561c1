import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from cohortgraph.data.batches import Records
from cohortgraph.data.individuals import Individuals
from cohortgraph.errors import InputError
from cohortgraph.graph.metrics.curves import module_curves, node_curves, threshold_curves
from cohortgraph.graph.sparsifiers.thresholds import (
    Density,
    NearestNeighbours,
    Significance,
    SpanningTree,
)
from cohortgraph.report.cohorts.notes import grid_notes
from cohortgraph.study.features.graph import GraphFeatures
from cohortgraph.study.networks.correlations import Pearson
from cohortgraph.study.study import load_study
from graph_cases import network, strongest
from support import run_steps, small_study, write_cohort

PEARSON = {"method": "pearson", "layer": "signal"}
DENSITY = {"method": "density", "grid": [0.2, 0.4]}
MODELS = ["degrees", "masked", "whole"]


def graph(**settings):
    return {"method": "graph", "network": "pearson", **settings}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graphs")
    study = small_study(write_cohort(folder, count=24), models=MODELS)
    file = min((folder / "series").iterdir())
    weights = pd.read_csv(file, sep="\t").corr()
    modules = pd.DataFrame({"node": weights.index, "module": ["front"] * 5 + ["back"] * 7})
    modules.to_csv(folder / "modules.csv", index=False)
    tested = {"method": "significance", "threshold": 0.05, "correction": "fdr", "observations": 80}
    mask = [{"method": "density", "threshold": 0.4}, {"method": "group_mask", "grid": [0.2, 0.5]}]
    study["features"] = {
        "nodes": graph(
            sparsify={"method": "spanning_tree", "grid": [0.4, 0.2]},
            metrics=["degree", "modularity", "small_worldness"],
            node_metrics=["degree", "participation"],
            module_metrics=["density"],
            module_means=["betweenness"],
            modules="modules.csv",
        ),
        "chain": graph(sparsify=[tested, {"method": "nearest_neighbours", "grid": [1, 3]}]),
        "whole": graph(weighted=True, negative="keep", metrics=[], node_metrics="strength"),
        "degrees": graph(sparsify=DENSITY, metrics=[], node_metrics="degree"),
        "mean": graph(sparsify=DENSITY, mean_network=True),
        "masked": graph(sparsify=mask),
        "strict": graph(sparsify=[{"method": "weight", "threshold": 0.999}, DENSITY]),
        "empty": graph(sparsify={"method": "weight", "threshold": 0.999}),
    }
    study["write_fitted"] = ["masked"]
    study["models"] = {name: {"method": "ridge", "features": [name]} for name in MODELS}
    read = run_steps(folder, study)

    def values(name):
        """The first individual's values, by metric, any node, and threshold."""
        path = f"features/main/{name}"
        table = (
            pd.read_parquet(folder / "results/small" / path) if "parquet" in name else read(path)
        )
        rows = table[table["id"] == file.stem].drop(columns="id")
        return rows.set_index(list(rows.columns[:-1]))["value"]

    members = modules.groupby("module")["node"].agg(list).to_dict()
    return read, values, weights, members, load_study(study, folder)


def test_nodes_and_modules_go_beside_the_whole_network(run):
    read, values, weights, modules, study = run
    how = {"sparsify": [SpanningTree([0.2, 0.4])], "modules": modules}
    whole = threshold_curves(weights, metrics=study.features["nodes"].metrics, **how)
    np.testing.assert_allclose(values("nodes.tsv"), whole.unstack())
    nodes = node_curves(weights, metrics=["degree", "participation"], **how)
    parts = module_curves(weights, metrics=["density"], means=["betweenness"], **how)
    expected = {
        (metric, node, threshold): value
        for frame in (nodes, parts.add_prefix("module_"))
        for (threshold, node, metric), value in frame.stack().items()
    }
    assert values("nodes.parquet").to_dict() == pytest.approx(expected)
    assert not read("features/main/summaries/nodes.tsv").duplicated(["metric", "threshold"]).any()


def test_chained_whole_and_mean_networks(run):
    _, values, weights, *_ = run
    steps = [Significance(0.05, "fdr", observations=80), NearestNeighbours([1, 3])]
    expected = threshold_curves(weights, sparsify=steps).unstack()
    assert values("chain.tsv").to_dict() == pytest.approx(expected.to_dict())
    np.testing.assert_allclose(values("whole.parquet"), weights.sum() - 1)
    assert values("whole.tsv").tolist() == [1]
    mean = np.mean([strongest(weights.to_numpy(), d, weighted=False) for d in (0.2, 0.4)], axis=0)
    expected = threshold_curves(mean, sparsify=[], weighted=True).iloc[0]
    assert values("mean.tsv").droplevel(1).to_dict() == pytest.approx(expected.to_dict())


def test_every_kind_feeds_a_model(run):
    read, values, *_ = run
    predictions = read("analyses/severity/predictions.tsv")
    assert set(MODELS) <= set(predictions["model"])
    assert predictions["predicted"].notna().all()
    assert len(values("masked.descriptive.tsv")) == 8


def test_empty_graphs_are_noted(run):
    read, *_, study = run
    notes = {
        name: " ".join(grid_notes(features, read(f"features/main/summaries/{name}.tsv")))
        for name, features in study.features.items()
        if not features.fitted
    }
    assert "from the threshold 0.2: 24 of them at 0.4" in notes["strict"]
    assert notes["empty"] == "In empty, no edge is left for 24 of the individuals."
    assert not notes["chain"]


def test_settings_survive_a_round_trip_without_their_file(run):
    for features in run[-1].features.values():
        assert GraphFeatures.model_validate(features.plain()).key == features.key
    assert "for k = 1 to 3 (2 thresholds)" in run[-1].features["chain"].describe()


def individuals(arrays):
    nodes = pd.DataFrame({"node": list(map(str, range(arrays[0].shape[1])))})
    return Individuals.of_layer("signal", Records(nodes, dict(zip("abcdef", arrays, strict=False))))


def test_a_mask_comes_from_the_training_individuals():
    series = np.random.default_rng(1).normal(size=(6, 30, 10))
    sparsify = {"method": "group_density", "grid": [0.3]}
    features = GraphFeatures(**graph(network=PEARSON, sparsify=sparsify, metrics=["degree"]))
    assert features.fitted
    everyone = individuals(series)
    found = features.build().fit(everyone[:4]).transform(everyone[4:])[:, 0]
    weights = np.array([np.corrcoef(each.T).clip(0) for each in series])
    mask = strongest(weights[:4].mean(axis=0), 0.3) > 0
    np.testing.assert_allclose(found, ((weights[4:] > 0) & mask).sum(axis=(1, 2)) / 10)


class Visits(Pearson):
    """A directed network with a node for each of an individual's rows."""

    directed = property(lambda self: True)
    has_common_nodes = property(lambda self: False)
    holds_correlations = property(lambda self: False)

    def estimator(self):
        return lambda rows: network(len(rows), directed=True)


def test_directed_networks_of_different_sizes():
    features = GraphFeatures(**graph(network=Visits(**PEARSON), sparsify=DENSITY))
    everyone = individuals([np.ones((rows, 2)) for rows in (9, 15)])
    metrics = [*features.metrics, *features.reported_only()]
    for nodes, row in zip((9, 15), features.source().rows(everyone), strict=True):
        how = {"sparsify": [Density([0.2, 0.4])], "metrics": metrics, "directed": True}
        expected = threshold_curves(network(nodes, directed=True), **how)
        np.testing.assert_allclose(row, expected.unstack())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"metrics": ["eigenvector_centrality"]}, "not defined for a directed"),
        ({"sparsify": {"method": "spanning_tree", "threshold": 0}}, "no spanning tree"),
        ({"sparsify": {"method": "significance", "threshold": 0.05}}, "Only correlations"),
        ({"sparsify": {"method": "group_mask", "threshold": 0.5}}, "no mask fits all"),
        ({"node_metrics": ["degree"]}, "only whole-network"),
    ],
)
def test_settings_must_suit_the_network(settings, message):
    with pytest.raises(ValueError, match=message):
        GraphFeatures(**graph(network=Visits(**PEARSON), **settings))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sparsify": {"method": "density", "grid": [10]}}, r"sparsify.grid: Found the density 10"),
        ({"sparsify": {"method": "densty", "grid": [0.1]}}, "Did you mean 'density'"),
        ({"sparsify": {"method": "density"}}, "either a `grid`"),
        ({"sparsify": [DENSITY, DENSITY]}, r"sparsify\[2\]: Only one step"),
        ({"sparsify": [DENSITY, {"method": "group_mask", "threshold": 1}]}, "Put it before"),
        ({"sparsify": {"method": "nearest_neighbours", "grid": [1.5]}}, "whole numbers"),
        ({"negative": "keep", "metrics": ["betweenness"]}, r"metrics\[1\]: .* negative edges"),
        ({"metrics": ["pagerank"]}, "node_metrics"),
        ({"metrics": ["clustring"]}, "Did you mean 'clustering'"),
        ({"metrics": []}, "no metric"),
        ({"module_means": ["degree"]}, "List them under `modules`"),
        ({"modules": {"a": ["x"], "b": ["x"]}}, "one module"),
        ({"modules": "absent.tsv"}, "no 'absent.tsv'"),
        ({"weight_scale": 10}, "weighted: true"),
    ],
)
def test_bad_settings_stop_the_study(settings, message, tmp_path):
    study = small_study(write_cohort(tmp_path, count=4))
    study["features"]["curves"] = graph(**settings)
    with pytest.raises(InputError, match=message):
        load_study(study, tmp_path)


def test_shrunk_correlations_are_not_tested():
    partial = {"method": "partial_correlation", "layer": "signal"}
    tested = {"method": "significance", "threshold": 0.05, "partial": True}
    GraphFeatures(**graph(network=partial | {"shrinkage": 0}, sparsify=tested))
    with pytest.raises(ValueError, match="`shrinkage: 0`"):
        GraphFeatures(**graph(network=partial, sparsify=tested))


def test_reading_stored_curves_needs_no_numba():
    code = (
        "import sys; from cohortgraph.study.features.graph import GraphFeatures;"
        f"GraphFeatures(**{graph(network=PEARSON, sparsify=DENSITY)}).source();"
        "sys.exit('numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
