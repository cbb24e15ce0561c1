import networkx as nx
import numpy as np
import pandas as pd
import pytest
from cohortgraph.analyses.prediction.mean_networks import mean_networks
from cohortgraph.errors import InputError
from cohortgraph.networks.individual.single_sample import lioness
from cohortgraph.networks.labelled import write_graphml
from cohortgraph.report.drawing.networks import LABEL_RADIUS, draw_differences, draw_network
from cohortgraph.steps.networks import safe_name

NAN = np.nan
NODES = ["a<&", "b", "ç", "d"]
WEIGHTS = pd.DataFrame(
    [[1, 0.5, -0.75, NAN], [0.5, 1, 0, NAN], [-0.75, 0, 1, NAN], [NAN, NAN, NAN, 1]], NODES, NODES
)


def read_back(tmp_path, network, **options):
    write_graphml(tmp_path / "network.graphml", network, **options)
    return nx.read_graphml(tmp_path / "network.graphml")


def test_graphml_keeps_labels_signs_and_missing_nodes(tmp_path):
    graph = read_back(tmp_path, WEIGHTS[::-1])
    assert not graph.is_directed()
    assert sorted(graph.edges(data="weight")) == [("a<&", "b", 0.5), ("a<&", "ç", -0.75)]
    assert dict(graph.nodes(data="missing")) == {node: node == "d" for node in NODES}
    cut = read_back(tmp_path, WEIGHTS, edges=1)
    assert (list(cut.edges), cut.graph["edges_left_out"]) == ([("a<&", "ç")], 1)


def test_graphml_runs_from_row_to_column_and_keeps_loops(tmp_path):
    graph = read_back(tmp_path, [[0, 0], [2, 3]])
    assert graph.is_directed()
    assert list(graph.edges(data="weight")) == [("1", "1", 3), ("1", "0", 2)]


def test_a_row_of_edges_is_a_network(tmp_path):
    edges = lioness(
        pd.DataFrame(np.random.default_rng(0).normal(size=(12, 4)), columns=NODES[::-1])
    )
    graph = read_back(tmp_path, edges.loc[3])
    assert {(a, b): weight for a, b, weight in graph.edges(data="weight")} == dict(edges.loc[3])
    groups = pd.Series(["y"] * 5 + ["x"] * 6 + [None])
    matrix, circle = draw_differences(edges, groups[::-1], edges=2).axes
    shown = matrix.images[0].get_array()[np.triu_indices(4, 1)]
    np.testing.assert_allclose(shown, edges[:5].mean() - edges[5:11].mean())
    assert (matrix.get_title("left"), len(circle.patches)) == ("y minus x", 2)


def test_the_circle_joins_the_right_nodes():
    circle = draw_network(WEIGHTS, edges=1).axes[1]
    places = {
        text.get_text(): np.array(text.get_position()) / LABEL_RADIUS for text in circle.texts
    }
    (edge,) = circle.patches
    ends = edge.get_path().vertices[[0, -1]]
    np.testing.assert_allclose(ends, [places["a<&"], places["ç"]], atol=1e-9)


def test_a_mean_skips_unknown_edges():
    means = mean_networks([("a", np.array([1, NAN, NAN])), ("a", np.array([2, 4, NAN]))])
    np.testing.assert_array_equal(means["a"].weights, [1.5, 4, NAN])
    assert means["a"].individuals == 2


def test_file_names_are_safe_and_distinct():
    ids = ["../../x", "..", "a/b", "a\\b", "a_b", "A_B", "-rf", "CON", "病人", "患者", "x" * 999]
    names = [safe_name(person) for person in ids]
    assert len({name.lower() for name in names}) == len(ids)
    assert pd.Series(names).str.fullmatch(r"[A-Za-z0-9][\w-]{9,49}").all()


def test_bad_input_is_explained():
    with pytest.raises(InputError, match=r"shape \(2, 3\)"):
        draw_network(np.ones((2, 3)))
    with pytest.raises(InputError, match="at least two groups"):
        draw_differences([WEIGHTS, WEIGHTS], ["a", "a"])
