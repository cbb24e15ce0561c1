"""The ways to score links. A setting with several values is tuned within each training fold."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from itertools import product
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from cohortgraph.study.base import Method, Several, shorthand
from cohortgraph.study.events.graphs import (
    ComorbidityGraph,
    Graphs,
    Walks,
    Within,
    gap_in_words,
    method_alone,
)
from cohortgraph.study.neural.links import NeuralLinks

if TYPE_CHECKING:
    from cohortgraph.analyses.links.fitting import Candidate

Score = Literal["common_neighbours", "jaccard", "adamic_adar", "resource_allocation", "katz"]
PENALTIES = [1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0, 3000.0, 10_000.0]
OF_THE_COSINE = "For pairs: the weight of the cosine beside log popularity."
ASSOCIATED = ComorbidityGraph(method="comorbidity", weight="relative_risk", min_count=5)


def tuned(default: list[Any], description: str) -> Any:
    return Field(default, min_length=1, description=description)


class LinkMethod(Method):
    # By question: a function in models.links, and the settings that it takes by name.
    learners: ClassVar[dict[str, tuple[str, ...]]]

    def faults(self, question: str) -> Iterator[str]:
        if question not in self.learners:
            yield "It ranks a patient's next codes, and cannot score pairs. Remove it."

    def given(self, question: str) -> dict[str, Any]:
        """The function's other arguments."""
        return {}

    def grid(self, question: str) -> dict[str, list[Any]]:
        values = {name: getattr(self, name) for name in self.learners[question][1:]}
        return {name: each if isinstance(each, list) else [each] for name, each in values.items()}

    def candidates(self, question: str) -> list[Candidate]:
        module, name = self.learners[question][0].split(".")
        function: Callable[..., Any] = getattr(
            import_module(f"cohortgraph.models.links.{module}"), name
        )
        grid, given = self.grid(question), self.given(question)
        every = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
        return [
            (
                {k: v for k, v in each.items() if len(grid[k]) > 1},
                partial(function, **each, **given),
            )
            for each in every
        ]

    def in_words(self, question: str) -> str:
        raise NotImplementedError

    def sentence(self, question: str) -> str:
        def written(value: Any) -> str:
            return value.replace("_", " ") if isinstance(value, str) else f"{value:g}"

        settings = "; ".join(
            f"{name} {' or '.join(map(written, values))}"
            for name, values in self.grid(question).items()
            if values != [None]
        )
        return self.in_words(question) + f" ({settings})" * bool(settings)


class LinkPopularity(LinkMethod):
    """The baseline that knows nothing of the patient; for pairs, the product of the degrees."""

    method: Literal["popularity"]

    learners = {"next_codes": ("linear.popularity",), "pairs": ("linear.pair_popularity",)}

    def in_words(self, question: str) -> str:
        return "the product of the degrees" if question == "pairs" else "each code's rate"


class LinkRidge(LinkMethod):
    """The baseline that regresses each code on all others, with no graph method."""

    method: Literal["ridge"]
    penalty: Several[PositiveFloat] = tuned(PENALTIES, "On the sum of squared coefficients.")

    learners = {
        "next_codes": ("linear.ridge", "penalty"),
        "pairs": ("linear.pair_ridge", "penalty"),
    }

    def in_words(self, question: str) -> str:
        on = "edges on the other codes'" if question == "pairs" else "occurrence on the history"
        return f"a ridge regression [@hoerl1970] of each code's {on}"


class TrajectoryRidge(LinkMethod):
    """Ridge that also learns from earlier visits as targets, and from the groups above codes."""

    method: Literal["trajectory_ridge"]
    penalty: Several[PositiveFloat] = tuned(PENALTIES[:7], "On the sum of squared coefficients.")
    earlier: Several[NonNegativeInt] = tuned(
        [5, 0], "How many of a history's last visits are targets too. They may be unlike the next."
    )
    ancestors: Several[NonNegativeFloat] = tuned([0.5], "The weight of a group beside a code's 1.")

    learners = {"next_codes": ("linear.trajectory_ridge", "penalty", "earlier", "ancestors")}

    def in_words(self, question: str) -> str:
        return (
            "a ridge regression on the normalised counts of codes and of their ancestors, which "
            "could also learn the last visits of each training history from those before"
        )


class _Collaborative(LinkMethod):
    votes: Several[Literal["record", "later"]] = tuned(
        ["record", "later"],
        "A training patient is compared by, and votes for, their whole `record`; or is compared by "
        "their history and votes for what came `later`.",
    )
    max_patients: int = Field(
        20_000, ge=1, description="The most training patients who are searched, drawn at random."
    )

    def given(self, question: str) -> dict[str, Any]:
        return {"max_patients": self.max_patients}


class Care(_Collaborative):
    """Collaborative filtering: similar patients vote, and rare codes make patients most alike."""

    method: Literal["care"]
    shared: Several[PositiveInt] = tuned(
        [2, 1], "The codes that a voter must share with the patient. With 1, everyone votes."
    )

    learners = {"next_codes": ("care.care", "votes", "shared")}

    def in_words(self, question: str) -> str:
        return f"CARE's vote of similar patients [@davis2010], among up to {self.max_patients:,}"


class Icare(_Collaborative):
    """CARE within the carriers of each of a patient's codes; the highest score counts."""

    method: Literal["icare"]
    significance: Several[Annotated[float, Field(gt=0, lt=1)]] = tuned(
        [0.05], "Of the z-test that lets a group speak for a code."
    )

    learners = {"next_codes": ("care.icare", "votes", "significance")}

    def in_words(self, question: str) -> str:
        return (
            "the highest of CARE's scores [@davis2010] among the carriers of each of a patient's "
            f"codes, among up to {self.max_patients:,} patients"
        )


