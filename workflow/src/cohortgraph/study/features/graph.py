"""Graph metrics along a grid of thresholds."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from cohortgraph.graph.metrics import catalogue
from cohortgraph.study.base import Name, Several, Text, fault, in_words
from cohortgraph.study.features.base import NetworkFeatures
from cohortgraph.study.features.sparsifiers import Sparsify
from cohortgraph.study.networks.node_sets import read_if_a_path
from cohortgraph.study.own_code import Code

if TYPE_CHECKING:
    from cohortgraph.features.sources import FeatureSource

    Metric = str
    NodeMetric = str
    ModuleMetric = str
else:
    Metric = Literal[tuple(m for m in catalogue.NETWORK_METRICS if m not in catalogue.FLAGS)]
    NodeMetric = Literal[catalogue.NODE_METRICS]
    ModuleMetric = Literal[catalogue.MODULE_METRICS]

LISTS = {
    "metrics": catalogue.NETWORK_METRICS,
    "node_metrics": catalogue.NODE_METRICS,
    "module_metrics": catalogue.MODULE_METRICS,
    "module_means": catalogue.NODE_METRICS,
}
SIGN_RULES = {
    "drop": "dropped",
    "absolute": "made positive",
    "keep": "ranked by their size and kept their sign",
}


class GraphFeatures(NetworkFeatures):
    """Metrics of the whole network, its nodes and its modules, along a grid of thresholds."""

    method: Literal["graph"]
    sparsify: Sparsify = Field(
        default_factory=lambda: Sparsify([]),
        description="A step that chooses edges, or a list of them, of which one may carry a "
        "`grid`. With `none`, or left out, all edges stay.",
    )
    metrics: Several[Metric] = Field(
        ["clustering", "path_length", "global_efficiency"],
        description="Of the whole network. With a path length, the table also gets "
        "`reachable_share`.",
    )
    own_metrics: dict[Name, Code] = Field(
        {},
        description="More of the whole network, each a name with `my_methods.py:function`. It gets "
        "the matrix of each sparsified graph, and returns a number.",
    )
    node_metrics: Several[NodeMetric] = Field([], description="Of each node.")
    module_metrics: Several[ModuleMetric] = Field(
        [], description="Of the graph on each module's own nodes, once the whole is sparsified."
    )
    module_means: Several[NodeMetric] = Field(
        [], description="Node metrics of the whole graph, averaged over each module."
    )
    modules: Annotated[
        dict[Text, Annotated[Several[Text], Field(min_length=1)]],
        BeforeValidator(read_if_a_path, json_schema_input_type=str | dict[str, list[str]]),
    ] = Field(
        {},
        description="Each module with a list of its nodes, or the path of a GMT file or a table "
        "with the "
        "columns `node` and `module`. If left out, modules are found in each graph.",
    )
    weighted: bool = Field(False, description="Whether kept edges keep their weight.")
    weight_scale: float = Field(
        1,
        gt=0,
        description="With `weighted`: divides everyone's kept weights, such as streamline counts. "
        "It changes only the unit of the weighted metrics.",
    )
    negative: Literal["drop", "absolute", "keep"] = Field(
        "drop",
        description="What happens to negative weights before thresholding. With `keep`, edges "
        "rank by their size and metrics take their signed form.",
    )
    mean_network: bool = Field(
        False, description="Measure the average of the sparsified networks once, as a weighted one."
    )
    resolution: float = Field(1, gt=0, description="Of modularity: higher favours small modules.")
    rich_club_degree: int | None = Field(
        None, ge=0, description="The club's nodes lie above this degree; by default, the mean."
    )
    nulls: int = Field(20, ge=1, description="Null networks for each normalised value.")
    swaps: int = Field(10, ge=10, description="Attempted swaps an edge in each null network.")

    @field_validator(*LISTS, mode="before")
    @classmethod
    def _is_at_its_level(cls, given: Any, info: ValidationInfo) -> Any:
        for metric in given if isinstance(given, list) else [given]:
            homes = [f"`{setting}`" for setting, offered in LISTS.items() if metric in offered]
            if homes and f"`{info.field_name}`" not in homes:
                raise fault(f"{metric!r} is not defined here. List it under {' or '.join(homes)}.")
        return given

    @model_validator(mode="after")
    def _suits_the_network(self) -> Self:
        network = self.network
        for name in self.own_metrics.keys() & catalogue.CATALOGUE.keys():
            raise fault("One of our metrics has this name. Rename yours.", "own_metrics", name)
        if not (self.all_metrics or self.own_metrics):
            raise fault("There is no metric to measure. Name some, or remove this.", "metrics")
        for place, step in enumerate(self.sparsify.root):
            if text := step.objection(network):
                raise fault(text, "sparsify", place)
        for setting, offered in LISTS.items():
            for place, metric in enumerate(getattr(self, setting)):
                if text := catalogue.objection(metric, offered, network.directed, self.negative):
                    raise fault(text, setting, place)
        for setting in ("node_metrics", "module_metrics", "module_means", "modules"):
            if getattr(self, setting) and not network.has_common_nodes:
                raise fault(
                    "These networks' nodes differ between individuals, so only whole-network "
                    "`metrics` can be compared. Remove it.",
                    setting,
                )
        if self.weight_scale != 1 and not self.weighted:
            raise fault("It needs `weighted: true`. Set that, or remove it.", "weight_scale")
        return self

    @model_validator(mode="after")
    def _has_usable_modules(self) -> Self:
        if (self.module_metrics or self.module_means) and not self.modules:
            raise fault(
                "Modules found in one network have no match in another. List them under `modules`.",
                "module_metrics" if self.module_metrics else "module_means",
            )
        homes: dict[str, str] = {}
        for name, nodes in self.modules.items():
            if self.module_metrics and len(nodes) < 2:
                raise fault("One node makes no graph. Merge it into another.", "modules", name)
            for node in nodes:
                if homes.setdefault(node, name) != name:
                    text = f"{node!r} is in {homes[node]!r} too. Give each node one module."
                    raise fault(text, "modules", name)
        return self

    @property
    def fitted(self) -> bool:
        return self.network.fitted or any(step.fitted for step in self.sparsify.root)

    @property
    def grid(self) -> list[float]:
        return [] if self.mean_network else self.sparsify.grid

    @property
    def all_metrics(self) -> list[str]:
        return [metric for setting in LISTS for metric in getattr(self, setting)]

    @property
    def has_local_values(self) -> bool:
        """Whether nodes or modules are measured."""
        return len(self.all_metrics) > len(self.metrics)

    @property
    def modelled(self) -> list[str]:
        """The whole-network metrics that were asked for."""
        return [*self.metrics, *sorted(self.own_metrics)]

    def written_metrics(self) -> list[str]:
        """The whole-network metrics of the table and the figures; never none."""
        paths = any(metric.endswith("path_length") for metric in self.metrics)
        return list(dict.fromkeys([*self.modelled, *["reachable_share"] * paths])) or ["density"]

    def reported_only(self) -> list[str]:
        measured = dict.fromkeys([*self.written_metrics(), "size", "density", *catalogue.FLAGS])
        return [metric for metric in measured if metric not in self.modelled]

    def source(self) -> FeatureSource:
        from cohortgraph.features.curves import Curves
        from cohortgraph.graph.metrics.measurement import Measurement
        from cohortgraph.graph.metrics.sweep import Options

        options = self.model_dump(include=set(Options.__annotations__))
        measurement = Measurement(
            [step.build() for step in self.sparsify.root],
            [*self.modelled, *self.reported_only()],
            self.node_metrics,
            self.module_metrics,
            self.module_means,
            dict(sorted(self.modules.items())),  # equal keys must mean equal columns
            self.network.directed,
            self.negative,
            self.mean_network,
            Options(**options),
            {name: code.build() for name, code in self.own_metrics.items()},
        )
        return Curves(self.network.build(), self.layer_name, measurement)

    def describe(self) -> str:
        scale = f" divided by {self.weight_scale:g}" * (self.weight_scale != 1)
        kept = (
            f"kept their weight{scale}, with its inverse as their length [@onnela2005]"
            if self.weighted
            else "were binary"
        )
        levels = ("{}", "each node's {}", "{} within each module", "each module's mean {}")
        measured = [
            level.format(in_words(list(map(_in_words, metrics))))
            for level, setting in zip(levels, LISTS, strict=True)
            if (metrics := getattr(self, setting))
        ]
        measured += [f"{name} by {code.in_words()}" for name, code in self.own_metrics.items()]
        return " ".join(
            [
                f"The network held {self.network.describe()}; negative weights were "
                f"{SIGN_RULES[self.negative]}. We kept {self.sparsify.describe()}. They {kept}. "
                f"{'On the average of these networks we' if self.mean_network else 'We'} measured "
                f"{'; '.join(measured)}, as defined for {'un' * (not self.network.directed)}"
                "directed networks [@rubinov2010].",
                *self._conventions(),
            ]
        )

    def _conventions(self) -> list[str]:
        metrics = self.all_metrics
        divided, club = catalogue.any_from("communities", metrics), self.rich_club_degree
        sentences = {
            "Path length is the mean over reachable pairs, and zero in models if there is none.": (
                "path_length" in metrics
            ),
            "Signed clustering counts a triangle by the product of its signs [@costantini2014].": (
                self.negative == "keep" and "clustering" in metrics
            ),
            "Weighted clustering is in the unit of the weights, which were not scaled by "
            "anyone's largest.": self.weighted and "clustering" in metrics,
            f"The rich club held the nodes above {'the mean' if club is None else club} in "
            "degree.": "rich_club" in metrics,
            f"The {len(self.modules)} modules were given beforehand.": bool(self.modules),
            "Modules were found in each graph by the Louvain method [@blondel2008], at "
            f"resolution {self.resolution:g}.": divided and not self.modules,
            f"Normalised values are relative to the mean of {self.nulls} null networks with the "
            f"same degrees, each after {self.swaps} attempted swaps an edge [@maslov2002].": (
                catalogue.any_from("nulls", metrics)
            ),
        }
        return [sentence for sentence, applies in sentences.items() if applies]


def _in_words(metric: str) -> str:
    source = catalogue.CATALOGUE[metric].cites
    return metric.replace("_", " ") + f" [@{source}]" * bool(source)
