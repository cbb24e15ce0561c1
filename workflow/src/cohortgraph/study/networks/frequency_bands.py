"""Networks of coupling within a frequency band."""

from __future__ import annotations

import math
from typing import Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from cohortgraph.study.base import fault
from cohortgraph.study.networks.base import SeriesNetwork


class InBand(SeriesNetwork):
    sampling_rate: PositiveFloat = Field(description="Time points a second (Hz).")
    band: list[PositiveFloat] = Field(
        min_length=2, max_length=2, description="`[low, high]` in Hz, both included."
    )

    @model_validator(mode="after")
    def _can_be_sampled(self) -> Self:
        if not self.band[0] < self.band[1] < self.sampling_rate / 2:
            raise fault(
                f"Found {self.band}. Give [low, high] in Hz, below half of the sampling rate "
                f"({self.sampling_rate / 2:g}).",
                "band",
            )
        return self

    def in_words(self, edges: str) -> str:
        low, high = self.band
        return f"{edges} between the nodes of the layer {self.layer} from {low:g} to {high:g} Hz"


class Coherence(InBand):
    """Magnitude-squared coherence, from spectra that are averaged over windows and trials."""

    method: Literal["coherence"]
    window: PositiveFloat = Field(
        1.0, description="The length of Welch's windows in seconds; shorter trials are not used."
    )

    @model_validator(mode="after")
    def _resolves_the_band(self) -> Self:
        seconds = round(self.window * self.sampling_rate) / self.sampling_rate
        low, high = (end * seconds for end in self.band)
        if max(math.ceil(low - 1e-9), 1) > high + 1e-9:
            raise fault(
                f"Windows of {self.window:g} s resolve only multiples of {1 / self.window:g} Hz, "
                "and the band holds none. Lengthen `window` or widen `band`.",
                "band",
            )
        return self

    def describe(self) -> str:
        return (
            f"{self.in_words('magnitude-squared coherences')}, from half-overlapping Hann windows "
            f"of {self.window:g} s [@welch1967] pooled over trials"
        )


class PhaseLagIndex(InBand):
    """How steadily one node's phase leads the other's. Coupling at zero lag does not count."""

    method: Literal["phase_lag_index"]

    def describe(self) -> str:
        return f"{self.in_words('phase lag indices [@stam2007]')}, averaged over trials"


class SynchronisationLikelihood(InBand):
    """How often one node's pattern recurs when the other's does."""

    method: Literal["synchronisation_likelihood"]
    reference_share: float = Field(
        0.05, gt=0, le=0.5, description="The share of surrounding patterns that count as recurring."
    )
    recurrences: int = Field(10, ge=1, description="How many that is, if the trial is long enough.")

    def describe(self) -> str:
        return (
            f"{self.in_words('synchronisation likelihoods [@stam2002]')}, with an embedding set "
            f"by the band [@montez2006] and a reference share of {self.reference_share:g}, "
            "averaged over trials"
        )