class AssociationRules(LinkMethod):
    """The confidence of the best rule from one or two of a patient's codes to a later one."""

    method: Literal["association_rules"]
    min_count: Several[PositiveInt] = tuned(
        [3, 5, 10, 30], "The fewest training patients who have both sides of a rule."
    )
    length: Several[Literal[1, 2]] = tuned([2, 1], "The most codes on a rule's left side.")

    learners = {"next_codes": ("rules.association_rules", "min_count", "length")}

    def in_words(self, question: str) -> str:
        return "the highest confidence of the association rules that applied"


class Factorisation(LinkMethod):
    """Histories and later codes factorised together; for pairs, the adjacency matrix."""

    method: Literal["factorisation"]
    factors: Several[PositiveInt] = tuned([2, 8, 32, 128], "The number of factors.")
    noise: Several[PositiveFloat] = tuned(
        [0.01, 0.03, 0.1, 0.3], "The variance that shrinks a patient's factors. Not for pairs."
    )

    learners = {
        "next_codes": ("linear.factorisation", "factors", "noise"),
        "pairs": ("linear.pair_factorisation", "factors"),
    }

    def in_words(self, question: str) -> str:
        of = "adjacency matrix" if question == "pairs" else "histories and later codes together"
        return f"a least-squares factorisation of the {of}"


class Topological(LinkMethod):
    """A score of two codes from their neighbours; for a patient, its sum over their codes."""

    method: Literal["topological"]
    score: Several[Score] = tuned(
        ["common_neighbours", "jaccard", "adamic_adar", "resource_allocation", "katz"],
        "Katz's damping is half the largest at which it converges.",
    )
    graph: ComorbidityGraph = Field(
        ASSOCIATED, description="For next codes; pairs have the analysis's. Weights are not read."
    )

    learners = {
        "next_codes": ("on_graphs.topological", "score"),
        "pairs": ("on_graphs.pair_topological", "score"),
    }

    def given(self, question: str) -> dict[str, Any]:
        return {} if question == "pairs" else {"graph": self.graph.build()}

    def in_words(self, question: str) -> str:
        summed = f" in {self.graph.describe()}, summed over the patient's codes"
        return "a topological score" + summed * (question != "pairs")


class Directed(LinkMethod):
    """The sum, over a patient's codes, of the share of their carriers who go on to a code."""

    method: Literal["directed"]
    shrinkage: Several[NonNegativeFloat] = tuned(
        [0, 10, 30, 100], "Average patients who are added to each code's carriers."
    )
    within: Within = None

    learners = {"next_codes": ("on_graphs.directed", "shrinkage")}

    def given(self, question: str) -> dict[str, Any]:
        return {"within": self.within}

    def in_words(self, question: str) -> str:
        return (
            "the probabilities of the directed disease network, summed over the patient's codes"
            + gap_in_words(self.within)
        )


class LinkEmbedding(LinkMethod, Walks):
    """Vectors from random walks. A patient's are summed and read by a ridge regression; a pair's
    cosine is added to its popularity."""

    method: Literal["embedding"]
    graph: Graphs = [ComorbidityGraph(method="comorbidity")]
    penalty: Several[PositiveFloat] = tuned(PENALTIES[:6], "Of the ridge. Not for pairs.")
    similarity: Several[PositiveFloat] = tuned([0.3, 1, 3, 10, 30], OF_THE_COSINE)

    learners = {
        "next_codes": ("linear.embedded", "penalty"),
        "pairs": ("on_graphs.pair_embedded", "similarity"),
    }

    def faults(self, question: str) -> Iterator[str]:
        for each in self.graph if question == "pairs" else ():
            if each.method in ("patient_code", "progression"):
                yield (
                    f"The graph `{each.method}` would give the held-out pairs away. Use "
                    "`comorbidity`, `ontology` or `knowledge`."
                )

    def given(self, question: str) -> dict[str, Any]:
        if question != "pairs":
            return {"embedder": self.embedder().__call__}  # unlike the embedder, it can be hashed
        graphs = [None if each.method == "comorbidity" else each.build() for each in self.graph]
        return {"embedder": self.embedder().of_graph, "graphs": graphs}

    def in_words(self, question: str) -> str:
        if question == "pairs":
            walks_it = any(each.method == "comorbidity" for each in self.graph)
            own = "; the comorbidity network was that of the analysis" * walks_it
            return f"popularity and the cosine of {self.walks_in_words()}{own}"
        return f"a ridge regression on the sum of the patient's code {self.walks_in_words()}"


class LinkNetwork(LinkMethod, NeuralLinks):
    """A graph auto-encoder on the graph of patients and codes, or for pairs on that of codes. It
    needs the extra `gnn`."""

    method: Literal["neural"]
    similarity: Several[PositiveFloat] = tuned([0.3, 1, 3, 10, 30], OF_THE_COSINE)

    learners = {
        "next_codes": ("on_graphs.encoded",),
        "pairs": ("on_graphs.pair_encoded", "similarity"),
    }

    def given(self, question: str) -> dict[str, Any]:
        return {"encoder": self.link_encoder}

    def in_words(self, question: str) -> str:
        score = "popularity and the cosine of the vectors" if question == "pairs" else "that"
        return f"{score} of a neural network. {self.encoder_sentence().removesuffix('.')}"


AnyLinkMethod = Annotated[
    Care
    | Icare
    | AssociationRules
    | Factorisation
    | Topological
    | Directed
    | LinkEmbedding
    | LinkNetwork
    | TrajectoryRidge
    | LinkRidge
    | LinkPopularity,
    Field(discriminator="method"),
    shorthand(method_alone),
]
