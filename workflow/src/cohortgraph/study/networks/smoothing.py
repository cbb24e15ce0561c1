"""Correlations of spatially smoothed series."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PositiveFloat,
    TypeAdapter,
    ValidationInfo,
    model_validator,
)

from cohortgraph.errors import InputError, listing
from cohortgraph.study.base import InputPath, Text, fault
from cohortgraph.study.networks.base import SeriesNetwork
from cohortgraph.study.networks.correlations import Correlation


def _written_out(given: Any, info: ValidationInfo) -> Any:
    """Read a file now, so that keys and saved models hold the coordinates and not a path."""
    if not isinstance(given, str | Path):
        return given
    from cohortgraph.data.reading.tables import Spelling, read_table

    path = TypeAdapter(InputPath).validate_python(given, context=info.context)
    if not path.is_file():
        raise fault(f"There is no file {path}. Correct the path, or list the coordinates here.")
    try:
        table = read_table(path, "node", Spelling())
        nodes = table.text("node")
        places = table.matrix(["x", *(axis for axis in "yz" if axis in table.names)])
    except InputError as error:
        raise fault(str(error)) from None
    if nodes.duplicated().any():
        raise fault(f"{path} repeats {listing(nodes[nodes.duplicated()])}. Keep a row a node.")
    return dict(zip(nodes, places.tolist(), strict=True))


class SmoothedCorrelation(SeriesNetwork, Correlation):
    """Pearson's correlation after each node's z-scores are mixed with those of nodes nearby."""

    method: Literal["smoothed_correlation"]
    coordinates: Annotated[
        dict[Text, list[float]],
        BeforeValidator(_written_out, json_schema_input_type=str | dict[str, list[float]]),
    ] = Field(
        description="A table with the columns `node`, `x` and perhaps `y` and `z`; or "
        "`{node: [x, y, z]}`."
    )
    fwhm: PositiveFloat = Field(
        description="The Gaussian kernel's full width at half maximum, in the coordinates' unit."
    )

    needs_labels = True

    @model_validator(mode="after")
    def _lies_in_one_space(self) -> Self:
        axes = {len(place) for place in self.coordinates.values()}
        if len(axes) != 1 or 0 in axes:
            raise fault("Give every node the same number of coordinates.", "coordinates")
        return self

    def describe(self) -> str:
        return (
            f"Pearson correlations between the nodes of the layer {self.layer}, after smoothing "
            f"over space [@gregorich2022] with a Gaussian kernel (FWHM {self.fwhm:g})"
        )
