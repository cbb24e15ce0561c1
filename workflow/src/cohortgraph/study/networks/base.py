"""What all kinds of network share."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import Field

import cohortgraph
from cohortgraph.study.base import LayerMethod, Text

if TYPE_CHECKING:
    from cohortgraph.networks.base import Estimator, NetworkSource
    from cohortgraph.networks.psychometric.items import Fitter


class NetworkMethod(LayerMethod):
    @property
    def directed(self) -> bool:
        return False

    @property
    def has_self_loops(self) -> bool:
        """Whether the diagonal holds a weight, such as a node's effect on its own next value."""
        return False

    @property
    def needs_time_order(self) -> bool:
        """Whether it needs an individual's series, and makes no sense on a cohort's table."""
        return False

    @property
    def holds_correlations(self) -> bool:
        """Whether its weights are correlations, to which Fisher's z applies."""
        return False

    @property
    def has_common_nodes(self) -> bool:
        """False where the nodes are time points or segments, which differ between individuals."""
        return True

    @property
    def layer_kinds(self) -> tuple[str, ...]:
        """The kinds of layer on which it gives each individual a network."""
        return ("timeseries",)

    @property
    def has_listed_edges(self) -> bool:
        """Whether an interactome limits its edges."""
        return False

    def overlap(self, variables: list[str]) -> dict[str, int]:
        """If it takes a list of edges or modules: how much of that fits the layer's variables."""
        raise NotImplementedError

    def build(self) -> NetworkSource:
        raise NotImplementedError


class EstimatedNetwork(NetworkMethod):
    """From observations by variables: an individual's time series, or a cohort's table."""

    layer: Text = Field(description="The layer that it is estimated from.")

    needs_labels: ClassVar[bool] = False  # to find nodes by name, or to name them in a message

    @property
    def layer_name(self) -> str:
        return self.layer

    def options(self) -> dict[str, Any]:
        """Its own settings, which are named as the estimator's arguments are."""
        return self.model_dump(exclude={"method", "layer"})

    def estimator(self) -> Estimator:
        """The public function that has the method's name."""
        return partial(getattr(cohortgraph, self.plain()["method"]), **self.options())

    def fitter(self, table: Any) -> Fitter:
        """Check a cohort's table, and give the function that fits it or any resample of it."""
        from cohortgraph.networks.psychometric.items import fitter

        return fitter(self.estimator(), table)

    def missing_in_words(self) -> str:
        """What becomes of missing answers in a cohort's table."""
        return "Cases with a missing answer were left out."

    def build(self) -> NetworkSource:
        from cohortgraph.networks.base import EstimatedAlone

        return EstimatedAlone(self.layer, self.estimator(), self.directed, self.needs_labels)


class SeriesNetwork(EstimatedNetwork):
    """From an individual's time points in their order, and never across a gap."""

    @property
    def needs_time_order(self) -> bool:
        return True


class MayBeEmpty(EstimatedNetwork):
    allow_empty: bool = Field(
        False, description="Whether a network with no edge is kept. If not, it stops the run."
    )

    def empty_in_words(self) -> str:
        return ", keeping networks that had no edge" * self.allow_empty
