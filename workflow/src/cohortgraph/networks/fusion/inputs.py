"""The networks that are given to be fused: checked, and in one order of patients."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cohortgraph.arrays import Array, Floats
from cohortgraph.errors import InputError, about

Fusion = Callable[[Sequence[Floats]], Floats]


def aligned(affinities: Any) -> tuple[dict[str, Floats], pd.Index | None]:
    """Square arrays in one order of patients, by a name for messages, and the patients' ids.

    Data frames are joined by id, and whoever one of them lacks gets a row and a column of NaN.
    """
    if isinstance(affinities, Mapping):
        given = {f"The network {name!r}": each for name, each in affinities.items()}
    else:
        given = {f"Network {place}": each for place, each in enumerate(affinities, 1)}
    frames = [each for each in given.values() if isinstance(each, pd.DataFrame)]
    if not given or 0 < len(frames) < len(given):
        raise InputError(
            "Give a list of networks: all data frames, which are joined by id, or all arrays "
            "with the patients in the same order."
        )
    ids = frames[0].index.append([each.index for each in frames[1:]]).unique() if frames else None
    arrays: dict[str, Floats] = {}
    for name, each in given.items():
        with about(name):
            arrays[name] = _checked(each if ids is None else _in_order(each, ids))
            if len(arrays[name]) != (size := len(next(iter(arrays.values())))):
                raise InputError(
                    f"It has {len(arrays[name]):,} patients and the first has {size:,}. Give data "
                    "frames, which are joined by id."
                )
    return arrays, ids


def _in_order(network: pd.DataFrame, ids: pd.Index) -> pd.DataFrame:
    rows, columns = network.index, network.columns
    if rows.has_duplicates or len(rows) != len(columns) or set(rows) != set(columns):
        raise InputError("Its rows and its columns must have the same ids, each once.")
    return network.reindex(index=ids, columns=ids)


def _checked(network: Any) -> Floats:
    values = np.asarray(network, dtype=float)
    if values.ndim != 2 or not 1 < len(values) == values.shape[1]:
        raise InputError(f"It must be patients by patients, but has shape {values.shape}.")
    if np.fmin.reduce(values, axis=None) < 0 or np.fmax.reduce(values, axis=None) == np.inf:
        raise InputError(
            "It has a negative or infinite value. Turn correlations or distances into "
            "affinities first, such as by the scaled exponential kernel."
        )
    return values


def labelled_like(fused: Floats, ids: pd.Index | None) -> Any:
    return fused if ids is None else pd.DataFrame(fused, ids, ids, copy=False)


def present_in(network: Floats) -> Array:
    """Who has the network's layer: the others' rows hold nothing but NaN."""
    present = ~np.isnan(network.diagonal())
    present[~present] = ~np.isnan(network[~present]).all(axis=1)
    return present
