"""A column that is made from others."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from pydantic import Field, model_validator

from cohortgraph.errors import suggestion
from cohortgraph.study.base import Settings, Several, Text, fault

if TYPE_CHECKING:
    import pandas as pd

    from cohortgraph.data.reading.tables import Table


class Derivation(Settings):
    """A new column. Give exactly one of the first five settings."""

    coalesce: Several[Text] | None = Field(
        None, min_length=1, description="The first of these columns that has a value."
    )
    recode: Text | None = Field(None, description="This column, with its `values` replaced.")
    sum: Several[Text] | None = Field(None, min_length=1, description="The sum of these items.")
    mean: Several[Text] | None = Field(None, min_length=1, description="The mean of these items.")
    difference: tuple[Text, Text] | None = Field(
        None, description="The first column minus the second."
    )
    values: dict[Text, Text | None] = Field(
        {}, description="For `recode`: each old value with its new one, or with null for missing."
    )
    reversed: Several[Text] = Field([], description="Items to mirror on the `scale` first.")
    scale: tuple[float, float] | None = Field(
        None, description="The lowest and highest possible answer."
    )
    max_missing: int = Field(
        0, ge=0, description="Unanswered items allowed; they count as the mean of the others."
    )

    @model_validator(mode="after")
    def _is_one_operation(self) -> Self:
        items = self.sum or self.mean or []
        operations = [self.coalesce, self.recode, self.sum, self.mean, self.difference]
        if len(list(filter(None, operations))) != 1:
            raise fault("Give exactly one of coalesce, recode, sum, mean and difference.")
        if bool(self.recode) != bool(self.values):
            raise fault(
                "`recode` and `values` go together, as in {recode: sex, values: {1: male}}."
            )
        for item in self.reversed:
            if item not in items:
                raise fault(
                    f"{item!r} is not among the items. {suggestion(item, items)}", "reversed"
                )
            if not self.scale:
                raise fault("Reversing needs the `scale` of the answers, as in [1, 5].", "reversed")
        return self

    @property
    def sources(self) -> list[str]:
        several = self.coalesce or self.sum or self.mean or self.difference
        return list(several or [str(self.recode)])

    def apply(self, table: Table) -> pd.Series:
        from cohortgraph.data import derive

        if self.coalesce:
            return derive.coalesce(table, self.coalesce)
        if self.recode:
            return derive.recode(table, self.recode, self.values)
        if self.difference:
            return table.measured(self.difference[0]) - table.measured(self.difference[1])
        items = self.sum or self.mean or []
        mean = derive.item_mean(table, items, self.reversed, self.scale, self.max_missing)
        return (mean * len(items)).round(10) if self.sum else mean
