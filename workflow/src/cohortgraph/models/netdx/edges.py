"""Keep each patient's strongest similarities, and attach new patients to the result."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numba
import numpy as np

from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.features.patient_networks import PatientNetworks
from cohortgraph.graph.diffusion.genemania import NetworkStack

CELLS_AT_ONCE = 1 << 17
CELLS_KEPT = 1 << 25
TIED = 1 - 1e-9  # so that rounding does not part equal similarities


class Similarities:
    """All networks of some sources, numbered through. What is unknown or negative is no edge."""

    def __init__(self, sources: Sequence[PatientNetworks]) -> None:
        self.sources = sources
        self.places = [
            (source, network)
            for source, each in enumerate(sources)
            for network in range(len(each.names_))
        ]
        self.patients = len(sources[0].training_)
        self._kept: dict[int, Floats] = {}

    def blocks(self, networks: Integers | None = None) -> list[Integers]:
        networks = np.arange(len(self.places)) if networks is None else networks
        step = CELLS_AT_ONCE // self.patients**2 + 1
        return np.split(networks, range(step, len(networks), step))

    def among(self, networks: Integers, rows: Integers, columns: Integers) -> Floats:
        """Networks by rows by columns, with zero for a patient and itself."""
        block = np.empty((len(networks), len(rows), len(columns)))
        for part, network in zip(block, networks, strict=True):
            self._whole(network).take(rows, 0).take(columns, 1, part, "clip")
        return block

    def to(self, networks: Integers, values: Sequence[Floats]) -> Floats:
        """For new patients, given by their values in each source."""
        places = (self.places[each] for each in networks)
        return np.fmax([self.sources[s].from_values(values[s], own) for s, own in places], 0)

    def _whole(self, network: int) -> Floats:
        if (found := self._kept.get(network)) is None:
            source, own = self.places[network]
            found = self.sources[source].among(own)
            np.fill_diagonal(np.fmax(found, 0, out=found), 0)
            if (len(self._kept) + 1) * found.size <= CELLS_KEPT:
                self._kept[network] = found
        return found


@dataclass(frozen=True)
class Sparsified:
    """An edge stays if it is among the strongest of either end. Ties all stay."""

    stack: NetworkStack
    weakest: Floats  # networks by patients: the similarity that makes a neighbour
    degrees: Floats

    @classmethod
    def of(cls, blocks: Iterable[Floats], neighbours: int) -> "Sparsified":
        parts = list(_each_block(blocks, neighbours))
        counts, pairs, weights, weakest, degrees = map(np.concatenate, zip(*parts, strict=True))
        stack = NetworkStack.of_edges(weakest.shape[1], counts, pairs, weights)
        return cls(stack, weakest, degrees)


def _each_block(blocks: Iterable[Floats], neighbours: int) -> Iterator[tuple[Array, ...]]:
    for block in blocks:
        weakest = _weakest(block, neighbours)
        degrees, counts = np.zeros(weakest.shape), np.zeros(len(block), int)
        pairs, weights = np.empty(block.size // 2 + 1, int), np.empty(block.size // 2 + 1)
        _list_edges(block, weakest, degrees, counts, pairs, weights)
        yield counts, pairs[: counts.sum()].copy(), weights[: counts.sum()].copy(), weakest, degrees


@numba.njit(cache=True, error_model="numpy")
def _list_edges(
    block: Floats, weakest: Floats, degrees: Floats, counts: Array, pairs: Array, weights: Floats
) -> None:
    """Fill the last four. Each cell is written, and kept by moving on: a branch is far slower."""
    size, found = block.shape[1], 0
    for network in range(len(block)):
        least, sums, first = weakest[network], degrees[network], found
        for lower in range(size):
            row, own, start = block[network, lower], least[lower], found
            for higher in range(lower + 1, size):
                pairs[found], weights[found] = higher, row[higher]
                found += (row[higher] >= min(own, least[higher])) & (row[higher] > 0)
            for edge in range(start, found):
                sums[lower] += weights[edge]
                sums[pairs[edge]] += weights[edge]
                pairs[edge] += lower * size
        for edge in range(first, found):
            weights[edge] /= np.sqrt(sums[pairs[edge] // size] * sums[pairs[edge] % size])
        counts[network] = found - first


def attached(block: Floats, neighbours: int, weakest: Floats, degrees: Floats) -> Floats:
    """New patients' normalised edges, each as if it alone joined the training network."""
    kept = block * (
        (block >= _weakest(block, neighbours)[:, :, None]) | (block >= weakest[:, None])
    )
    scale = np.sqrt(kept.sum(axis=2, keepdims=True) * (degrees[:, None] + kept))
    return np.divide(kept, scale, out=kept, where=kept > 0)


def _weakest(block: Floats, neighbours: int) -> Floats:
    place = max(block.shape[2] - neighbours, 0)
    return np.partition(block, place, axis=2)[:, :, place] * TIED
