"""A layer that says who carries a mutation in which gene."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from cohortgraph.errors import InputError, listing
from cohortgraph.study.base import Several, Text, in_words
from cohortgraph.study.cohorts.table_layer import ParsedOnce
from cohortgraph.study.cohorts.tables import IndividualsTable

if TYPE_CHECKING:
    import pandas as pd

    from cohortgraph.data.batches import Screened

MAF_CLASS = "Variant_Classification"
PROTEIN_CHANGING = [
    "Frame_Shift_Del",
    "Frame_Shift_Ins",
    "In_Frame_Del",
    "In_Frame_Ins",
    "Missense_Mutation",
    "Nonsense_Mutation",
    "Nonstop_Mutation",
    "Splice_Site",
    "Translation_Start_Site",
]


class MutationLayer(ParsedOnce):
    """A MAF file, or any table with a row for each sample and mutated gene. It becomes a table
    with 1 where an individual has a variant that counts, and 0 elsewhere."""

    kind: Literal["mutations"]
    id: Text = Field("Tumor_Sample_Barcode", description="The column of the samples' ids.")
    gene: Text = Field("Hugo_Symbol", description="The column of the mutated genes.")
    variant_class: Text | None = Field(
        None,
        description=f"The column of the variants' classes; by default {MAF_CLASS}. In a file "
        "with no such column, every row counts.",
    )
    classes: Several[Text] = Field(
        PROTEIN_CHANGING, min_length=1, description="The classes that count."
    )
    sequenced: IndividualsTable | None = Field(
        None,
        description="A table of all who were sequenced. Those of them who have no row have no "
        "mutation. Without it, whoever has no row has no data.",
    )

    @property
    def sources(self) -> list[Path]:
        return [self.path, self.sequenced.path] if self.sequenced else [self.path]

    def identity(self) -> list[Any]:
        own = self.model_dump(mode="json", exclude={"path", "sequenced"})
        return [own, list(self.derive), self.sequenced and self.sequenced.identity()]

    def named_columns(self) -> list[str]:
        return [*super().named_columns(), self.gene, self.variant_class or MAF_CLASS]

    def preparation(self) -> dict[str, Any]:
        return {"transform": None, "classes": sorted(self.classes)}

    def screen(self, values: pd.DataFrame) -> Screened:
        from cohortgraph.data.batches import Screened

        row = values.to_numpy(float)
        return Screened(row, facts={"mutated_genes": int(row.sum())})

    def describe(self) -> str:
        counted = "changed the protein"
        if self.classes != PROTEIN_CHANGING:
            counted = f"was of the class {in_words(self.classes).replace(' and ', ' or ')}"
        unlisted = "no mutation if they were sequenced" if self.sequenced else "no data"
        return (
            f"A gene counted as mutated if it had a listed variant that, where classes were given, "
            f"{counted}. Individuals with no listed variant were taken to have {unlisted}."
        )

    def _values(self) -> pd.DataFrame:
        from cohortgraph.data.genes.mutations import mutation_table, of_classes

        whole = self.table()
        column = self.variant_class or MAF_CLASS
        classed = bool(self.variant_class) or column in whole.names
        table, failed = self.refine(whole, [self.id, self.gene, *[column] * classed])
        ids = table.text(self.id)
        counted = table.without(failed.index)
        if classed:
            chosen = set(self.classes) != set(PROTEIN_CHANGING)
            counted = counted.rows(of_classes(counted, column, self.classes, chosen))
        found = mutation_table(
            ids[counted.cells.index], counted.text(self.gene), self._sequenced(set(ids.dropna()))
        )
        if found.empty:
            raise InputError(f"No variant of {self.path} is left. Check `where` and `sequenced`.")
        return found

    def _sequenced(self, listed: set[str]) -> list[str]:
        """A row that does not count still shows that its sample was sequenced."""
        if self.sequenced is None:
            return sorted(listed)
        from cohortgraph.data.ids import refuse_near_matches
        from cohortgraph.data.roster import Roster

        roster = Roster.of([self.sequenced.read()])
        refuse_near_matches(set(roster.ids), listed, self.sequenced.path.name, self.path.name)
        if len(strays := sorted(listed.difference(roster.ids))) > len(listed) / 2:
            raise InputError(
                f"Most samples of {self.path.name}, such as {listing(strays[:2])}, are not among "
                f"the sequenced, such as {listing(roster.ids[:2])}, who would all seem free of "
                "mutations. Spell the ids alike."
            )
        return sorted(listed.union(roster.ids).difference(roster.exclusions.index))
