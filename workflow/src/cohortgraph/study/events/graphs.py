"""Graphs of health records, and walks on them. Each is built from the training patients."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from cohortgraph.study.base import Settings, Several, Text, fault, in_words, shorthand
from cohortgraph.study.networks.interactomes import NamedFile

if TYPE_CHECKING:
    from cohortgraph.data.events.histories import Histories
    from cohortgraph.networks.records.embedding import CodeEmbedder
    from cohortgraph.networks.records.graphs import GraphBuilder, RecordGraph

MinCount = Annotated[int, Field(ge=1, description="An edge needs at least so many patients.")]
Within = Annotated[
    float | None,
    Field(gt=0, description="The longest gap between two codes: days, or visits if undated."),
]
Bias = Annotated[float, Field(ge=0.001, le=1000)]


class GraphOfRecords(Settings):
    function: ClassVar[str]  # in networks.records.graphs; it takes the settings by name
    kinds: ClassVar[set[str]] = {"code"}
    needs_patients: ClassVar[bool] = True  # and not just their codes

    @property
    def directed(self) -> bool:
        return False

    def build(self) -> GraphBuilder:
        from cohortgraph.networks.records import graphs

        return partial(getattr(graphs, self.function), **self.model_dump(exclude={"method"}))

    def describe(self) -> str:
        raise NotImplementedError


class PatientCodeGraph(GraphOfRecords):
    """Each training patient joined to their codes."""

    method: Literal["patient_code"]
    counts: bool = Field(False, description="Weigh an edge by the number of visits with the code.")

    function = "patient_code_graph"
    kinds = {"code", "patient"}

    def describe(self) -> str:
        return "the graph of patients and their codes" + ", weighted by visits" * self.counts


class ComorbidityGraph(GraphOfRecords):
    """Codes joined by the training patients who have both."""

    method: Literal["comorbidity"]
    weight: Literal["count", "relative_risk", "phi", "cosine", "jaccard"] = Field(
        "cosine", description="`relative_risk` and `phi` keep the positive associations only."
    )
    min_count: MinCount = 1

    function = "comorbidity"

    def describe(self) -> str:
        return f"the comorbidity network ({_weighted(self.weight, self.min_count)})"


class ProgressionGraph(GraphOfRecords):
    """An arc from each code to those that training patients have at a later visit."""

    method: Literal["progression"]
    weight: Literal["probability", "count", "relative_risk"] = Field(
        "probability", description="`probability` is the share of the first code's patients."
    )
    min_count: MinCount = 1
    within: Within = None
    onset: bool = Field(False, description="Whether an arc leads only to a code's first visit.")

    function = "progression"

    @property
    def directed(self) -> bool:
        return True

    def describe(self) -> str:
        return (
            f"the directed network from each code to later {'new ' * self.onset}ones "
            f"({_weighted(self.weight, self.min_count)}{gap_in_words(self.within)})"
        )


class OntologyGraph(GraphOfRecords):
    """Each code joined to the groups above it."""

    method: Literal["ontology"]

    function = "ontology_graph"
    kinds = {"code", "group"}
    needs_patients = False

    def describe(self) -> str:
        return "the hierarchy of the codes"


class KnowledgeGraph(GraphOfRecords):
    """Edges from a file, between codes and concepts such as symptoms."""

    method: Literal["knowledge"]
    network: NamedFile = Field(description="The name of a `file` network.")
    system: Text | None = Field(
        None, description="The system of the file's codes, such as icd9, if they lack that prefix."
    )

    kinds = {"code", "concept"}
    needs_patients = False

    @property
    def directed(self) -> bool:
        return self.network.directed

    def build(self) -> GraphBuilder:
        return self._graph

    def _graph(self, histories: Histories) -> RecordGraph:
        from cohortgraph.networks.records.graphs import knowledge_graph

        given = self.network.interactome()
        return knowledge_graph(histories, given.labelled_edges(), self.system, given.directed)

    def describe(self) -> str:
        return self.network.describe()


def method_alone(given: Any) -> Any:
    return {"method": given} if isinstance(given, str) else given


AnyGraph = PatientCodeGraph | ComorbidityGraph | ProgressionGraph | OntologyGraph | KnowledgeGraph
Graphs = Annotated[
    Several[Annotated[AnyGraph, Field(discriminator="method"), shorthand(method_alone)]],
    Field(min_length=1, description="A graph of the records, or several, which are joined."),
]


def graph_builder(graphs: Sequence[GraphOfRecords]) -> GraphBuilder:
    return partial(_joined, [each.build() for each in graphs])


def _joined(builders: Sequence[GraphBuilder], histories: Histories) -> RecordGraph:
    from cohortgraph.networks.records.graphs import joined

    return joined([build(histories) for build in builders])


def graphs_in_words(graphs: Sequence[GraphOfRecords]) -> str:
    return in_words([each.describe() for each in graphs]) + ", joined" * (len(graphs) > 1)


def gap_in_words(within: float | None) -> str:
    return f"; gaps of at most {within:g}" if within else ""


def _weighted(weight: str, min_count: int) -> str:
    least = f"; pairs of at least {min_count} patients" * (min_count > 1)
    return f"weighted by {weight.replace('_', ' ')}{least}"


class Walks(Settings):
    graph: Graphs = [PatientCodeGraph(method="patient_code")]
    dimensions: int = Field(64, ge=1, le=1024, description="The length of a code's vector.")
    walks: int = Field(100, ge=1, description="The number of walks from each code.")
    length: int = Field(20, ge=3, le=10_000, description="The number of nodes in a walk.")
    window: int = Field(3, ge=1, description="How far along a walk a node's context reaches.")
    epochs: int = Field(3, ge=1, description="The passes of skip-gram over the walks.")
    p: Bias = Field(1, description="Divides the weight of stepping back.")
    q: Bias = Field(1, description="Divides the weight of moving away from the node before.")
    metapath: list[Literal["code", "patient", "group", "concept"]] = Field(
        [], description="The kinds of node that walks follow in turn, from `code` back to `code`."
    )
    seed: int = Field(
        1, ge=0, lt=2**32, description="Decides the walks; the study's seed does not."
    )

    @model_validator(mode="after")
    def _metapath_fits_the_graph(self) -> Self:
        path = self.metapath
        if path and (len(path) < 2 or {path[0], path[-1]} != {"code"}):
            raise fault("Start and end it with `code`, as in [code, patient, code].", "metapath")
        for kind in sorted(set(path).difference(*(each.kinds for each in self.graph))):
            adds = {"patient": "patient_code", "group": "ontology", "concept": "knowledge"}[kind]
            raise fault(f"The graph has no {kind} nodes. Add `{adds}` to `graph`.", "metapath")
        return self

    def embedder(self) -> CodeEmbedder:
        from cohortgraph.networks.records.embedding import CodeEmbedder

        own = self.model_dump(include=set(Walks.model_fields) - {"graph"})
        return CodeEmbedder(graph_builder(self.graph), **own)

    def walks_in_words(self) -> str:
        kind = "uniform walks [@perozzi2014]"
        if (self.p, self.q) != (1, 1):
            kind = f"node2vec walks (p = {self.p:g}, q = {self.q:g}) [@grover2016]"
        along = f" along the metapath {'-'.join(self.metapath)} [@dong2017]" * bool(self.metapath)
        return (
            f"vectors of {self.dimensions} dimensions, learnt by skip-gram (window {self.window}) "
            f"from {self.walks} {kind}{along} of {self.length} nodes from each code, on "
            f"{graphs_in_words(self.graph)}"
        )
