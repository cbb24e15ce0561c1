"""What every ranking method reads, and what it gives."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.data.genes.interactome import Interactome, place_seeds
from cohortgraph.errors import InputError, about, listing

Walk = Callable[[Any], Callable[[Any], Floats]]  # from an adjacency matrix to its diffusion


@dataclass(frozen=True)
class Evidence:
    """Data about genes, with a row for each gene of the network."""

    name: str
    summary: pd.DataFrame  # a column a score, with its sign, and 0 where nothing is known
    measured: Array  # false where that 0 stands for a gene that nobody looked at
    values: Floats | None = None  # of a layer: a column an individual, and NaN for a gap
    p_values: pd.Series | None = None  # by gene, those outside the network too

    @property
    def seeds(self) -> Floats:
        """Genes by scores, none of them negative."""
        genes = self.summary.index
        with about(f"The evidence {self.name!r}"):
            return place_seeds(self.summary.to_numpy(), np.arange(len(genes)), genes, "refuse")

    @property
    def signed(self) -> Floats:
        if self.summary.shape[1] > 1:
            raise InputError(
                f"The evidence {self.name!r} has the columns {listing(self.summary)}, but one "
                "score a gene is needed here. Choose it with `scores`."
            )
        return self.summary.to_numpy()[:, 0]

    @property
    def scores(self) -> Floats:
        return self.seeds.reshape(self.signed.shape)

    @property
    def profiles(self) -> Floats:
        if self.values is None:
            raise InputError(f"The evidence {self.name!r} must come from a cohort's `layer` here.")
        return self.values

    @property
    def calls(self) -> sparse.csr_array:
        """Genes by individuals, 1 for an alteration. A file counts as one individual a column."""
        is_file = self.values is None
        calls = self.summary.abs().to_numpy() if is_file else np.nan_to_num(self.profiles)
        if not np.isin(calls, (0, 1)).all():
            remedy = (
                "List the `genes`, or set `p_values` if that is what they are."
                if is_file
                else "Set its `summary` to frequency or outliers."
            )
            raise InputError(
                f"The evidence {self.name!r} must say which genes are altered, but holds other "
                f"values than 0 and 1. {remedy}"
            )
        return sparse.csr_array(calls)


@dataclass(frozen=True)
class Inputs:
    interactome: Interactome  # without edges, if every method infers a network of its own
    evidence: Mapping[str, Evidence]
    known: Array  # marks the known genes
    networks: Mapping[str, sparse.csr_array] = field(default_factory=dict)  # on the same genes
    groups: pd.Categorical | None = None  # of the individuals, the reference first
    seed: int = 1
    people: Sequence[str] = ()  # the columns of the layers

    @property
    def genes(self) -> pd.Index:
        return self.interactome.genes

    @property
    def adjacency(self) -> sparse.csr_array:
        return self.interactome.adjacency

    @property
    def undirected(self) -> sparse.csr_array:
        return self.interactome.either_way


@dataclass(frozen=True)
class Module:
    members: Integers
    edges: pd.DataFrame  # source and target, as places among all genes, and their attributes
    p_value: float = np.nan  # allows for the search that found it
    roles: Array | str = "member"
    facts: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Ranked:
    """For each gene. A higher score ranks first, and a missing one last."""

    score: Floats
    z: Floats
    p_value: Floats
    fdr: Floats
    details: Mapping[str, Array] = field(default_factory=dict)
    modules: tuple[Module, ...] = ()
    notes: tuple[str, ...] = ()
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)  # of its own, by name
    network: Interactome | None = None  # if the method inferred its own


def edges_among(network: Interactome, members: Integers) -> pd.DataFrame:
    edges, inside = network.edges, np.bincount(members, minlength=len(network.genes)) > 0
    rows = np.flatnonzero(inside[edges["source"].to_numpy()] & inside[edges["target"].to_numpy()])
    return edges.take(rows)


def network_of(
    genes: pd.Index, among: Integers, weights: sparse.sparray, directed: bool
) -> Interactome:
    """On all `genes`, from the weights `among` some of them."""
    arcs, names = sparse.coo_array(weights), genes[among]
    listed = {"source": names[arcs.row], "target": names[arcs.col], "weight": arcs.data}
    return Interactome.of(pd.DataFrame(listed), directed, genes)


def weights_on(network: Interactome, other: Interactome) -> sparse.csr_array:
    """The undirected edges of `other` among the genes of `network`."""
    arcs, places = other.either_way.tocoo(), network.locate(other.genes)
    source, target = places[arcs.row], places[arcs.col]
    kept = (source >= 0) & (target >= 0) & (source != target)
    edges = {"source": source[kept], "target": target[kept], "weight": arcs.data[kept]}
    return Interactome(network.genes, pd.DataFrame(edges), directed=True).adjacency


def marked(network: Interactome, genes: Iterable[str]) -> Array:
    found = np.isin(np.arange(len(network.genes)), network.locate(genes))
    if found.all():
        raise InputError("Every gene of the network is known, so there is nothing to tell apart.")
    return found
