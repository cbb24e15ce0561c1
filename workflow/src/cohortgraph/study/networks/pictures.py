"""Pictures and GraphML files of networks."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from pydantic import Field, model_validator

from cohortgraph.study.base import Settings, Several, Text, fault
from cohortgraph.study.cohorts.tables import Where, build_conditions
from cohortgraph.study.networks.methods import NamedNetwork

if TYPE_CHECKING:
    import pandas as pd

    from cohortgraph.data.roster import Roster


class Pictures(Settings):
    """One network in one cohort: its mean, group differences, and chosen individuals.

    They are descriptive: a fitted network is fitted on everyone, and no model reads them.
    """

    network: NamedNetwork = Field(description="The name of a network.")
    cohort: Text = Field(description="The name of a cohort.")
    groups: Text | None = Field(
        None, description="A column of categories. Each group's mean is compared with the first's."
    )
    where: Where = Field({}, description="Average only the individuals who meet these conditions.")
    individuals: Several[Text] = Field(
        [], description="Ids that each get a picture and a GraphML file, outside the report."
    )
    export_everyone: bool = Field(False, description="Whether everyone gets a GraphML file.")
    drawn_edges: int = Field(60, ge=1, le=5000, description="The strongest edges that are drawn.")
    exported_edges: int = Field(
        100_000, ge=1, description="The most edges in a GraphML file, strongest first."
    )

    @model_validator(mode="after")
    def _has_something_to_show(self) -> Self:
        shows_individuals = self.individuals or self.export_everyone
        if not self.network.has_common_nodes and (self.groups or not shows_individuals):
            raise fault(
                "Its nodes differ between individuals, so it has no mean. List `individuals`, "
                "and no `groups`.",
                "network",
            )
        return self

    def groups_in(self, roster: Roster) -> pd.Series:
        from cohortgraph.analyses.prediction.mean_networks import shown_groups

        return shown_groups(roster, self.groups, build_conditions(self.where))
