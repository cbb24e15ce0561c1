"""Popularity, and the scorers that are linear in a patient's codes."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, eigsh

from cohortgraph.arrays import Floats
from cohortgraph.data.events.histories import Histories
from cohortgraph.data.events.ontology import ontology
from cohortgraph.models.links.lessons import (
    Pairs,
    Patients,
    Scorer,
    indicators,
    require_room,
    wanted,
)
from cohortgraph.networks.records.together import counts_together

Features = Callable[[Histories], sparse.csr_array]


def popularity(lesson: Patients) -> Scorer:
    """How often a code is a target, among the training patients for whom it could be one."""
    carriers, hits = lesson.past.sum(axis=0), lesson.targets.sum(axis=0)
    at_risk = carriers if lesson.repeats else len(lesson.history) - carriers
    # One more patient at the mean rate, so that a single lucky one does not lead the list.
    rates = (hits + hits.sum() / max(at_risk.sum(), 1)) / (at_risk + 1)
    return lambda patients: np.tile(rates, (len(patients), 1))


def summed(matrix: Floats, features: Features = indicators, start: Any = 0) -> Scorer:
    """`start`, plus the rows of `matrix` for a patient's features."""
    matrix = np.ascontiguousarray(matrix)
    return lambda patients: features(patients) @ matrix + start


class _Regression:
    """Of all codes at once, from sums over parts of the rows. One decomposition serves every
    penalty."""

    def __init__(self, features: Features, parts: Iterable[tuple[Histories, Any]]) -> None:
        sums: Any = [0] * 5
        for patients, y in parts:
            x = features(patients)
            require_room(x.shape[1])
            more = x.shape[0], x.sum(axis=0), y.sum(axis=0), x.T @ x, x.T @ y
            sums = [total + each for total, each in zip(sums, more, strict=True)]
        count, x, y, gram, cross = sums
        self.features, self.means, self.rates = features, x / count, y / count
        self.values, self.vectors = linalg.eigh(gram - np.outer(x, self.means), driver="evd")
        self.turned = self.vectors.T @ (cross - np.outer(x, self.rates))

    def scorer(self, penalty: float) -> Scorer:
        weights = (self.vectors / (self.values + penalty)) @ self.turned
        return summed(weights, self.features, self.rates - self.means @ weights)


def _on_indicators(lesson: Patients) -> _Regression:
    return _Regression(indicators, [(lesson.history, lesson.targets)])


def ridge(lesson: Patients, penalty: float) -> Scorer:
    """Least squares of each target on the codes of the history, with a free intercept."""
    return lesson.once(_on_indicators).scorer(penalty)


def _of_unit_length(spread: Any, patients: Histories) -> sparse.csr_array:
    rows = patients.matrix(counts=True).astype(float) @ spread
    lengths = np.sqrt((rows * rows).sum(axis=1))
    return sparse.csr_array(sparse.diags_array(1 / np.where(lengths > 0, lengths, 1)) @ rows)


def _steps(lesson: Patients, earlier: int) -> Iterator[tuple[Histories, Any]]:
    """The targets, and then each of the last visits of the history as the target of the rest."""
    patients = lesson.history
    yield patients, lesson.targets
    for _ in range(earlier):
        visits = np.diff(patients.visits().starts)
        if not (visits > 1).any():
            return
        patients = patients.take(visits > 1)
        last = patients.visit == visits[visits > 1][patients.patient] - 1
        following, patients = indicators(patients.only(last)), patients.only(~last)
        yield patients, wanted(indicators(patients), following, lesson.repeats)


def _on_trajectories(lesson: Patients, earlier: int, ancestors: float) -> _Regression:
    codes = lesson.history.codes
    lineage = ontology(codes.tolist()).lineage
    weights = np.where(np.arange(lineage.shape[1]) < len(codes), 1.0, ancestors)
    spread = sparse.csr_array(lineage * weights)[:, weights > 0]
    return _Regression(partial(_of_unit_length, spread), _steps(lesson, earlier))


