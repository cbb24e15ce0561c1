"""How alike two patients are, by a rule that is fitted on the training patients.

Values are patients by variables, with NaN for a missing cell. No variable and no patient is
dropped for a gap. A pair that has too little in common gets NaN, never zero.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from scipy import sparse

from cohortgraph.arrays import Array, Floats
from cohortgraph.graph.diffusion.axes import leading_axes
from cohortgraph.limits import require_memory
from cohortgraph.networks.patients.affinity import (
    neighbour_radii,
    ratio,
    row_blocks,
    scaled_exponential,
)
from cohortgraph.networks.standardise import known_mean, mean_and_spread

FEWEST_FOR_CORRELATION = 3
MUTATED, UNKNOWN = 1, 2
FEWEST_FOR_SPARSE, SPARSE_SHARE = 300, 0.03  # variables, and marks, where a sparse product wins


class Similarity:
    """A new patient's row depends on the training patients, and on no other new patient."""

    def fit(self, values: Floats) -> Self:
        values = np.asarray(values, dtype=float)
        require_memory(
            8 * len(values) ** 2, f"A network of {len(values):,} patients", "Use fewer patients."
        )
        self._learn(values)
        self._training = self._prepared(values)
        return self

    def among(self) -> Floats:
        """Training patients by training patients, symmetric, each with itself too."""
        return self._compare(self._training)

    def to(self, values: Floats) -> Floats:
        """New patients by training patients."""
        return self._compare(self._prepared(np.asarray(values, dtype=float)))

    def distances_among(self) -> Floats:
        return np.maximum(1 - self.among(), 0)

    def distances_to(self, values: Floats) -> Floats:
        return np.maximum(1 - self.to(values), 0)

    def _learn(self, values: Floats) -> None:
        pass

    def _prepared(self, values: Floats) -> Floats:
        return values

    def _compare(self, rows: Floats) -> Floats:
        return rows @ self._training.T


@dataclass
class ScaledEuclidean(Similarity):
    """A normal density of the distance, as wide as both neighbourhoods (Wang et al. 2014).

    With gaps, the sum of squares runs over the variables that both patients have, and is scaled
    up to all variables.
    """

    neighbours: int = 20
    width: float = 0.5
    squared: bool = False  # whether the distance is the sum of squares itself
    standardise: bool = True
    weights: Floats | None = None  # of each variable's square
    _radii: Floats | None = field(default=None, init=False, repr=False)

    def among(self) -> Floats:
        distances = self.distances_among()
        self._radii = neighbour_radii(distances, self.neighbours, own=True)
        return scaled_exponential(distances, self._radii, self._radii, self.width)

    def to(self, values: Floats) -> Floats:
        if self._radii is None:
            self._radii = neighbour_radii(self.distances_among(), self.neighbours, own=True)
        distances = self.distances_to(values)
        radii = neighbour_radii(distances, self.neighbours, own=False)
        return scaled_exponential(distances, radii, self._radii, self.width)

    def distances_among(self) -> Floats:
        distances = self._compare(self._training)
        np.fill_diagonal(distances, 0 * distances.diagonal())
        return distances

    def distances_to(self, values: Floats) -> Floats:
        return super().to(values)

    def _learn(self, values: Floats) -> None:
        mean, spread = mean_and_spread(values)
        weights = np.ones(len(mean)) if self.weights is None else np.asarray(self.weights)
        self._used = np.flatnonzero(np.isfinite(spread) & (weights > 0))
        known = (~np.isnan(values)).sum(axis=0)[self._used]
        deviation = spread[self._used] * np.sqrt(known / (known - 1)) if self.standardise else 1
        self._weights, self._mean = weights[self._used], mean[self._used]
        self._scale = np.sqrt(self._weights) / deviation
        self._radii = None

    def _prepared(self, values: Floats) -> Floats:
        return (values[:, self._used] - self._mean) * self._scale

    def _compare(self, rows: Floats) -> Floats:
        if not self._used.size:
            return np.full((len(rows), len(self._training)), np.nan)
        has_gaps = np.isnan(rows).any() or np.isnan(self._training).any()
        squares = self._squares_with_gaps(rows) if has_gaps else self._squares(rows)
        np.maximum(squares, 0, out=squares)
        return squares if self.squared else np.sqrt(squares, out=squares)

    def _squares(self, rows: Floats) -> Floats:
        own, others = (np.einsum("ij,ij->i", each, each) for each in (rows, self._training))
        squares = rows @ self._training.T
        for block in row_blocks(squares):
            squares[block] = (own[block, None] + others) - 2 * squares[block]
        return squares

    def _squares_with_gaps(self, rows: Floats) -> Floats:
        others, has = np.nan_to_num(self._training), (~np.isnan(self._training)).astype(float)
        terms = np.hstack([has, others, others**2]).T
        squares = np.empty((len(rows), len(others)))
        for block in row_blocks(squares):
            own, known = np.nan_to_num(rows[block]), ~np.isnan(rows[block])
            shared = (known * (self._weights / self._weights.sum())) @ has.T
            squares[block] = ratio(np.hstack([own**2, -2 * own, known]) @ terms, shared)
        if rows is self._training:
            for row in range(len(rows)):
                squares[row, :row] = squares[:row, row]
        return squares


@dataclass
class Pearson(Similarity):
    """The correlation of two patients' profiles. A gap counts as the patient's own mean.

    >>> Pearson().fit([[1, 2, 3], [2, 4, 6], [3, 2, 1]]).among()[0].round(9).tolist()
    [1.0, 1.0, -1.0]
    """

    standardise: bool = False  # whether each variable is first scaled over the training patients

    def _learn(self, values: Floats) -> None:
        if self.standardise:
            self._mean, self._spread = mean_and_spread(values)

    def _prepared(self, values: Floats) -> Floats:
        values = (values - self._mean) / self._spread if self.standardise else values
        centred, gaps = values - known_mean(values.T)[:, None], np.isnan(values)
        centred[gaps] = 0
        centred[values.shape[1] - np.count_nonzero(gaps, axis=1) < FEWEST_FOR_CORRELATION] = 0
        return _unit_rows(centred)


