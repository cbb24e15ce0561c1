"""Graphs of codes and what they are linked to, from the histories of training patients."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from cohortgraph.arrays import Array, Floats
from cohortgraph.data.events.codes import label_of, system_named
from cohortgraph.data.events.histories import Histories
from cohortgraph.data.events.ontology import ontology
from cohortgraph.errors import InputError, listing, suggestion
from cohortgraph.networks.records.temporal import arc_carriers
from cohortgraph.networks.records.together import counts_together

CODE, PATIENT, GROUP, CONCEPT = "code", "patient", "group", "concept"
KINDS = pd.CategoricalDtype([CODE, PATIENT, GROUP, CONCEPT])
COMORBIDITY_WEIGHTS = ("count", "relative_risk", "phi", "cosine", "jaccard")
PROGRESSION_WEIGHTS = ("probability", "count", "relative_risk")


@dataclass(frozen=True, eq=False)
class RecordGraph:
    nodes: pd.Index  # the histories' codes come first, in their order
    kinds: pd.Categorical
    edges: pd.DataFrame  # source and target (places in `nodes`), weight, then the edges' features
    directed: bool = False

    @classmethod
    def of(
        cls,
        codes: pd.Index,
        edges: Mapping[str, Any],
        others: Sequence[str] | pd.Index = (),
        kind: str = CONCEPT,
        directed: bool = False,
    ) -> Self:
        kinds = np.repeat([0, KINDS.categories.get_loc(kind)], [len(codes), len(others)])
        nodes = codes.append(pd.Index(others, dtype="str")) if len(others) else codes
        columns = {name: np.asarray(edges[name], np.int32) for name in ("source", "target")}
        table = pd.DataFrame({**edges, **columns}, copy=False)
        return cls(nodes, pd.Categorical.from_codes(kinds, dtype=KINDS), table, directed)

    @cached_property
    def adjacency(self) -> sparse.csr_array:
        """[i, j] is the weight of the arc from i to j."""
        source, target, weight = (self.edges[n].to_numpy() for n in ("source", "target", "weight"))
        if not self.directed:
            source, target = np.concatenate([target, source]), np.concatenate([source, target])
            weight = np.tile(weight, 2)
        shape = (len(self.nodes),) * 2
        arcs = sparse.csr_array((np.asarray(weight, float), (source, target)), shape)
        if not self.directed:
            arcs.eliminate_zeros()
        return arcs

    def labelled_edges(self) -> pd.DataFrame:
        return self.edges.assign(
            source=self.nodes[self.edges["source"]], target=self.nodes[self.edges["target"]]
        )

    def without(self, pairs: Array) -> Self:
        """With no edge, in either direction, between the two nodes of each row."""
        low, high = np.sort(np.reshape(pairs, (-1, 2)).astype(np.int64)).T
        first, second = np.sort(self.edges[["source", "target"]].to_numpy(np.int64)).T
        dropped = np.isin(first * len(self.nodes) + second, low * len(self.nodes) + high)
        return replace(self, edges=self.edges[~dropped].reset_index(drop=True))


GraphBuilder = Callable[[Histories], RecordGraph]


def patient_code_graph(histories: Histories, counts: bool = False) -> RecordGraph:
    """Each patient joined to their codes, with weight 1 or the number of `visits` with the code.

    Patients follow the codes in the order of their ids, as nodes called patient:ID.
    """
    if ((order := histories.ids.argsort())[1:] < order[:-1]).any():
        histories = histories.take(order)
    found = histories.matrix(counts=True).tocoo()
    edges = {"source": found.col, "target": found.row + len(histories.codes)}
    edges |= {"weight": found.data if counts else np.float32(1), "visits": found.data}
    return RecordGraph.of(histories.codes, edges, "patient:" + histories.ids, PATIENT)


def comorbidity(histories: Histories, weight: str = "count", min_count: int = 1) -> RecordGraph:
    """Codes joined if at least `min_count` patients have both. Each measure is a feature.

    With n patients, of whom a and b have each code and c both, the relative risk is n c / (a b),
    and phi is the correlation of the two indicators. As a `weight`, those two keep only the pairs
    that are commoner than by chance.

    >>> rows = pd.DataFrame({"id": list("aabbc"), "code": list("xyxyz"), "time": 0})
    >>> comorbidity(Histories.of(rows), "relative_risk").adjacency.toarray()[0].tolist()
    [0.0, 1.5, 0.0]
    """
    _require_weight(weight, COMORBIDITY_WEIGHTS)
    has, n = histories.matrix(), len(histories)
    pairs, carriers = counts_together(has), np.bincount(has.indices).astype(float)
    a, b, c = carriers[pairs.row], carriers[pairs.col], pairs.data
    measures = {
        "count": c,
        "relative_risk": n * c / (a * b),
        "phi": (n * c - a * b) / np.sqrt(np.maximum(a * b * (n - a) * (n - b), 1)),
        "cosine": c / np.sqrt(a * b),
        "jaccard": c / (a + b - c),
    }
    kept = (c >= min_count) & ((n * c > a * b) | (weight not in ("relative_risk", "phi")))
    return RecordGraph.of(histories.codes, _edges(pairs, measures, weight, kept))


def progression(
    histories: Histories,
    weight: str = "probability",
    min_count: int = 1,
    within: float | None = None,
    onset: bool = False,
) -> RecordGraph:
    """An arc from i to j if at least `min_count` patients have i at a visit and j at a later one.

    Its `probability` is their share of the patients with i, and its `relative_risk` is that over
    the share of all patients who have j. `within` and `onset` are those of `temporal_graphs`.
    """
    _require_weight(weight, PROGRESSION_WEIGHTS)
    pairs = arc_carriers(histories, within, onset).tocoo()
    carriers = np.bincount(histories.matrix().indices)
    probability = pairs.data / carriers[pairs.row]
    measures = {
        "count": pairs.data,
        "probability": probability,
        "relative_risk": probability * len(histories) / carriers[pairs.col],
    }
    kept = (pairs.data >= min_count) & (pairs.row != pairs.col)
    return RecordGraph.of(histories.codes, _edges(pairs, measures, weight, kept), directed=True)


def ontology_graph(histories: Histories) -> RecordGraph:
    """Each code joined to the group above it, and each group to the next."""
    tree = ontology(histories.codes.tolist())
    child = np.flatnonzero(tree.parent >= 0)
    edges = {"source": child, "target": tree.parent[child], "weight": np.ones(len(child))}
    return RecordGraph.of(histories.codes, edges, tree.nodes[len(histories.codes) :], GROUP)


def knowledge_graph(
    histories: Histories, edges: pd.DataFrame, system: str | None = None, directed: bool = False
) -> RecordGraph:
    """Given edges between labels in `source` and `target`, perhaps with a `weight` and features.

    A label is a code if the histories have it, as it is or, with a `system` such as icd9, under
    that system as the records write it. Every other label is a concept, such as a symptom.
    """
    codes = histories.codes
    ends = pd.Index(pd.concat([edges["source"], edges["target"]]), dtype="str")
    if system:
        named = system_named(system)
        spelled = ends.map({each: label_of(named, each) or each for each in ends.unique()})
        ends = ends.where(~spelled.isin(codes), spelled)
    if not ends.isin(codes).any():
        raise InputError(
            f"No node of the knowledge graph is a code of the patients. Its nodes include "
            f"{listing(ends.unique()[:3].tolist())}, and the codes {listing(codes[:3].tolist())}. "
            "Set its `system`, or give the layer the `roll_up` that matches it."
        )
    concepts = ends.unique().difference(codes)
    source, target = codes.append(concepts).get_indexer(ends).reshape(2, -1)
    placed = edges.assign(source=source, target=target, weight=edges.get("weight", 1.0))
    placed = placed[source != target]
    if not directed:
        placed[["source", "target"]] = np.sort(placed[["source", "target"]])
    placed = placed.sort_values(["source", "target", "weight"])
    placed = placed.drop_duplicates(["source", "target"], keep="last")
    return RecordGraph.of(codes, dict(placed.reset_index(drop=True)), concepts, CONCEPT, directed)


def joined(graphs: Sequence[RecordGraph]) -> RecordGraph:
    """One graph, in which nodes of one label are one node and the weights of an edge add up."""
    if len(graphs) == 1:
        return graphs[0]
    labels = graphs[0].nodes.append([each.nodes for each in graphs[1:]])
    kinds = pd.api.types.union_categoricals([each.kinds for each in graphs])
    nodes, directed = labels.unique(), any(each.directed for each in graphs)
    parts = []
    for graph in graphs:
        places = nodes.get_indexer(graph.nodes).astype(np.int32)
        source, target = places[graph.edges["source"]], places[graph.edges["target"]]
        parts.append(graph.edges.assign(source=source, target=target))
        if directed and not graph.directed:
            parts.append(graph.edges.assign(source=target, target=source))
    edges = pd.concat(parts, ignore_index=True)
    return RecordGraph(nodes, kinds[~labels.duplicated()], edges, directed)


def _edges(
    pairs: sparse.coo_array, measures: dict[str, Floats], weight: str, kept: Array
) -> dict[str, Array]:
    columns = {"source": pairs.row, "target": pairs.col, "weight": measures[weight], **measures}
    return {name: values[kept] for name, values in columns.items()}


def _require_weight(weight: str, known: Collection[str]) -> None:
    if weight not in known:
        raise InputError(f"There is no weight {weight!r}. {suggestion(weight, known)}")
