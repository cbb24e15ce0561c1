"""Vectors of codes, from random walks on a graph of health records."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cohortgraph.arrays import Floats
from cohortgraph.data.events.histories import Histories
from cohortgraph.graph.walking.skip_gram import skip_gram
from cohortgraph.graph.walking.walks import random_walks
from cohortgraph.networks.records.graphs import CODE, PATIENT, GraphBuilder, RecordGraph


@dataclass
class CodeEmbedder:
    """DeepWalk; node2vec if `p` or `q` is not 1; metapath2vec with a `metapath`.

    Walks start at codes. They pass through patients, who are then left out of them: a new patient
    could have no vector, and without them the work does not grow with the cohort.
    """

    graph: GraphBuilder
    dimensions: int
    walks: int
    length: int
    window: int
    epochs: int
    p: float
    q: float
    metapath: Sequence[str]
    seed: int

    def __call__(self, histories: Histories) -> Floats:
        """Codes by dimensions, centred; zero for a code that no walk links to another node."""
        return self.of_graph(self.graph(histories))

    def of_graph(self, graph: RecordGraph) -> Floats:
        codes = np.flatnonzero(graph.kinds == CODE)
        how = self.walks, self.length, self.p, self.q, self.seed
        walks = random_walks(
            graph.adjacency, *how, starts=codes, kinds=graph.kinds, metapath=self.metapath
        )
        kept = graph.kinds != PATIENT
        renumbered = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1).astype(np.int32)
        sizes = int(kept.sum()), self.dimensions, self.window, self.epochs
        return skip_gram(renumbered[walks], *sizes, self.seed)[: len(codes)]
