"""Lists of genes, scores of genes, and the rules by which they become seeds."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Discriminator, Field, Tag

from cohortgraph.study.base import Settings, Several, Text, shorthand
from cohortgraph.study.files import CheckedFile, path_alone

if TYPE_CHECKING:
    import pandas as pd


class GeneList(CheckedFile):
    """A file of genes. A bare path is short for a file with one gene a line."""

    gene: Text | None = Field(
        None, description="The column of genes. Without it, the file has one gene a line."
    )

    def read(self) -> list[str]:
        from cohortgraph.data.genes.gene_files import genes_in, plain_list

        if self.gene is None and not (self.names or self.where):
            table = plain_list(self.path)
            self.require_unchanged()
        else:
            table = self.rows(self.gene)
        return genes_in(table, self.gene)

    def describe(self) -> str:
        return f"the genes listed in {self.source_in_words()}"


class TypedGenes(Settings):
    """Genes that are listed in the study file. A bare list is short for this."""

    genes: Several[Text] = Field(min_length=1, description="The genes' labels.")

    def read(self) -> list[str]:
        return sorted(self.genes)

    def describe(self) -> str:
        return f"{len(self.genes)} listed genes"


class GeneScores(CheckedFile):
    """A table with a row a gene. A bare path is short for it."""

    gene: Text | None = Field(None, description="The column of genes; by default the first.")
    scores: Several[Text] | None = Field(
        None, min_length=1, description="The columns of scores; by default all the others."
    )
    sign: Text | None = Field(None, description="A column of + and -, which the scores are given.")

    def read(self) -> pd.DataFrame:
        """Genes by scores, with NaN for a gap."""
        from cohortgraph.data.genes.gene_files import scores_in

        table = self.rows(self.gene, self.sign, *self.scores or [])
        return scores_in(table, self.gene, self.scores, self.sign)

    def describe(self) -> str:
        return f"the scores in {self.source_in_words()}"


def _genes(given: Any) -> Any:
    return {"genes": given} if isinstance(given, list) else path_alone(given)


def _source(given: Any) -> str:
    typed = isinstance(given, TypedGenes) or (isinstance(given, dict) and "genes" in given)
    return "by genes" if typed else "by path"


Genes = Annotated[
    Annotated[GeneList, Tag("by path")] | Annotated[TypedGenes, Tag("by genes")],
    Discriminator(_source),
    shorthand(_genes),
]
Scores = Annotated[GeneScores, shorthand(path_alone)]
MinOverlap = Annotated[
    float,
    Field(
        ge=0,
        le=1,
        description="Stop if the data and the interactome have a smaller share of genes in "
        "common, counted on the smaller of the two.",
    ),
]
Negative = Annotated[
    Literal["refuse", "absolute", "drop", "keep"],
    Field(description="What becomes of negative seeds. Kept ones cancel their neighbours' heat."),
]
NotNegative = Annotated[
    Literal["refuse", "absolute", "drop"],
    Field(description="What becomes of negative seeds, such as lost copies."),
]
