"""Where a ranking's data about genes come from."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Discriminator, Field, PositiveFloat, Tag

from cohortgraph.study.base import Settings, Text, shorthand
from cohortgraph.study.files import path_alone
from cohortgraph.study.genes.lists import Genes, GeneScores

if TYPE_CHECKING:
    import pandas as pd

    from cohortgraph.analyses.ranking.evidence import Observed

SUMMARY_WORDS = {
    "mean": "each gene's mean",
    "frequency": "the share of individuals in whom a gene is altered",
    "outliers": "the share of individuals more than {cutoff:g} standard deviations from a gene's "
    "mean",
    "difference": "Welch's t between the two groups",
    "significance": "−log10 p of Welch's t test between the two groups",
}


class Placed(Settings):
    negative: Literal["refuse", "absolute", "drop"] = Field(
        "refuse", description="What becomes of negative scores. Only TieDIE takes them as they are."
    )
    absent: Literal["zero", "unmeasured"] | None = Field(
        None,
        description="What a gene with no value is. Unmeasured ones are not shuffled with measured "
        "ones. By default unmeasured for p-values and layers, unless a layer holds only 0 and 1.",
    )


class FileEvidence(Placed, GeneScores):
    """Scores in a table with a row a gene. A bare path is short for it."""

    p_values: bool = Field(False, description="Whether they are p-values; −log10 p is diffused.")

    def observed(self) -> Observed:
        from cohortgraph.analyses.ranking.evidence import Observed, of_p_values

        return (of_p_values if self.p_values else Observed)(self.read())

    def describe(self) -> str:
        return "−log10 of " * self.p_values + super().describe()


class ListEvidence(Placed):
    """Some genes, each with the score 1."""

    genes: Genes = Field(description="A list of genes, or a file of them.")

    def observed(self) -> Observed:
        import pandas as pd

        from cohortgraph.analyses.ranking.evidence import Observed

        return Observed(pd.DataFrame({"listed": 1.0}, self.genes.read()))

    def describe(self) -> str:
        return self.genes.describe()


class LayerEvidence(Placed):
    """A layer of the cohort whose variables are genes, and its summary over the individuals."""

    layer: Text = Field(description="The name of a table or mutations layer.")
    summary: Literal["mean", "frequency", "outliers", "difference", "significance"] = Field(
        "mean",
        description="A gene's mean, which for mutations is their frequency; its share of values "
        "other than zero; its share of outliers; or Welch's t or −log10 p between two `groups`.",
    )
    cutoff: PositiveFloat = Field(2, description="An outlier's least distance, as a z-score.")

    @property
    def compares_groups(self) -> bool:
        return self.summary in ("difference", "significance")

    def summarise(self, values: pd.DataFrame, groups: pd.Categorical | None) -> Observed:
        from cohortgraph.analyses.ranking.evidence import SUMMARIES

        return SUMMARIES[self.summary](values, groups, self.cutoff)

    def describe(self) -> str:
        return f"{SUMMARY_WORDS[self.summary].format(cutoff=self.cutoff)} in the layer {self.layer}"


def _source(given: Any) -> str:
    keys = dict(given) if isinstance(given, dict | Settings) else ()
    return next((f"by {key}" for key in ("layer", "genes") if key in keys), "by path")


Evidence = Annotated[
    Annotated[FileEvidence, Tag("by path")]
    | Annotated[ListEvidence, Tag("by genes")]
    | Annotated[LayerEvidence, Tag("by layer")],
    Discriminator(_source),
    shorthand(path_alone),
]
