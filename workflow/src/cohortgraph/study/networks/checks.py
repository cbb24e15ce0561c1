"""What a study's networks and pictures need of its other sections."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cohortgraph.errors import suggestion
from cohortgraph.study.base import fault

if TYPE_CHECKING:
    from cohortgraph.study.study import Study


def check_networks(study: Study) -> None:
    for name, pictures in study.pictures.items():
        if pictures.cohort not in study.cohorts:
            hint = suggestion(pictures.cohort, study.cohorts)
            text = f"There is no {pictures.cohort!r} under `cohorts`. {hint}"
            raise fault(text, "pictures", name, "cohort")
        network = pictures.network
        layer = study.cohorts[pictures.cohort].layers.get(network.layer_name)
        if not layer or layer.holds not in network.layer_kinds:
            text = (
                f"It needs a layer {network.layer_name!r} of the kind "
                f"{' or '.join(network.layer_kinds)}, which {pictures.cohort!r} does not have."
            )
            raise fault(text, "pictures", name, "network")