@dataclass
class SvdCosine(Similarity):
    """The cosine between patients on the leading singular vectors (Li et al. 2015).

    Variables are standardised, and a gap counts as the training mean.
    """

    dimensions: int = 10

    def _learn(self, values: Floats) -> None:
        self._mean, self._spread = mean_and_spread(values)
        self._axes = leading_axes(self._standard(values), self.dimensions)[0]

    def _standard(self, values: Floats) -> Floats:
        return np.where(np.isnan(scores := (values - self._mean) / self._spread), 0, scores)

    def _prepared(self, values: Floats) -> Floats:
        return _unit_rows(self._standard(values) @ self._axes)


@dataclass
class Gower(Similarity):
    """The mean, over the variables that both have, of 1 - |difference| / training range.

    A `nominal` variable gives one if the codes are equal, else zero. No term is below zero.

    >>> Gower().fit([[10], [20], [50]]).to([[20], [200]]).tolist()
    [[0.75, 1.0, 0.25], [0.0, 0.0, 0.0]]
    """

    nominal: Array | None = None  # by variable

    def _learn(self, values: Floats) -> None:
        spans = np.fmax.reduce(values) - np.fmin.reduce(values)
        self._used = np.flatnonzero(spans > 0)
        self._low = np.fmin.reduce(values)[self._used]
        # Whole-number codes differ by at least one, which is all that a term can lose.
        self._span = np.where(False if self.nominal is None else self.nominal, 1, spans)[self._used]

    def _prepared(self, values: Floats) -> Floats:
        return (values[:, self._used] - self._low) / self._span

    def _compare(self, rows: Floats) -> Floats:
        from cohortgraph.networks.patients.kernels import mean_agreement

        result, columns = np.empty((len(rows), len(self._training))), self._training.T.copy()
        mean_agreement(np.ascontiguousarray(rows), columns, result, np.empty(len(self._training)))
        return result


@dataclass
class SharedMutations(Similarity):
    """Of the genes measured in both, where any value but zero is a mutation.

    `jaccard` is the share of the genes mutated in either that are mutated in both. `any` is one
    if each has some mutation, in whichever gene, as suits a pathway.

    >>> SharedMutations().fit([[1, 1, 0], [0, 1, 0], [0, 0, 0]]).among()[0].tolist()
    [1.0, 0.5, 0.0]
    """

    overlap: str = "jaccard"

    def _prepared(self, values: Floats) -> Array:
        return (values != 0).view(np.int8) + np.isnan(values).view(np.int8)

    def _compare(self, rows: Array) -> Floats:
        mutated, others = rows == MUTATED, self._training == MUTATED
        own, theirs = (np.bitwise_count(np.packbits(x, 1)).sum(1, float) for x in (mutated, others))
        both, overlap = _in_both(mutated, others), OVERLAPS[self.overlap]
        if max(rows.max(initial=0), self._training.max()) < UNKNOWN:
            for block in row_blocks(both):
                both[block] = overlap(both[block], own[block, None], theirs)
            return both
        gaps, their_gaps = rows == UNKNOWN, self._training == UNKNOWN
        unseen = gaps.sum(axis=1)[:, None] + their_gaps.sum(axis=1) - _in_both(gaps, their_gaps)
        own, theirs = own[:, None] - _in_both(mutated, their_gaps), theirs - _in_both(gaps, others)
        return np.where(unseen < rows.shape[1], overlap(both, own, theirs), np.nan)


def _in_both(marks: Array, others: Array) -> Floats:
    """For each pair of rows, how many columns both mark."""
    cells = [np.flatnonzero(each) for each in (marks, others)]
    if marks.shape[1] < FEWEST_FOR_SPARSE or min(map(len, cells)) > SPARSE_SHARE * marks.size:
        return (marks.astype(np.float32) @ others.T.astype(np.float32)).astype(float)
    one, other = (
        sparse.csr_array((np.ones(len(own)), np.divmod(own, each.shape[1])), each.shape)
        for own, each in zip(cells, (marks, others), strict=True)
    )
    return (one @ other.T).toarray()


OVERLAPS: dict[str, Callable[[Floats, Floats, Floats], Floats]] = {
    "jaccard": lambda both, own, theirs: both / np.maximum(own + theirs - both, 1),
    "any": lambda both, own, theirs: 1.0 * (own * theirs > 0),
}


@dataclass
class Given(Similarity):
    """Values that are similarities already: a column a patient, then a patient's own column.

    Distances are counted down from the highest similarity between two training patients.
    """

    def among(self) -> Floats:
        similarities = self._training.copy()
        np.fill_diagonal(similarities, self._highest)
        return similarities

    def distances_among(self) -> Floats:
        return self._highest - self.among()

    def distances_to(self, values: Floats) -> Floats:
        return np.maximum(self._highest - self.to(values), 0)

    def _learn(self, values: Floats) -> None:
        self._columns = values[:, -1].astype(int)
        self._highest = np.fmax.reduce(self._prepared(values), axis=None)

    def _prepared(self, values: Floats) -> Floats:
        return values[:, self._columns]

    def _compare(self, rows: Floats) -> Floats:
        return rows


def _unit_rows(rows: Floats) -> Floats:
    if not rows.shape[1]:
        return np.full((len(rows), 1), np.nan)
    return ratio(rows, np.sqrt(np.vecdot(rows, rows))[:, None])
