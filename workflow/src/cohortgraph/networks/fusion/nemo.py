"""Fusion for patients who lack some layers (Rappoport and Shamir 2019)."""

from typing import Any

import numpy as np

from cohortgraph.errors import InputError
from cohortgraph.limits import require_memory
from cohortgraph.networks.fusion.inputs import aligned, labelled_like, present_in
from cohortgraph.networks.patients.affinity import nearest_shares, row_blocks

PATIENTS_PER_NEIGHBOUR = 6


def nemo_neighbours(patients: int) -> int:
    """The authors' choice for a layer that so many patients have."""
    return max(2, round(patients / PATIENTS_PER_NEIGHBOUR))


def nemo(affinities: Any, neighbours: int | None = None) -> Any:
    """Average each pair's relative affinity over the layers that both patients have.

    `affinities` is as for `fuse`, but a data frame may lack patients, and in an array their rows
    and columns are NaN. By default `neighbours` is a sixth of each layer's patients. A pair with
    no layer in common gets the mean of the other pairs.
    """
    networks, ids = aligned(affinities)
    size = len(next(iter(networks.values())))
    require_memory(
        8 * size**2 * (len(networks) + 3),
        f"Fusing {len(networks)} networks of {size:,} patients",
        "Find subtypes in a random part of the patients, and assign the others to them.",
    )
    total, shared = np.zeros((size, size)), np.zeros((size, size), dtype=np.uint16)
    for name, network in networks.items():
        patients = int(present_in(network).sum())
        if not 2 <= (kept := neighbours or nemo_neighbours(patients)) < patients:
            raise InputError(
                f"{name} has {patients:,} patients, and `neighbours` is {kept}. Choose at least "
                "2, and fewer than the patients of the smallest network."
            )
        for rows in row_blocks(network):
            total[rows] += nearest_shares(network[rows], kept)
        shared += network >= 0
    if (absent := ~shared.any(axis=1)).any():
        who = f"row {absent.argmax() + 1}" if ids is None else repr(ids[absent.argmax()])
        raise InputError(f"No network has a value for {who}. Leave that patient out.")
    with np.errstate(invalid="ignore"):
        total /= shared
    total = total + total.T
    if not shared.all():
        pairs = np.count_nonzero(shared) - np.count_nonzero(shared.diagonal())
        total[shared == 0] = (np.nansum(total) - np.nansum(total.diagonal())) / pairs
    return labelled_like(total, ids)
