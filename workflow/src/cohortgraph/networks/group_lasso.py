"""The graphical lasso with one set of edges for a whole group (Varoquaux et al. 2010).

It minimises the mean over individuals of tr(RK) - log det K, plus `penalty` times the sum over
i != j of s_ij, the root mean square of K_ij over the individuals. At the minimum each K also
solves a problem of its own, with the ridge penalty K_ij² penalty / (2 s_ij). So `s` is all that
has to be learnt: it gives a new individual a network, and a member their part of the joint fit.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cohortgraph.arrays import Array, Floats
from cohortgraph.data.individuals import Individuals
from cohortgraph.errors import InputError, about, require
from cohortgraph.networks.base import EstimatedAlone, Network, NetworkSource, for_each
from cohortgraph.networks.correlation import correlation_matrix, partial_from_precision
from cohortgraph.networks.observations import (
    TOO_FEW,
    labelled,
    of_usable,
    require_same_columns,
    usable_part,
    without_loops,
)

MOST_STEPS = 1000
TOLERANCE = 1e-5
RELAXATION = 1.7
ADAPTING_STEPS = 30
STEP_SHARE = 0.4


@dataclass
class GroupLassoNetwork(NetworkSource):
    layer: str
    penalty: float

    def learn(self, X: Individuals) -> None:
        correlations = list(for_each(X, self.layer, _correlations))
        with about(f"The group graphical lasso of the layer {self.layer!r}"):
            self.edge_sizes_ = edge_sizes(correlations, self.penalty)

    def networks(self, X: Individuals, trained: bool) -> Iterator[Network]:
        own = EstimatedAlone(
            self.layer, lambda values: _within(values, self.edge_sizes_, self.penalty)
        )
        return own.networks(X, trained)


def group_graphical_lasso(
    group: Sequence[Any], penalty: float = 0.1, *, new: Sequence[Any] | None = None
) -> list[Any]:
    """Partial correlations of each table of observations by variables in `group`.

    With `new`, of each of those instead, under the constraint that `group` alone decides.
    """
    scored = group if new is None else new
    require_same_columns(group, new)
    sizes = edge_sizes([np.asarray(labelled(_correlations)(each)) for each in group], penalty)
    return [_within(each, sizes, penalty) for each in scored]


def edge_sizes(correlations: Sequence[Floats], penalty: float) -> Floats:
    """`s` at the joint minimum, over those who have both nodes. Others have NaN correlations."""
    require(penalty > 0, "Give a `penalty` above 0.")
    samples = np.array(correlations)
    members = np.maximum(len(samples) - np.isnan(samples).sum(axis=0), 1)
    np.copyto(samples, np.eye(len(members)), where=np.isnan(samples))

    def sizes(matrices: Floats) -> Floats:
        return np.sqrt(np.einsum("kij,kij->ij", matrices, matrices) / members)

    def shrinkage(state: Floats, step: float) -> Floats:
        return 1 - penalty * step / np.maximum(sizes(state), penalty * step)

    found = sizes(_minimise(samples, shrinkage))
    np.fill_diagonal(found, 0)
    require(found.any(), "No edge is left for anyone. Lower `penalty`.")
    return found


def _correlations(observations: Floats) -> Floats:
    return of_usable(correlation_matrix, observations)


@labelled
def _within(observations: Floats, sizes: Floats, penalty: float) -> Floats:
    part, usable = usable_part(observations)
    sizes = sizes[np.ix_(usable, usable)]
    precision = _minimise(
        correlation_matrix(part)[None], lambda _, step: sizes / (sizes + penalty * step)
    )
    return without_loops(lambda: partial_from_precision(precision[0]), usable)


def _minimise(samples: Floats, shrinkage: Callable[[Floats, float], Array]) -> Floats:
    """Douglas-Rachford splitting. Either penalty's proximal step is one factor an edge."""
    step, state = 1.0, np.broadcast_to(np.eye(samples.shape[1]), samples.shape).copy()
    largest = np.inf
    for count in range(MOST_STEPS):
        factor = shrinkage(state, step)
        np.fill_diagonal(factor, 1)
        if largest < TOLERANCE * np.sqrt(step):
            return state * factor
        previous = step
        if count < ADAPTING_STEPS:  # the best step grows as the square of the precision
            step = STEP_SHARE * max(np.einsum("kii->ki", state).mean(), 1) ** 2
        largest = 0.0
        for own, sample in zip(state, samples, strict=True):
            sparse = own * factor
            pull = (own - sparse) * (step / previous)
            values, vectors = np.linalg.eigh(sparse - pull - step * sample)
            vectors *= np.sqrt((values + np.sqrt(values**2 + 4 * step)) / 2)
            difference = vectors @ vectors.T - sparse
            own[:] = sparse + pull + RELAXATION * difference
            largest = max(largest, np.abs(difference).max())
    raise InputError(f"It did not converge in {MOST_STEPS} steps. Raise `penalty`. {TOO_FEW}")
