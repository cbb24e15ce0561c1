"""What each column of a feature set stands for."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cohortgraph.graph.edges import edge_places
from cohortgraph.limits import require_memory

DIRECTED = "directed_"  # starts the metric of an edge that leads from `node` to `other`
LABEL_BYTES = 80  # for one edge, while its labels are built
LABEL_TYPES = {"metric": "str", "node": "str", "other": "str", "threshold": "float64"}


def feature_labels(**known: object) -> pd.DataFrame:
    """A row a feature: its metric, its node or the two ends of its edge, and its threshold."""
    return pd.DataFrame(known).reindex(columns=list(LABEL_TYPES)).astype(LABEL_TYPES)


def edge_metric(metric: str, directed: bool) -> str:
    return f"{DIRECTED}{metric}" if directed else metric


def edge_labels(
    nodes: Sequence[str], metric: str, directed: bool = False, self_loops: bool = False
) -> pd.DataFrame:
    """Row by row. A directed edge leads from `node` to `other`."""
    require_memory(
        LABEL_BYTES * len(nodes) ** 2 / (2 - directed),
        f"Listing the edges between {len(nodes):,} nodes",
        "Choose fewer variables with the layer's `columns`, or limit the edges to an interactome.",
    )
    rows, columns = np.nonzero(edge_places(len(nodes), directed, self_loops))
    names = np.array(nodes, dtype=object)
    return feature_labels(
        metric=edge_metric(metric, directed), node=names[rows], other=names[columns]
    )


def network_title(network: str, part: str) -> str:
    return network if part == network else f"{part} ({network})"
