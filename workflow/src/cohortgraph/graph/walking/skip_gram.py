"""Vectors of nodes from walks, by gensim's skip-gram with negative sampling."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cohortgraph.arrays import Array, Floats

WALKS_AT_ONCE = 1000


@dataclass
class _Sentences:
    walks: Array

    def __iter__(self) -> Iterator[list[int]]:
        for first in range(0, len(self.walks), WALKS_AT_ONCE):
            some = self.walks[first : first + WALKS_AT_ONCE]
            nodes, ends = some[some >= 0].tolist(), (some >= 0).sum(axis=1).cumsum().tolist()
            yield from (nodes[start:end] for start, end in pairwise([0, *ends]))


def skip_gram(
    walks: Array, nodes: int, dimensions: int, window: int, epochs: int, seed: int
) -> Floats:
    """Nodes by dimensions, centred. -1 in a walk is skipped; a node that meets no other is zero.

    It uses one thread, since gensim's results depend on the timing of several.
    """
    from gensim.models import Word2Vec

    walks = walks[(walks >= 0).sum(axis=1) > 1]
    walks = walks[np.random.default_rng(seed).permutation(len(walks))]
    visits = np.bincount(walks[walks >= 0], minlength=nodes)
    seen, vectors = np.flatnonzero(visits), np.zeros((nodes, dimensions), np.float32)
    if len(seen):
        model = Word2Vec(
            vector_size=dimensions, window=window, min_count=1, sg=1, workers=1, seed=seed
        )
        model.build_vocab_from_freq(dict(zip(seen.tolist(), visits[seen].tolist(), strict=True)))
        model.train(_Sentences(walks), total_examples=len(walks), epochs=epochs)
        vectors[model.wv.index_to_key] = model.wv.vectors - model.wv.vectors.mean(axis=0)
    return vectors
