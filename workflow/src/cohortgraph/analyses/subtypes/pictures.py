"""The similarity of patients, cut down to what a picture can show."""

import numpy as np
import pandas as pd
from scipy import sparse

from cohortgraph.arrays import Floats, Integers
from cohortgraph.networks.patients.affinity import row_blocks

EDGES_EACH = 10
MOST_LAID_OUT = 499  # from 500 on, networkx changes to a slower method
MOST_CELLS = 200


def strongest_edges(similarity: Floats, most: int = EDGES_EACH) -> sparse.coo_array:
    """Each patient's strongest edges to others, each pair once."""
    size, chosen = len(similarity), []
    for some in row_blocks(similarity):
        block = similarity[some].copy()
        np.fill_diagonal(block[:, some], 0)
        chosen.append(np.argsort(-block, axis=1, kind="stable")[:, :most])
    ends = np.broadcast_arrays(np.arange(size)[:, None], np.vstack(chosen))
    rows, columns = np.unique(np.sort(np.reshape(ends, (2, -1)), axis=0), axis=1)
    kept = (similarity[rows, columns] > 0) & (rows != columns)
    rows, columns = rows[kept], columns[kept]
    return sparse.coo_array((similarity[rows, columns], (rows, columns)), (size, size))


def layout(similarity: Floats) -> Floats:
    """By springs along the strongest edges, blind to the subtypes.

    In a large cohort only some patients are laid out, and the others go among their neighbours.
    """
    import networkx as nx

    some = np.unique(np.linspace(0, len(similarity) - 1, MOST_LAID_OUT).round().astype(int))
    graph = nx.from_scipy_sparse_array(strongest_edges(similarity[np.ix_(some, some)]))
    anchors = np.array(list(nx.spring_layout(graph, weight=None, iterations=80, seed=1).values()))
    nearest = np.argsort(-similarity[:, some], axis=1, kind="stable")[:, :3]
    places = anchors[nearest].mean(axis=1)
    places[some] = anchors
    return places


def heat_map(similarity: Floats, order: Integers) -> pd.DataFrame:
    """The mean similarity between runs of patients in some order. Nobody counts with themself."""
    size = len(order)
    cells = np.arange(size) * min(size, MOST_CELLS) // size
    runs = sparse.csr_array((np.ones(size), (cells, order)))
    sums = runs @ (runs @ similarity).T - np.diag(runs @ similarity.diagonal())
    counts = np.bincount(cells)
    pairs = np.outer(counts, counts) - np.diag(counts)
    return pd.DataFrame(sums / np.where(pairs > 0, pairs, np.nan)).add_prefix("run_")
