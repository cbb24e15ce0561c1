"""The result tables of a ranking analysis."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from cohortgraph.analyses.ranking import evaluation
from cohortgraph.analyses.ranking.inputs import Module, Ranked, edges_among
from cohortgraph.arrays import Array
from cohortgraph.data.genes.interactome import Interactome
from cohortgraph.validation.intervals import Estimate

FREQUENCY, DEGREE = "baseline_frequency", "baseline_degree"
TOP_SHOWN = 50  # genes in the subnetwork of a method that finds no modules
Tables = Iterator[tuple[str, pd.DataFrame]]


class Subnetworks(NamedTuple):
    """By `module`. Number 0, the top genes, has no row among `modules`."""

    modules: pd.DataFrame
    members: pd.DataFrame
    edges: pd.DataFrame


@dataclass(frozen=True)
class Standard:
    """What the rankings are held against."""

    interactome: Interactome
    known: Array
    frequency: Array | None = None
    top: int = 100
    bin_size: int = 20
    seed: int = 1

    def genes(self, ranked: Ranked) -> pd.DataFrame:
        """By gene, in the network's order."""
        columns = {
            "rank": evaluation.places(ranked.score, "min").astype(int),
            "score": ranked.score,
            "z": ranked.z,
            "p_value": ranked.p_value,
            "fdr": ranked.fdr,
            "degree": (ranked.network or self.interactome).degree,
            "frequency": self.frequency,
            "known": self.known if self.known.any() else None,
        }
        given = {name: values for name, values in columns.items() if values is not None}
        return pd.DataFrame(given, self.interactome.genes.rename("gene"))

    def subnetworks(self, ranked: Ranked) -> Subnetworks:
        network, genes = ranked.network or self.interactome, self.genes(ranked)
        scored = genes["score"] > genes["score"].min()
        top = np.flatnonzero(scored & (genes["rank"].rank(method="first") <= TOP_SHOWN))
        every = [Module(top, edges_among(network, top)), *ranked.modules]
        members = genes.iloc[np.concatenate([each.members for each in every])].reset_index()
        members["role"] = [
            role for each in every for role in np.broadcast_to(each.roles, len(each.members))
        ]
        members["module"] = np.repeat(range(len(every)), [len(each.members) for each in every])
        edges = pd.concat([each.edges for each in every], ignore_index=True)
        edges = edges.assign(**{end: network.genes[edges[end]] for end in ("source", "target")})
        edges["module"] = np.repeat(range(len(every)), [len(each.edges) for each in every])
        modules = [
            {"module": number, "size": len(each.members), "edges": len(each.edges)}
            | ({"known_genes": self.known[each.members].sum()} if "known" in genes else {})
            | {"adjusted_p_value": each.p_value, **each.facts}
            for number, each in enumerate(ranked.modules, 1)
        ]
        return Subnetworks(pd.DataFrame(modules), members, edges)

    def tables(self, name: str, ranked: Ranked) -> Tables:
        genes = self.genes(ranked)
        yield "ranking", genes.sort_values("rank", kind="stable").reset_index()
        if ranked.details:
            yield f"{name}.genes", pd.DataFrame(ranked.details, genes.index).reset_index()
        if ranked.network:
            yield "inferred_edges", ranked.network.labelled_edges()[["source", "target", "weight"]]

    def summary(self, scores: Array, degree: Array) -> dict[str, float]:
        hits = float(evaluation.share_in_top(scores, self.top) @ self.known)
        correlation = {"degree_correlation": evaluation.correlation(scores, degree)}
        return correlation | ({"known_in_top": hits} if self.known.any() else {})

    def judged(self, methods: Mapping[str, Ranked]) -> Tables:
        """Every method, its z-scores and the baselines, against degree and the known genes."""
        everywhere = self.interactome.degree
        lists: dict[str, tuple[Array, Array]] = {}
        rivals: dict[str, dict[str, str]] = {}
        for name, ranked in methods.items():
            degree = (ranked.network or self.interactome).degree
            lists[name] = ranked.score, degree
            if not np.isnan(ranked.z).all():
                lists[f"{name} (z)"] = ranked.z, degree
            rivals[name] = {} if self.frequency is None else {FREQUENCY: FREQUENCY}
            rivals[name][DEGREE] = f"{name} (degree)" if ranked.network else DEGREE
            if ranked.network:
                lists[rivals[name][DEGREE]] = degree, degree
        if self.frequency is not None:
            lists[FREQUENCY] = self.frequency, everywhere
        if everywhere.any():
            lists[DEGREE] = everywhere, everywhere
        rows = [{"method": name, **self.summary(*each)} for name, each in lists.items()]
        yield "summary", pd.DataFrame(rows)
        if not self.known.any():
            return

        @cache
        def estimates(name: str) -> dict[str, Estimate]:
            return evaluation.estimates(*lists[name], self.known, self.bin_size, self.seed)

        depths = np.unique(np.geomspace(1, len(self.known), 40).round().astype(int))
        for name, (scores, _) in lists.items():
            rows = [{"measure": key, **each.interval()} for key, each in estimates(name).items()]
            yield "performance", pd.DataFrame([{"method": name} | row for row in rows])
            found = evaluation.share_in_top(scores, depths[:, None]) @ self.known
            yield "recovery", pd.DataFrame({"method": name, "top": depths, "known_genes": found})
        for name, theirs in rivals.items():
            against = {baseline: estimates(each) for baseline, each in theirs.items()}
            rows = list(evaluation.comparisons(estimates(name), against, len(methods)))
            yield "comparisons", pd.DataFrame([{"method": name} | row for row in rows])
