"""A network of genes, and the rules by which data about genes are placed on it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from cohortgraph.arrays import Array, Floats, Integers
from cohortgraph.data.batches import node_order
from cohortgraph.data.genes.synonyms import Synonyms
from cohortgraph.data.node_lists import LEAST_OVERLAP, Pair, node_overlap
from cohortgraph.data.reading.suspects import turned_into_dates
from cohortgraph.errors import InputError

NEGATIVE_RULES: dict[str, Callable[[Floats], Floats]] = {
    "refuse": np.asarray,
    "keep": np.asarray,
    "absolute": np.abs,
    "drop": lambda values: np.maximum(values, 0),
}
FEATURE = "feature "  # starts the name of a column of edge features
EDGE_DEFAULTS = {"weight": 1.0, "sign": 0, "relation": ""}


@dataclass(frozen=True, eq=False)
class Interactome:
    genes: pd.Index
    edges: pd.DataFrame  # source and target (places in `genes`), weight, sign, relation
    directed: bool = False
    synonyms: Synonyms | None = None

    @classmethod
    def of(cls, listed: pd.DataFrame, directed: bool = False, genes: Iterable[str] = ()) -> Self:
        """From labels in `source` and `target`; a `weight`, `sign` and `relation` are optional.

        Self-loops and edges of weight zero are dropped, and a repeated edge keeps its greatest
        weight. `genes` are included even if they have no edge.
        """
        codes, found = pd.factorize(pd.concat([listed["source"], listed["target"]]).astype("str"))
        order = pd.Index(node_order({*found.tolist(), *genes}), dtype="str")
        source, target = order.get_indexer(found)[codes].reshape(2, -1)
        if not directed:
            source, target = np.minimum(source, target), np.maximum(source, target)
        given = {name: listed.get(name, default) for name, default in EDGE_DEFAULTS.items()}
        given |= dict(listed.filter(regex=f"^{FEATURE}").items())
        edges = pd.DataFrame({"source": source, "target": target, **given}, listed.index)
        edges = edges[(source != target) & (edges["weight"] > 0).to_numpy()]
        kinds = [name for name in ("relation", "sign") if name in listed]
        return cls(order, _merged(edges, kinds), directed)

    @classmethod
    def without_edges(cls, genes: Iterable[str]) -> Self:
        return cls.of(pd.DataFrame({"source": [], "target": []}), genes=genes)

    @cached_property
    def adjacency(self) -> sparse.csr_array:
        """[i, j] is the weight of the arc from i to j."""
        pairs = _merged(self.edges[["source", "target", "weight"]])
        ends = pairs[["source", "target"]].to_numpy(np.int32).T
        arcs = sparse.csr_array((pairs["weight"].to_numpy(float), ends), (len(self.genes),) * 2)
        return arcs if self.directed else sparse.csr_array(arcs + arcs.T)

    @cached_property
    def either_way(self) -> sparse.csr_array:
        """The `adjacency`, with the greater weight of each pair's two arcs in both directions."""
        return self.adjacency.maximum(self.adjacency.T).tocsr() if self.directed else self.adjacency

    @cached_property
    def degree(self) -> Integers:
        """The number of neighbours, in either direction."""
        return np.diff(self.either_way.indptr).astype(np.int64)

    def arc_features(self) -> pd.DataFrame:
        """By source and target: the given features, the weight if it varies, and the relations."""
        edges = self.edges
        if not self.directed:
            edges = pd.concat([edges, edges.assign(source=edges["target"], target=edges["source"])])
        edges = edges.set_index(["source", "target"])
        parts = [
            edges.filter(regex=f"^{FEATURE}").rename(columns=lambda name: name[len(FEATURE) :]),
            (edges[["weight"]] / edges["weight"].max()).loc[:, edges[["weight"]].nunique() > 1],
            pd.get_dummies(edges["relation"].replace("", None), dtype=float),
        ]
        return pd.concat(parts, axis="columns").groupby(["source", "target"]).max()

    def labelled_edges(self) -> pd.DataFrame:
        return self.edges.assign(
            source=self.genes[self.edges["source"]], target=self.genes[self.edges["target"]]
        )

    def only(self, kept: Array) -> Self:
        """The genes that a mask marks, with the edges among them."""
        place = np.cumsum(kept) - 1
        edges = self.edges[kept[self.edges["source"]] & kept[self.edges["target"]]]
        edges = edges.assign(source=place[edges["source"]], target=place[edges["target"]])
        return replace(self, genes=self.genes[kept], edges=edges.reset_index(drop=True))

    def among(self, labels: Iterable[str]) -> Self:
        return self.only(np.isin(np.arange(len(self.genes)), self.locate(labels)))

    def largest_component(self) -> Self:
        """Of equally large ones, that which holds the first gene."""
        from scipy.sparse.csgraph import connected_components

        component = connected_components(self.adjacency, directed=False)[1]
        return self.only(component == np.bincount(component).argmax())

    def locate(self, labels: Iterable[Any]) -> Integers:
        """Each label's place in `genes`, or -1. Its own spelling comes before any synonym."""
        labels = _as_text(labels)
        places = self.genes.get_indexer(labels)
        if self.synonyms is None:
            return places
        return np.where(places < 0, self.synonyms.locate(labels, self.genes), places)

    def pairs(self, given: Iterable[str]) -> list[Pair]:
        """The edges, with each gene called as the given labels call it."""
        labels = _as_text(given)
        names, places = self.genes.to_numpy(object, copy=True), self.locate(labels)
        alias = (places >= 0) & ~self.genes.isin(labels)[places]
        names[places[alias]] = labels[alias]
        return list(zip(names[self.edges["source"]], names[self.edges["target"]], strict=True))

    def overlap(self, given: Iterable[Any], min_overlap: float = LEAST_OVERLAP) -> dict[str, int]:
        """How many of the given labels name its genes. Too few of them is an error."""
        labels = _as_text(given).unique()
        places = self.locate(labels)
        found = labels.where(places < 0, self.genes[places])
        counts = node_overlap(found.unique().tolist(), set(self.genes.tolist()), min_overlap)
        every = [*self.genes.tolist(), *labels[self.genes.get_indexer(labels) < 0].tolist()]
        return counts | {
            "by_synonym": int((found != labels).sum()),
            "ambiguous": len(self.synonyms.ambiguous(labels[places < 0])) if self.synonyms else 0,
            "like_dates": len(turned_into_dates(every)),
        }


