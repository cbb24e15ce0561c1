"""Scorers that read a graph of codes."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from cohortgraph.arrays import Floats
from cohortgraph.data.events.histories import Histories
from cohortgraph.models.links.lessons import Pairs, Patients, Scorer, indicators
from cohortgraph.models.links.linear import pair_popularity, summed, ties_broken, unit_rows
from cohortgraph.models.links.topology import LINK_SCORES
from cohortgraph.networks.records.graphs import GraphBuilder, RecordGraph, joined, progression


def _progression(lesson: Patients, within: float | None) -> Floats:
    if lesson.repeats:
        return np.diag((lesson.records.matrix(counts=True) > 1).sum(axis=0))
    return progression(lesson.records, "count", within=within, onset=True).adjacency.toarray()


def directed(lesson: Patients, shrinkage: float = 0, within: float | None = None) -> Scorer:
    """The sum, over a patient's codes i, of the share of i's patients who have j later.

    Each code gets `shrinkage` more patients who go on as the average one does. A repeat is
    scored by the code's own loop, at any gap.
    """
    counts, carriers = lesson.once(_progression, within), lesson.ever.sum(axis=0)
    usual = counts.sum(axis=0) / carriers.sum()
    return summed((counts + shrinkage * usual) / np.maximum(carriers + shrinkage, 1)[:, None])


def _edges(lesson: Patients, graph: GraphBuilder) -> Any:
    return (graph(lesson.records).adjacency != 0).astype(float)


def topological(lesson: Patients, score: str, graph: GraphBuilder) -> Scorer:
    """The sum of a code's scores with each of the patient's other codes."""
    matrix = LINK_SCORES[score](lesson.once(_edges, graph))
    np.fill_diagonal(matrix, 0)
    return summed(matrix)


def pair_topological(lesson: Pairs, score: str) -> Floats:
    return ties_broken(lesson, LINK_SCORES[score](lesson.edges))


def _cosines(vectors: Floats) -> Floats:
    vectors = unit_rows(vectors)
    return vectors @ vectors.T


def _walked_cosines(
    lesson: Pairs, embedder: Callable[[RecordGraph], Floats], given: Sequence[GraphBuilder | None]
) -> Floats:
    nobody = Histories.of_nobody(lesson.graph.nodes)
    graph = joined([build(nobody) if build else lesson.graph for build in given])
    return _cosines(embedder(graph.without(lesson.hidden)))


def pair_embedded(
    lesson: Pairs,
    embedder: Callable[[RecordGraph], Floats],
    graphs: Sequence[GraphBuilder | None],
    similarity: float,
) -> Floats:
    """The logarithm of popularity, plus `similarity` times the cosine of the codes' vectors.

    Of the `graphs` that are walked, None stands for the lesson's own. The others see no patient.
    """
    cosines = lesson.once(_walked_cosines, embedder, tuple(graphs))
    return np.log(pair_popularity(lesson)) + similarity * cosines


def encoded(lesson: Patients, encoder: Callable[[int], Any]) -> Scorer:
    fitted = encoder(lesson.seed).fit(lesson.past, indicators(lesson.later), lesson.repeats)
    return lambda patients: fitted.scores(indicators(patients))


def _encoded_cosines(lesson: Pairs, encoder: Callable[[int], Any]) -> Floats:
    return _cosines(encoder(lesson.seed).code_vectors(lesson.edges))


def pair_encoded(lesson: Pairs, encoder: Callable[[int], Any], similarity: float) -> Floats:
    """As `pair_embedded`. The encoder's own scores trust the absent edges that it has learnt."""
    return np.log(pair_popularity(lesson)) + similarity * lesson.once(_encoded_cosines, encoder)