def trajectory_ridge(
    lesson: Patients, penalty: float, earlier: int = 5, ancestors: float = 0.5
) -> Scorer:
    """Ridge that also learns from the `earlier` steps of each history, and shares what it learns
    along the ontology. A patient's counts of codes and of their groups have length one."""
    return lesson.once(_on_trajectories, earlier, ancestors).scorer(penalty)


def _on_vectors(lesson: Patients, embedder: Callable[[Histories], Floats]) -> _Regression:
    vectors = unit_rows(embedder(lesson.records))
    features = partial(_of_unit_length, sparse.csr_array(vectors))
    return _Regression(features, [(lesson.history, lesson.targets)])


def embedded(lesson: Patients, embedder: Callable[[Histories], Floats], penalty: float) -> Scorer:
    """Ridge on the direction of the sum of a patient's code vectors.

    The inner product of skip-gram vectors would ignore how common a code is.
    """
    return lesson.once(_on_vectors, embedder).scorer(penalty)


def unit_rows(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True).astype(float)
    return vectors / np.where(lengths > 0, lengths, 1)


def _leading(matrix: Any, factors: int) -> tuple[Floats, Floats]:
    """The highest eigenvalues and their vectors."""
    size = matrix.shape[0]
    if 4 * factors >= size:
        values, vectors = linalg.eigh(matrix @ np.eye(size))
        return values[-factors:], vectors[:, -factors:]
    return eigsh(matrix, factors, which="LA", v0=np.random.default_rng(0).random(size))


def _factorised(lesson: Patients, factors: int) -> tuple[Floats, Floats]:
    both = sparse.hstack([lesson.past, lesson.targets], format="csr")
    count, upper = both.shape[0], counts_together(both).tocsr()
    means = np.bincount(both.indices, minlength=both.shape[1]) / count
    moments = (upper + upper.T) / count + sparse.diags_array(means)

    def centred(vectors: Floats) -> Floats:
        return moments @ vectors - np.multiply.outer(means, means @ vectors)

    covariance = LinearOperator(moments.shape, centred, matmat=centred, dtype=float)
    values, vectors = _leading(covariance, factors)
    return means, vectors * np.sqrt(np.maximum(values, 0))


def factorisation(lesson: Patients, factors: int, noise: float) -> Scorer:
    """Histories and targets are factorised together, with one vector a patient for both.

    A new patient's vector is its posterior mean given the history, whose entries have this
    variance of `noise`.
    """
    means, loadings = lesson.once(_factorised, factors)
    (past, future), (usual, rates) = np.split(loadings, 2), np.split(means, 2)
    precision = past.T @ past + noise * np.eye(past.shape[1])
    weights = past @ linalg.solve(precision, future.T, assume_a="pos")
    return summed(weights, start=rates - usual @ weights)


def pair_popularity(lesson: Pairs) -> Floats:
    """The product of the degrees, each with one added so that a lone code ranks the others too."""
    degree = lesson.edges.sum(axis=0) + 1
    return np.outer(degree, degree)


def ties_broken(lesson: Pairs, scores: Floats) -> Floats:
    """By popularity, for a code with few neighbours scores zero with nearly all others."""
    common = pair_popularity(lesson)
    common *= 1e-10 / common.diagonal().max()
    common += scores.round(9)
    return common


def pair_ridge(lesson: Pairs, penalty: float) -> Floats:
    """Each code's edges regressed on those of all other codes, with a free intercept."""
    edges = lesson.edges.toarray()
    centred = edges - edges.mean(axis=0)
    inverse = linalg.inv(centred.T @ centred + penalty * np.eye(len(edges)), assume_a="pos")
    return edges - centred @ (inverse / inverse.diagonal())


def pair_factorisation(lesson: Pairs, factors: int) -> Floats:
    """The adjacency matrix, rebuilt from its leading eigenvectors."""
    if not lesson.edges.nnz:
        return lesson.edges.toarray()
    values, vectors = _leading(lesson.edges, factors)
    return ties_broken(lesson, (vectors * values) @ vectors.T)
