"""What all kinds of feature set share."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pydantic import Field

from cohortgraph.study.base import (
    LayerMethod,
    Text,
)
from cohortgraph.study.networks.methods import NamedNetwork

if TYPE_CHECKING:
    from cohortgraph.features.blocks import FeatureBlock
    from cohortgraph.features.sources import FeatureSource
    from cohortgraph.study.features.methods import Features


class FeatureMethod(LayerMethod):
    @property
    def grid(self) -> list[float]:
        return []

    @property
    def layer_kinds(self) -> tuple[str, ...]:
        """The kinds of layer that it can be made from."""
        raise NotImplementedError

    @property
    def inputs(self) -> list[Features]:
        """The feature sets that it is made from, if any. The first gives its `layer_name`."""
        return []

    @property
    def layers_read(self) -> list[str]:
        return list(dict.fromkeys(each.layer_name for each in [self, *self.inputs]))

    @property
    def is_stored_by_fold(self) -> bool:
        """Whether a job of its own fits it in each fold, for all the models to share."""
        return self.fitted

    def source(self) -> FeatureSource:
        raise NotImplementedError

    def reported_only(self) -> list[str]:
        """Metrics that are measured beside those asked for, and kept from the models."""
        return []

    def build(self) -> FeatureBlock:
        from cohortgraph.features.blocks import FeatureBlock

        return FeatureBlock(self.key, self.layer_name, self.source())


class LayerFeatures(FeatureMethod):
    layer: Text = Field(description="The name of a layer.")

    @property
    def layer_name(self) -> str:
        return self.layer


class NetworkFeatures(FeatureMethod):
    network: NamedNetwork = Field(description="The name of a network.")

    @property
    def fitted(self) -> bool:
        return self.network.fitted

    @property
    def layer_name(self) -> str:
        return self.network.layer_name

    @property
    def layer_kinds(self) -> tuple[str, ...]:
        return self.network.layer_kinds

    @property
    def columns(self) -> list[str]:
        return self.network.columns

    @property
    def training_columns(self) -> list[str]:
        return self.network.training_columns
