"""Which metrics exist, and where each is defined. Light, so that settings can ask."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from cohortgraph.errors import suggestion

Level = Literal["network", "node"]


class Entry(NamedTuple):
    """`home` is the module of `graph` that has a function of the metric's name."""

    home: str
    network: bool = True
    node: bool = False  # the function gives node values; the network's value is their mean
    directed: bool = True
    signed: bool = False
    cites: str = ""


CATALOGUE = {
    "degree": Entry("degrees", node=True, signed=True),
    "in_degree": Entry("degrees", network=False, node=True, signed=True),
    "out_degree": Entry("degrees", network=False, node=True, signed=True),
    "strength": Entry("degrees", node=True, signed=True),
    "in_strength": Entry("degrees", network=False, node=True, signed=True),
    "out_strength": Entry("degrees", network=False, node=True, signed=True),
    "positive_strength": Entry("degrees", node=True, signed=True),
    "negative_strength": Entry("degrees", node=True, signed=True),
    "assortativity": Entry("degrees"),
    "rich_club": Entry("degrees"),
    "core_number": Entry("degrees", node=True, signed=True),
    "core_strength": Entry("degrees", node=True),
    "clustering": Entry("triangles", node=True, signed=True),
    "transitivity": Entry("triangles", signed=True),
    "path_length": Entry("paths"),
    "harmonic_path_length": Entry("paths"),
    "zero_filled_path_length": Entry("paths"),
    "reachable_share": Entry("paths"),
    "global_efficiency": Entry("paths"),
    "nodal_path_length": Entry("paths", network=False, node=True),
    "nodal_efficiency": Entry("paths", network=False, node=True),
    "closeness": Entry("paths", node=True),
    "local_efficiency": Entry("neighbourhoods", node=True),
    "betweenness": Entry("brokerage", node=True, cites="brandes2001"),
    "eigenvector_centrality": Entry("spectra", node=True, directed=False),
    "pagerank": Entry("spectra", network=False, node=True),
    "modularity": Entry("communities", signed=True),
    "participation": Entry("communities", node=True, signed=True, cites="guimera2005"),
    "negative_participation": Entry("communities", node=True, signed=True, cites="rubinov2011"),
    "within_module_degree": Entry(
        "communities", network=False, node=True, signed=True, cites="guimera2005"
    ),
    "normalised_clustering": Entry("nulls"),
    "normalised_path_length": Entry("nulls"),
    "small_worldness": Entry("nulls", cites="humphries2008"),
    "density": Entry("counts", signed=True),
    "size": Entry("counts", signed=True),
    "components": Entry("counts", signed=True),
    "tie_cut": Entry("counts", signed=True),
    "too_few_edges": Entry("counts", signed=True),
    "no_edges": Entry("counts", signed=True),
}
FLAGS = ("tie_cut", "too_few_edges", "no_edges")
NETWORK_METRICS = tuple(name for name, entry in CATALOGUE.items() if entry.network)
NODE_METRICS = tuple(name for name, entry in CATALOGUE.items() if entry.node)
# A module's own subnetwork is not divided again, and no threshold was applied to it.
MODULE_METRICS = tuple(
    name for name in NETWORK_METRICS if CATALOGUE[name].home != "communities" and name not in FLAGS
)
SIGN_RULES = ("drop", "absolute", "keep")


def objection(metric: str, offered: Collection[str], directed: bool, negative: str) -> str:
    """Why a metric cannot be measured on such a network; empty if it can."""
    if metric not in CATALOGUE:
        return f"There is no metric {metric!r}. {suggestion(metric, offered)}"
    entry = CATALOGUE[metric]
    if metric not in offered:
        level = "the whole network" if entry.network else "each node"
        return f"{metric!r} is not defined at this level. Measure it for {level}."
    if directed and not entry.directed:
        return f"{metric!r} is not defined for a directed network. Use 'pagerank'."
    if negative == "keep" and not entry.signed:
        return f"{metric!r} is not defined with negative edges. Set `negative` to drop or absolute."
    if negative != "keep" and metric.startswith("negative_"):
        return f"{metric!r} needs the negative edges. Set `negative` to keep."
    return ""


def any_from(home: str, metrics: Collection[str]) -> bool:
    return any(CATALOGUE[metric].home == home for metric in metrics)
