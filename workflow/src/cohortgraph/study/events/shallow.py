"""Feature sets from graphs of health records."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, model_validator

from cohortgraph.graph.metrics.catalogue import NODE_METRICS, objection
from cohortgraph.study.base import Several, Text, fault, in_words
from cohortgraph.study.events.features import HistoryFeatures
from cohortgraph.study.events.graphs import (
    ComorbidityGraph,
    Graphs,
    Walks,
    Within,
    gap_in_words,
    graph_builder,
    graphs_in_words,
)

if TYPE_CHECKING:
    from cohortgraph.features.events.base import HistorySource
    from cohortgraph.features.sources import FeatureSource
    from cohortgraph.models.match_scores import MatchScores

Pooling = Annotated[
    Several[Literal["mean", "sum", "max"]],
    Field(min_length=1, description="How the values of a patient's codes are brought together."),
]
PatientMetric = Literal[
    "degree", "strength", "eigenvector_centrality", "closeness", "clustering", "betweenness"
]


class FromRecordGraph(HistoryFeatures):
    snapshots: Several[Annotated[float, Field(gt=0)]] = Field(
        [],
        description="Cut the histories so many days (or visits, if undated) before the index. "
        "Each period gets its own graph and columns.",
    )

    def source(self) -> FeatureSource:
        from cohortgraph.features.events.shallow import BySnapshot

        sources = [self.of_one_period() for _ in range(len(self.snapshots) + 1)]
        if not self.snapshots:
            return sources[0]
        return BySnapshot(self.layer, self.min_patients, self.snapshots, sources)

    def of_one_period(self) -> HistorySource:
        raise NotImplementedError

    def in_words(self) -> str:
        raise NotImplementedError

    def describe(self) -> str:
        cuts = in_words([f"{cut:g}" for cut in sorted(self.snapshots)])
        periods = f", apart for the periods cut at {cuts} before the index" * bool(cuts)
        return (
            f"{self.in_words()}. They were learnt from the training patients' codes in the layer "
            f"{self.layer}{periods}."
        )


class CodeCentralityFeatures(FromRecordGraph):
    """The centralities of a patient's codes in a graph of codes."""

    method: Literal["code_centralities"]
    graph: Graphs = [ComorbidityGraph(method="comorbidity")]
    metrics: Several[Text] = Field(
        ["degree", "strength", "pagerank", "clustering"],
        min_length=1,
        description="Any of the `node_metrics` of `graph` features.",
    )
    weighted: bool = Field(True, description="If not, every edge has weight 1.")
    pooling: Pooling = ["mean", "max"]

    @model_validator(mode="after")
    def _can_be_measured(self) -> Self:
        if any("patient" in each.kinds for each in self.graph):
            raise fault("For a graph of patients, use `method: patient_centralities`.", "graph")
        directed = any(each.directed for each in self.graph)
        for place, metric in enumerate(self.metrics):
            if text := objection(metric, NODE_METRICS, directed, "drop"):
                raise fault(text, "metrics", place)
        return self

    def of_one_period(self) -> HistorySource:
        from cohortgraph.features.events.shallow import CodeCentralities

        own = self.pooling, graph_builder(self.graph), self.metrics, self.weighted
        return CodeCentralities(self.layer, self.min_patients, *own)

    def in_words(self) -> str:
        return (
            f"The {in_words([*self.pooling])}, over a patient's codes, of their "
            f"{_names(self.metrics)} in {graphs_in_words(self.graph)}"
            + ", with every weight set to one"
            * (not self.weighted)
        )


class PatientCentralityFeatures(FromRecordGraph):
    """A patient's centralities among the training patients, who are joined by shared codes."""

    method: Literal["patient_centralities"]
    metrics: Several[PatientMetric] = Field(
        ["degree", "strength", "eigenvector_centrality", "closeness"],
        min_length=1,
        description="`clustering` and `betweenness` are those among the nearest neighbours.",
    )
    neighbours: int = Field(10, ge=2, le=200, description="The number of nearest neighbours.")
    max_patients: int = Field(
        50_000,
        ge=2,
        description="In a larger cohort, so many training patients stand for all, except for "
        "`strength` and `eigenvector_centrality`.",
    )

    def of_one_period(self) -> HistorySource:
        from cohortgraph.features.events.shallow import InProjection
        from cohortgraph.networks.records.centralities import PatientCentralities
        from cohortgraph.networks.records.projection import Projection

        measures = PatientCentralities(self.metrics, Projection(self.neighbours, self.max_patients))
        return InProjection(self.layer, self.min_patients, measures)

    def in_words(self) -> str:
        local = [each for each in self.metrics if each in ("clustering", "betweenness")]
        near = f" ({in_words([*local])} among the {self.neighbours} nearest)" * bool(local)
        return (
            f"Each patient's {_names([*self.metrics])} in the graph of patients who share "
            f"codes{near}, which new patients joined one at a time"
        )


