"""A network's node and edge tables as files that Cytoscape and NDEx open: CX2 and GraphML."""

import json
import re
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cohortgraph.errors import InputError, listing, suggestion

Row = dict[str, Any]
KINDS = {"boolean": "boolean", "integer": "long", "floating": "double"}
PIXELS_A_NODE = 90
PALE, DARK = "#DEEBF7", "#2171B5"
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_network(
    stem: Path | str,
    nodes: pd.DataFrame,
    edges: pd.DataFrame,
    *,
    name: str = "Network",
    directed: bool = False,
    colour: str | None = None,
    palette: Sequence[str] | None = None,
) -> None:
    """Write STEM.cx2 and STEM.graphml.

    `nodes` is indexed by name, and `edges` names its ends in `source` and `target`. Other columns
    become attributes, and a missing or infinite value is left out. `x` and `y` place the nodes.
    The column `colour` shades them if it holds floats, and otherwise takes the `palette` in the
    sorted order of its values.
    """
    names = nodes.index.astype(str)
    if names.has_duplicates:
        raise InputError(f"The nodes repeat {listing(names[names.duplicated()])}. Keep each once.")
    if not {"source", "target"} <= set(edges):
        raise InputError("The edges need the columns 'source' and 'target', which name nodes.")
    ends = edges[["source", "target"]].astype(str).to_numpy()
    places = names.get_indexer(ends.ravel()).reshape(-1, 2)
    if (places < 0).any():
        raise InputError(f"The edges name {listing(ends[places < 0])}. Add these to the nodes.")
    if colour is not None and colour not in nodes:
        raise InputError(f"The nodes have no column {colour!r}. {suggestion(colour, nodes)}")

    layout = _layout(nodes)
    nodes = nodes.drop(columns=["x", "y"]) if layout else nodes
    titles = _titles(nodes, ("id", "name", "represents", "alias"))
    node_kinds, node_rows = _attributes(nodes.rename(columns=titles).assign(name=names))
    edges = edges.drop(columns=["source", "target"])
    edge_kinds, edge_rows = _attributes(edges.rename(columns=_titles(edges, ("id", "key"))))
    layout = layout or [{}] * len(names)

    style = _style(directed)
    if colour is not None:
        shades = _colours(titles[colour], node_kinds[titles[colour]], node_rows, palette)
        style["nodeMapping"] |= shades
    kinds = {
        "networkAttributes": {"name": "string", "directed": "boolean"},
        "nodes": node_kinds,
        "edges": edge_kinds,
    }
    declared = {part: {key: {"d": kind} for key, kind in kinds[part].items()} for part in kinds}
    aspects: dict[str, list[Any]] = {
        "attributeDeclarations": [declared],
        "networkAttributes": [{"name": name, "directed": directed}],
        "nodes": [{"id": at, "v": row} | layout[at] for at, row in enumerate(node_rows)],
        "edges": [
            {"id": at, "s": source, "t": target, "v": edge_rows[at]}
            for at, (source, target) in enumerate(places.tolist())
        ],
        "visualProperties": [style],
    }
    _write_cx2(Path(f"{stem}.cx2"), aspects)
    _write_graphml(Path(f"{stem}.graphml"), aspects)


def _titles(table: pd.DataFrame, reserved: Sequence[str]) -> dict[Any, str]:
    """A name for each column that the formats do not reserve. Cytoscape ignores case."""
    taken, titles = set(reserved), {}
    for column in table:
        title = str(column)
        while title.casefold() in taken:
            title += "_"
        titles[column] = title
        taken.add(title.casefold())
    return titles


def _attributes(table: pd.DataFrame) -> tuple[dict[str, str], list[Row]]:
    """Each column's CX2 type, and each row's known values."""
    rows: list[Row] = [{} for _ in range(len(table))]
    kinds = {}
    for title, column in table.reset_index(drop=True).items():
        known = column.dropna()
        kinds[title] = KINDS.get(pd.api.types.infer_dtype(known), "string")
        if kinds[title] == "double":
            known = known[np.isfinite(known.astype(float))]
        plain = {"boolean": bool, "long": int, "double": float, "string": str}[kinds[title]]
        for place, value in known.items():
            rows[place][title] = plain(value)
    return kinds, rows


