"""Networks whose nodes are modules of variables."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from cohortgraph.study.base import Text, fault, named_in
from cohortgraph.study.networks.base import NetworkMethod
from cohortgraph.study.networks.estimators import Estimated
from cohortgraph.study.networks.given import Given
from cohortgraph.study.networks.interactomes import of_individuals
from cohortgraph.study.networks.node_sets import read_if_a_path
from cohortgraph.study.networks.single_sample import Conditional, Lioness, Perturbation
from cohortgraph.study.networks.smoothing import SmoothedCorrelation

if TYPE_CHECKING:
    from cohortgraph.networks.base import NetworkSource
    from cohortgraph.networks.modules import ListedModules

Unmerged = Estimated | Given | Lioness | Perturbation | Conditional


def _not_yet_merged(network: Any) -> Any:
    if isinstance(network, ModuleNetwork):
        raise fault(f"The nodes of {network.name!r} are modules already. Name its `of` instead.")
    return of_individuals(network)


class ModuleNetwork(NetworkMethod):
    """Another network, estimated after the layer's variables are averaged within modules."""

    method: Literal["modules"]
    of: Annotated[
        Unmerged,
        Field(discriminator="method"),
        BeforeValidator(_not_yet_merged),
        *named_in("networks"),
    ] = Field(description="The name of a network above it, from a time series or a table.")
    clusters: int | None = Field(
        None, ge=2, description="Find this many modules by Ward's method, inside the fold."
    )
    members: Annotated[
        dict[Text, list[Text]] | None,
        BeforeValidator(read_if_a_path, json_schema_input_type=str | dict[str, list[str]] | None),
    ] = Field(
        None,
        description="Or each module with a list of its nodes; or the path of a GMT file, or of a "
        "table with the columns `node` and `module`.",
    )
    min_measured: int = Field(
        1, ge=1, description="With `members`: drop modules with fewer members in the layer."
    )
    min_overlap: float = Field(
        0.1,
        ge=0,
        le=1,
        description="With `members`: stop if they and the layer have a smaller share of nodes in "
        "common, counted on the smaller of the two.",
    )
    standardise: bool = Field(True, description="Whether variables are standardised first.")

    @model_validator(mode="after")
    def _has_one_kind_of_module(self) -> Self:
        if (self.clusters is None) == (self.members is None):
            raise fault("Give either `clusters` or `members`.")
        if self.members is not None and len(self.members) < 2:
            raise fault("A network needs at least 2 modules. List more.", "members")
        if self.clusters and self.min_measured > 1:
            raise fault("It applies to `members` only. Remove it.", "min_measured")
        if self.clusters and isinstance(self.of, SmoothedCorrelation):
            raise fault(
                "Clusters have no coordinates to smooth over. Use `pearson`, or list `members` "
                "and give each module its coordinates.",
                "clusters",
            )
        if self.of.has_listed_edges:
            raise fault("An interactome joins variables, not modules. Use one or the other.", "of")
        if not self.layer_kinds:
            raise fault("Only the variables of a time series or a table can be merged.", "of")
        return self

    @property
    def fitted(self) -> bool:
        return self.of.fitted or self.members is None

    @property
    def directed(self) -> bool:
        return self.of.directed

    @property
    def has_self_loops(self) -> bool:
        return self.of.has_self_loops

    @property
    def needs_time_order(self) -> bool:
        return self.of.needs_time_order

    @property
    def holds_correlations(self) -> bool:
        return self.of.holds_correlations

    @property
    def has_common_nodes(self) -> bool:
        return self.of.has_common_nodes

    @property
    def layer_name(self) -> str:
        return self.of.layer_name

    @property
    def layer_kinds(self) -> tuple[str, ...]:
        return tuple(kind for kind in self.of.layer_kinds if kind in ("timeseries", "table"))

    @property
    def columns(self) -> list[str]:
        return self.of.columns

    @property
    def training_columns(self) -> list[str]:
        return self.of.training_columns

    def overlap(self, variables: list[str]) -> dict[str, int]:
        return self._listed().overlap(variables)

    def _listed(self) -> ListedModules:
        from cohortgraph.networks.modules import ListedModules

        return ListedModules(self.members or {}, self.min_measured, self.min_overlap)

    def build(self) -> NetworkSource:
        from cohortgraph.networks.modules import Clusters, Merged, MergedTable

        modules = Clusters(self.clusters) if self.clusters else self._listed()
        merged = MergedTable if "table" in self.layer_kinds else Merged
        return merged(self.of.build(), self.layer_name, modules, self.standardise)

    def describe(self) -> str:
        modules = (
            f"{self.clusters} modules, found by Ward's clustering [@ward1963] of their "
            "correlations in the training individuals"
            if self.clusters
            else "given modules"
        )
        variables = f"{'standardised ' * self.standardise}variables"
        return f"{self.of.describe()}, after the {variables} were averaged within {modules}"
