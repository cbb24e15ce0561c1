"""Who can be used in a layer of series, and the simulated one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from cohortgraph.study.base import Settings
from cohortgraph.study.features.from_layers import EdgeFeatures
from cohortgraph.study.features.methods import Features
from cohortgraph.study.networks.correlations import Pearson

if TYPE_CHECKING:
    import pandas as pd

    from cohortgraph.data.batches import Screened


UNPREPARED: dict[str, Any] = {
    "transform": None,
    "confounds": [],
    "censor": [],
    "centre": False,
    "max_step": None,
}


class SeriesRules(Settings):
    max_empty_nodes: float = Field(
        0.2,
        ge=0,
        lt=1,
        description="Exclude whoever has a larger share of constant or empty nodes.",
    )
    min_time_points: int = Field(
        10, ge=3, description="Exclude whoever has fewer complete time points."
    )

    @property
    def holds(self) -> str:
        return "timeseries"

    def screen(self, series: pd.DataFrame) -> Screened:
        from cohortgraph.data.series.reader import screen_series

        return screen_series(series, self.max_empty_nodes, self.min_time_points)

    def baseline_features(self, name: str) -> Features:
        """What the ridge baseline takes from this layer."""
        return EdgeFeatures(method="edges", network=Pearson(method="pearson", layer=name))

    def describe(self) -> str:
        return (
            "A node that was constant, or missing at half of the time points or more, was left "
            "out of that individual's network, and so were time points that lacked another node. "
            f"Individuals with more than {self.max_empty_nodes:.0%} such nodes or fewer than "
            f"{self.min_time_points} complete time points were excluded."
        )


class SimulatedLayer(SeriesRules):
    kind: Literal["simulated"] = "simulated"
    nodes: int
    time_points: int
    seed: int

    def identity(self) -> list[Any]:
        return [self.plain()]

    def preparation(self) -> dict[str, Any]:
        return dict(UNPREPARED)

    def read(self, ids: Sequence[str]) -> Iterator[tuple[str, pd.DataFrame]]:
        from cohortgraph.data.simulated.series import simulate_series

        for person in ids:
            yield person, simulate_series(person, self.nodes, self.time_points, self.seed)
