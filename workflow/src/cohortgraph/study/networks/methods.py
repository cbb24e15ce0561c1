"""Every kind of network that gives each individual their own."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from cohortgraph.study.base import named_in
from cohortgraph.study.networks.interactomes import of_individuals
from cohortgraph.study.networks.modules import ModuleNetwork, Unmerged

Individual = Unmerged | ModuleNetwork
NamedNetwork = Annotated[
    Individual,
    Field(discriminator="method"),
    BeforeValidator(of_individuals),
    *named_in("networks"),
]
