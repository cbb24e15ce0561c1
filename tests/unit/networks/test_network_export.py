"""Exported networks, as NDEx's own client and NetworkX read them."""

import json

import cohortgraph as cg
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from cohortgraph.errors import InputError
from ndex2.cx2 import RawCX2NetworkFactory

NAMES = ["007", '<b>"Zoë"&', "7"]
NODES = pd.DataFrame(
    {
        "subtype": [2, 1, 2],
        "score": [0.5, np.nan, np.inf],
        "seed": [True, False, True],
        "Name": ["a", None, "c"],
        "id": pd.array([1, None, 3]),
        "x": [0, 1, 0.5],
        "y": [0, 0, 1.0],
    },
    NAMES,
)
EDGES = pd.DataFrame(
    {"source": ["7", "007", "7"], "target": ["007", NAMES[1], "007"], "weight": [1.0, -2.5, 3]}
)
EXPECTED = [
    {"name": "007", "subtype": 2, "score": 0.5, "seed": True, "Name_": "a", "id_": 1},
    {"name": NAMES[1], "subtype": 1, "seed": False},
    {"name": "7", "subtype": 2, "seed": True, "Name_": "c", "id_": 3},
]


def exported(folder, nodes=NODES, edges=EDGES, **settings):
    cg.write_network(folder / "a.b", nodes, edges, **settings)
    cx2 = RawCX2NetworkFactory().get_cx2network(str(folder / "a.b.cx2"))
    return cx2, nx.read_graphml(folder / "a.b.graphml")


def test_both_files_hold_the_tables(tmp_path):
    cx2, graphml = exported(tmp_path, name="Ours", directed=True)
    nodes = cx2.get_nodes()
    assert [node["v"] for node in nodes.values()] == EXPECTED
    assert nodes[2]["y"] < nodes[0]["y"] == nodes[1]["y"] > 50
    arcs = [
        [NAMES[edge["s"]], NAMES[edge["t"]], edge["v"]["weight"]]
        for edge in cx2.get_edges().values()
    ]
    assert arcs == EDGES.to_numpy().tolist()
    assert cx2.get_name() == graphml.name == "Ours"
    assert sorted(map(list, graphml.edges(data="weight"))) == sorted(arcs)
    for node in nodes.values():
        assert graphml.nodes[node["v"]["name"]] == node["v"] | {"x": node["x"], "y": node["y"]}


def test_the_cx2_file_follows_the_specification(tmp_path):
    exported(tmp_path, colour="subtype", palette=["#111111", "#222222"])
    first, counts, *blocks, last = json.loads(
        (tmp_path / "a.b.cx2").read_bytes(), parse_constant=pytest.fail
    )
    aspects = {name: elements for block in blocks for name, elements in block.items()}
    assert first["CXVersion"] == "2.0"
    assert last["status"][0]["success"]
    assert next(iter(aspects)) == "attributeDeclarations"
    assert {each["name"]: each["elementCount"] for each in counts["metaData"]} == {
        name: len(elements) for name, elements in aspects.items()
    }
    types = {"string": str, "long": int, "double": float, "boolean": bool}
    for aspect, declared in aspects["attributeDeclarations"][0].items():
        for element in aspects[aspect]:
            for key, value in element.get("v", element).items():
                assert type(value) is types[declared[key]["d"]]
    mapping = aspects["visualProperties"][0]["nodeMapping"]["NODE_BACKGROUND_COLOR"]
    assert mapping["definition"]["map"] == [{"v": 1, "vp": "#111111"}, {"v": 2, "vp": "#222222"}]


def test_scores_are_shaded_and_a_partial_layout_is_dropped(tmp_path):
    cx2, _ = exported(tmp_path, NODES.assign(score=[1, 2, 3.0], x=[0, 1, np.nan]), colour="score")
    mapping = cx2.get_visual_properties()["nodeMapping"]["NODE_BACKGROUND_COLOR"]
    assert (mapping["type"], mapping["definition"]["map"][1]["max"]) == ("CONTINUOUS", 3)
    assert all(node["x"] is None for node in cx2.get_nodes().values())


def test_empty_networks_and_control_characters_can_be_read(tmp_path):
    cx2, graphml = exported(tmp_path, NODES[:0], EDGES[:0], colour="score")
    assert len(cx2.get_nodes()) == len(graphml) == 0
    cx2, graphml = exported(tmp_path, pd.DataFrame(index=["a\x0b"]), EDGES[:0])
    assert cx2.get_node(0)["v"]["name"] == "a\x0b"
    assert list(graphml) == ["a\\x0b"]


def test_tables_that_do_not_fit_are_refused(tmp_path):
    with pytest.raises(InputError, match="The edges name '7'"):
        exported(tmp_path, NODES[:2])
    with pytest.raises(InputError, match="The nodes repeat '007'"):
        exported(tmp_path, NODES.iloc[[0, 0, 1, 2]])
    with pytest.raises(InputError, match="Did you mean 'score'"):
        exported(tmp_path, colour="scores")