def _layout(nodes: pd.DataFrame) -> list[Row]:
    """Places in pixels, with room for each node and y pointing down. None, if one is unknown."""
    if not {"x", "y"} <= set(nodes.select_dtypes("number")) or not len(nodes):
        return []
    points = nodes[["x", "y"]].to_numpy(float, na_value=np.nan) * [1, -1]
    if not np.isfinite(points).all():
        return []
    scale = PIXELS_A_NODE * np.sqrt(len(points)) / (np.ptp(points, axis=0).max() or 1)
    return [{"x": x, "y": y} for x, y in ((points - points.min(axis=0)) * scale).round(2).tolist()]


def _style(directed: bool) -> Row:
    node = {"NODE_SHAPE": "ellipse", "NODE_WIDTH": 30, "NODE_HEIGHT": 30}
    edge = {"EDGE_LINE_COLOR": "#999999", "EDGE_WIDTH": 1}
    label = {"type": "PASSTHROUGH", "definition": {"attribute": "name", "type": "string"}}
    return {
        "default": {
            "network": {"NETWORK_BACKGROUND_COLOR": "#FFFFFF"},
            "node": node | {"NODE_BACKGROUND_COLOR": "#CCCCCC", "NODE_LABEL_FONT_SIZE": 10},
            "edge": edge | {"EDGE_TARGET_ARROW_SHAPE": "triangle" if directed else "none"},
        },
        "nodeMapping": {"NODE_LABEL": label},
        "edgeMapping": {},
    }


def _colours(title: str, kind: str, rows: list[Row], palette: Sequence[str] | None) -> Row:
    from matplotlib.colors import TABLEAU_COLORS

    if not (values := sorted({row[title] for row in rows if title in row})):
        return {}
    if shaded := kind == "double" and len(values) > 1:
        low, high = values[0], values[-1]
        outside = {"includeMin": False, "includeMax": False}
        inside = {"includeMin": True, "includeMax": True}
        steps = [
            outside | {"max": low, "maxVPValue": PALE},
            inside | {"min": low, "minVPValue": PALE, "max": high, "maxVPValue": DARK},
            outside | {"min": high, "minVPValue": DARK},
        ]
    else:
        colours = cycle(palette or TABLEAU_COLORS.values())
        steps = [{"v": value, "vp": next(colours)} for value in values]
    definition = {"attribute": title, "type": kind, "map": steps}
    mapping = {"type": "CONTINUOUS" if shaded else "DISCRETE", "definition": definition}
    return {"NODE_BACKGROUND_COLOR": mapping}


def _write_cx2(path: Path, aspects: dict[str, list[Any]]) -> None:
    document = [
        {"CXVersion": "2.0", "hasFragments": False},
        {"metaData": [{"name": name, "elementCount": len(aspects[name])} for name in aspects]},
        *({name: elements} for name, elements in aspects.items()),
        {"status": [{"error": "", "success": True}]},
    ]
    path.write_text(json.dumps(document, allow_nan=False, separators=(",", ":")), "utf-8")


def in_xml(value: Any) -> Any:
    """With the characters that XML forbids written as escapes, in a row's keys and values too."""
    if isinstance(value, dict):
        return {in_xml(key): in_xml(each) for key, each in value.items()}
    if isinstance(value, str):
        return NOT_IN_XML.sub(lambda found: ascii(found[0])[1:-1], value)
    return value


def _write_graphml(path: Path, aspects: dict[str, list[Any]]) -> None:
    import networkx as nx

    (network,) = aspects["networkAttributes"]
    graph = (nx.MultiDiGraph if network["directed"] else nx.MultiGraph)(
        name=in_xml(network["name"])
    )
    rows = [
        in_xml(node["v"]) | {axis: node[axis] for axis in "xy" if axis in node}
        for node in aspects["nodes"]
    ]
    graph.add_nodes_from((row["name"], row) for row in rows)
    graph.add_edges_from(
        (rows[edge["s"]]["name"], rows[edge["t"]]["name"], edge["id"], in_xml(edge["v"]))
        for edge in aspects["edges"]
    )
    nx.write_graphml(graph, path)