class PhenotypeFeatures(FromRecordGraph):
    """A patient's temporal graph, as shares of a few graphs that are typical in training."""

    method: Literal["temporal_phenotypes"]
    phenotypes: int = Field(20, ge=2, le=500, description="Their number.")
    within: Within = None
    decay: float | None = Field(
        None, gt=0, description="The gap over which an arc's weight falls by the factor e."
    )
    penalty: float = Field(
        0.05, ge=0, description="The penalty on the phenotypes' weights, relative to the mean arc."
    )
    seed: int = Field(1, ge=0, description="Decides the start; the study's seed does not.")

    def of_one_period(self) -> HistorySource:
        from cohortgraph.features.events.shallow import TemporalPhenotypes

        own = self.phenotypes, self.within, self.decay, self.penalty, self.seed
        return TemporalPhenotypes(self.layer, self.min_patients, *own)

    def in_words(self) -> str:
        decay = f"; weights decaying over {self.decay:g}" if self.decay else ""
        return (
            f"The shares of {self.phenotypes} sparse phenotypes in each patient's temporal graph "
            f"(arcs from each code to later ones{gap_in_words(self.within)}{decay}) [@lu2023]"
        )


class WalkFeatures(Walks, FromRecordGraph):
    """The vectors of a patient's codes, from random walks. `deepwalk` takes uniform steps,
    `node2vec` has q = 0.5 by default, and `metapath2vec` needs a `metapath`."""

    method: Literal["deepwalk", "node2vec", "metapath2vec"]
    pooling: Pooling = ["mean"]

    @model_validator(mode="before")
    @classmethod
    def _explores_by_default(cls, given: object) -> object:
        biased = isinstance(given, dict) and given.get("method") == "node2vec"
        return {"q": 0.5, **given} if biased and isinstance(given, dict) else given

    @model_validator(mode="after")
    def _is_what_it_is_called(self) -> Self:
        if self.method != "node2vec" and (self.p, self.q) != (1, 1):
            raise fault("`p` and `q` belong to `node2vec`. Choose that, or remove them.", "method")
        if (self.method == "metapath2vec") != bool(self.metapath):
            raise fault(
                "`metapath2vec` needs a `metapath`, such as [code, patient, code], and the other "
                "methods take none.",
                "method",
            )
        return self

    def of_one_period(self) -> HistorySource:
        from cohortgraph.features.events.shallow import CodeVectors

        return CodeVectors(self.layer, self.min_patients, self.pooling, self.embedder())

    def in_words(self) -> str:
        return (
            f"The {in_words([*self.pooling])}, over a patient's codes, of {self.walks_in_words()}"
        )


class MatchFeatures(HistoryFeatures):
    """How well a history matches the disease network of the training patients with the outcome.
    Cross-fitted, and fitted again in each inner fold."""

    method: Literal["match_scores"]
    scores: Several[Literal["node", "pattern", "cluster"]] = Field(
        ["node", "pattern", "cluster"],
        min_length=1,
        description="From the weights of the patient's codes, from those of their pairs, and the "
        "share of their pairs that lie within a community.",
    )
    pairs: Literal["later", "next", "together"] = Field(
        "later",
        description="A code and one of any `later` visit, or of the `next`; or any two codes.",
    )
    within: Within = None
    weight: Literal["excess", "attribution"] = Field(
        "excess",
        description="The carriers' shrunk excess of the outcome, or the share of the frequency in "
        "cases that controls do not explain.",
    )
    pooling: Literal["sum", "mean"] = Field("sum", description="Of a patient's weights.")
    folds: int = Field(5, ge=2, description="The number of folds for cross-fitting.")

    @model_validator(mode="after")
    def _has_gaps_to_limit(self) -> Self:
        if self.within and self.pairs == "together":
            raise fault("`pairs: together` takes no account of time. Remove it.", "within")
        return self

    @property
    def is_stored_by_fold(self) -> bool:
        return False

    def source(self) -> FeatureSource:
        from cohortgraph.features.events.shallow import CodeCount

        return CodeCount(self.layer, self.min_patients)

    def reported_only(self) -> list[str]:
        return ["codes"]

    def step(self, place: int, seed: int) -> MatchScores:
        from cohortgraph.models.match_scores import MatchScores

        return MatchScores(set=place, seed=seed, **self.model_dump(exclude={"method"}))

    def describe(self) -> str:
        pairs = {
            "later": "codes and those of later visits",
            "next": "codes and those of the next visit",
            "together": "codes and the patient's other codes",
        }[self.pairs]
        return (
            f"The {in_words([*self.scores])} match [@lu2023] of the layer {self.layer} with the "
            f"training patients' disease network, which joined {pairs} (weighted by {self.weight} "
            f"of the outcome{gap_in_words(self.within)}; {self.pooling} over the history). "
            f"Training patients' scores were cross-fitted ({self.folds} folds), also in tuning."
        )


def blind_to_outcomes(features: object) -> object:
    if isinstance(features, MatchFeatures):
        raise fault(
            "Match scores learn from outcomes, so they exist only inside a model such as `linear`, "
            "`ridge` or `boosting`. Name other features here."
        )
    return features


def _names(metrics: list[str]) -> str:
    return in_words([each.replace("_", " ") for each in metrics])


OfRecordGraphs = (
    CodeCentralityFeatures | PatientCentralityFeatures | PhenotypeFeatures | WalkFeatures
)
