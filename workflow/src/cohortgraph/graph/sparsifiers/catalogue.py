"""A step that chooses edges, from the words that a study file has for it."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Any

from cohortgraph.errors import InputError, require, require_choice, suggestion
from cohortgraph.graph.sparsifiers import filters, group_masks, thresholds
from cohortgraph.graph.sparsifiers.thresholds import Sparsifier

Step = Mapping[str, Any] | str | Sparsifier
Steps = Step | Sequence[Step]
SPARSIFIERS: dict[str, type[Sparsifier]] = {
    each.name: each
    for each in (
        *(thresholds.Density, thresholds.Weight, thresholds.SpanningTree),
        *(thresholds.NearestNeighbours, thresholds.Significance),
        *(filters.Tmfg, filters.Pmfg, filters.MeanDegree, filters.Disparity),
        *(group_masks.GroupMask, group_masks.GroupDensity),
    )
}
SETTINGS = {name: inspect.signature(each).parameters for name, each in SPARSIFIERS.items()}


def sparsifier(step: Step) -> Sparsifier:
    """From a method's name, or its settings. A value of None is one that was not given.

    >>> sparsifier({"method": "nearest_neighbours", "grid": [3, 5]})
    NearestNeighbours(thresholds=[3, 5], mutual=False)
    """
    if isinstance(step, Sparsifier):
        return step
    given = {"method": step} if isinstance(step, str) else step
    options = {name: value for name, value in given.items() if value is not None}
    require_choice("method", method := options.pop("method", None), SPARSIFIERS)
    takes = dict(SETTINGS[method])
    found = []
    if wanted := takes.pop("thresholds", None):
        found = [options.pop(name) for name in ("grid", "threshold") if name in options]
        require(
            len(found) == 1 or (not found and wanted.default is not wanted.empty),
            f"Give {method} either a `grid` of thresholds or one `threshold`.",
        )
    for name in sorted(options.keys() - takes.keys()):
        raise InputError(f"{method} has no setting {name!r}. {suggestion(name, takes)}")
    return SPARSIFIERS[method](*found, **options)


def sparsifiers(steps: Steps) -> list[Sparsifier]:
    """From one step or a list."""
    listed = [steps] if isinstance(steps, str | Mapping | Sparsifier) else steps
    return list(map(sparsifier, listed))