def _merged(edges: pd.DataFrame, kinds: Sequence[str] = ()) -> pd.DataFrame:
    """Sorted, with a row for each pair of ends and of `kinds`, which keeps its greatest numbers."""
    heads = edges["target"].to_numpy()
    keys = edges["source"].to_numpy(np.int64) * (heads.max(initial=0) + 1) + heads
    for name in kinds:
        codes, levels = pd.factorize(edges[name], sort=True, use_na_sentinel=False)
        keys = keys * len(levels) + codes
    order = np.argsort(keys)
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    merged = edges.iloc[order[starts]].reset_index(drop=True)
    for name in edges.filter(regex=f"^(weight$|{FEATURE})") if len(starts) < len(keys) else ():
        merged[name] = np.maximum.reduceat(edges[name].to_numpy()[order], starts)
    return merged


def place_seeds(values: Floats, places: Integers, genes: Any, negative: str) -> Floats:
    """Rows of values at their `places` among the genes, and NaN elsewhere.

    Where several rows name one gene, the value farthest from zero counts. Values below zero are
    an error (`refuse`), lose their sign (`absolute`), count as zero (`drop`) or stay (`keep`).
    """
    values, places = values[places >= 0], places[places >= 0]
    if negative == "refuse" and (values < 0).any():
        row, column = np.argwhere(values < 0)[0]
        raise InputError(
            f"The gene {genes[places[row]]!r} has the negative value {values[row, column]:g}, "
            "which would cancel its neighbours' heat. Set `negative` to absolute or drop."
        )
    values, placed = (
        NEGATIVE_RULES[negative](values),
        np.full((len(genes), values.shape[1]), np.nan),
    )
    placed[places] = values
    for gene in np.flatnonzero(np.bincount(places) > 1):
        high, low = (each.reduce(values[places == gene]) for each in (np.fmax, np.fmin))
        placed[gene] = np.where(-low > high, low, high)
    return placed


def overlap_sentence(what: str, overlap: Mapping[str, Any]) -> str:
    """`Interactome.overlap` in words. `what` names the data, such as "the layer mutations"."""
    remarks = {
        "by_synonym": "Labels matched through a synonym",
        "ambiguous": "Labels left out because they name several genes",
        "like_dates": "Labels that look like dates, as a spreadsheet makes of SEPT2 or MARCH1",
    }
    return " ".join(
        [
            f"{overlap['shared_nodes']:,} of the {overlap['layer_nodes']:,} genes of {what} are "
            f"among the {overlap['listed_nodes']:,} of the interactome.",
            *(f"{words}: {overlap[key]:,}." for key, words in remarks.items() if overlap[key]),
        ]
    )


def _as_text(labels: Iterable[Any]) -> pd.Index:
    return pd.Index(labels if isinstance(labels, pd.Index | pd.Series) else list(labels)).astype(
        "str"
    )
