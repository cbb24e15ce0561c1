"""A layer is one kind of data that the individuals of a cohort have."""

from typing import Annotated

from pydantic import Field

from cohortgraph.study.cohorts.connectome_layer import ConnectomeLayer
from cohortgraph.study.cohorts.series_layers import TimeseriesLayer
from cohortgraph.study.cohorts.series_rules import SimulatedLayer
from cohortgraph.study.cohorts.similarity_layer import SimilarityLayer
from cohortgraph.study.cohorts.table_layer import Gse7390Layer, TableLayer
from cohortgraph.study.events.layers import EventLayer
from cohortgraph.study.genes.mutation_layer import MutationLayer
from cohortgraph.study.genes.simulated import TumourLayer
from cohortgraph.study.structure.simulated import AnswerLayer
from cohortgraph.study.subtypes.simulated import OmicsLayer

FromFiles = TimeseriesLayer | ConnectomeLayer | TableLayer | SimilarityLayer | MutationLayer
FileLayer = Annotated[FromFiles | EventLayer, Field(discriminator="kind")]
Layer = Annotated[
    FromFiles | SimulatedLayer | Gse7390Layer | TumourLayer | AnswerLayer | OmicsLayer,
    Field(discriminator="kind"),
]
