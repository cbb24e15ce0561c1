"""How an individual becomes a row of numbers."""

from typing import Annotated

from pydantic import AfterValidator, Field

from cohortgraph.study.base import named_in
from cohortgraph.study.events.shallow import MatchFeatures, blind_to_outcomes
from cohortgraph.study.features.embeddings import (
    DeepFusionFeatures,
    MashupFeatures,
    NemoFeatures,
    SnfFeatures,
)
from cohortgraph.study.features.from_layers import OfOneLayer

Features = Annotated[
    OfOneLayer | SnfFeatures | NemoFeatures | MashupFeatures | DeepFusionFeatures | MatchFeatures,
    Field(discriminator="method"),
]
NamedInChain = Annotated[Features, *named_in("features")]
NamedFeatures = Annotated[NamedInChain, AfterValidator(blind_to_outcomes)]
