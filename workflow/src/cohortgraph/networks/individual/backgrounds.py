"""A group's network, and what it becomes when one individual joins or leaves the group."""

from functools import cached_property
from typing import Any

import numba
import numpy as np

from cohortgraph.arrays import Floats, Integers
from cohortgraph.errors import InputError
from cohortgraph.networks.base import Estimator
from cohortgraph.networks.correlation import FromCorrelations
from cohortgraph.networks.individual.pairs import Pairs
from cohortgraph.networks.observations import single_sample_objection
from cohortgraph.networks.psychometric.items import ItemEstimator, as_object
from cohortgraph.networks.standardise import (
    filled,
    known_mean,
    mean_and_spread,
    mean_ranks,
    z_scores,
)

FEWEST_INDIVIDUALS = 4
LEAST_VARIANCE = 1e-9  # a variable that keeps a smaller share without someone counts as constant


class Background:
    """Every gap, in the group and in whoever is compared with it, gets a typical value."""

    def __init__(self, pairs: Pairs) -> None:
        self.pairs = pairs

    def learn(self, values: Floats) -> None:
        if len(values) < FEWEST_INDIVIDUALS:
            raise InputError(
                f"The group's network needs at least {FEWEST_INDIVIDUALS} individuals, but got "
                f"{len(values)}. Use a larger group."
            )
        self.size_, self.mean_ = len(values), self._typical(values)
        self.edges_ = self._learn(filled(values, self.mean_))
        if np.isnan(self.edges_).all():
            raise InputError("No edge joins two variables that vary in the group. Check the table.")

    def blend(
        self, person: Floats, member: bool, changed: float, whole: float, out: Floats | None = None
    ) -> Floats:
        """A weighted sum of the edges as `changed` by leaving or joining, and as a `whole`."""
        out = np.empty(len(self.edges_)) if out is None else out
        self._blend(filled(person, self.mean_), member, changed, whole, out)
        return out

    def _typical(self, values: Floats) -> Floats:
        return known_mean(values)

    def _learn(self, values: Floats) -> Floats:
        raise NotImplementedError

    def _blend(
        self, person: Floats, member: bool, changed: float, whole: float, out: Floats
    ) -> None:
        raise NotImplementedError


class PearsonBackground(Background):
    """One individual changes the centred cross-products by a matrix of rank one."""

    def _learn(self, values: Floats) -> Floats:
        self.norms_ = mean_and_spread(values)[1] * np.sqrt(len(values))
        return self.pairs.products((values - self.mean_) / self.norms_)

    def _blend(
        self, person: Floats, member: bool, changed: float, whole: float, out: Floats
    ) -> None:
        step = -self.size_ / (self.size_ - 1) if member else self.size_ / (self.size_ + 1)
        shift = (person - self.mean_) / self.norms_
        variance = 1 + step * shift**2
        scale = np.where(variance > LEAST_VARIANCE, variance, np.nan) ** -0.5
        ends = self.pairs.listed()
        _update(self.edges_, ends, scale, shift * scale, changed, changed * step, whole, out)


class RefittedBackground(Background):
    """Any estimator, run again for each individual."""

    holds_individuals = True

    def __init__(self, pairs: Pairs, estimator: Estimator) -> None:
        super().__init__(pairs)
        self.estimator = estimator

    def estimate(self, values: Floats) -> Floats:
        return self.pairs.take(np.asarray(self.estimator(values), dtype=float))

    def _learn(self, values: Floats) -> Floats:
        self.values_ = values
        return self.estimate(values)

    def _blend(
        self, person: Floats, member: bool, changed: float, whole: float, out: Floats
    ) -> None:
        if member:  # equal rows can stand in for each other
            same = ((self.values_ == person) | np.isnan(self.mean_)).all(axis=1)
            values = np.delete(self.values_, np.flatnonzero(same)[0], axis=0)
        else:
            values = np.vstack([self.values_, person])
        out[:] = changed * self.estimate(values) + whole * self.edges_


class SpearmanBackground(RefittedBackground):
    """Everyone's rank may change, but an edge still needs only its own two variables."""

    def estimate(self, values: Floats) -> Floats:
        ranks = z_scores(mean_ranks(values))
        return self.pairs.products(ranks) / len(values)


class ItemBackground(RefittedBackground):
    """The group chooses any penalty and edges. A gap in an ordinal item gets a real answer."""

    estimator: ItemEstimator

    def _typical(self, values: Floats) -> Floats:
        return self.estimator.typical(values)

    def _learn(self, values: Floats) -> Floats:
        vars(self).pop("held", None)
        return super()._learn(values)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "held"}

    @cached_property
    def held(self) -> Estimator:
        return self.estimator.held(self.values_)

    def estimate(self, values: Floats) -> Floats:
        return self.pairs.take(self.held(values))


def background_for(estimator: Estimator, pairs: Pairs) -> Background:
    if objection := single_sample_objection(estimator):
        raise InputError(objection)
    if plain_correlation(estimator) == "pearson":
        return PearsonBackground(pairs)
    if plain_correlation(estimator) == "spearman":
        return SpearmanBackground(pairs, estimator)
    if isinstance(method := as_object(estimator), ItemEstimator):
        return ItemBackground(pairs, method)
    return RefittedBackground(pairs, estimator)


def plain_correlation(estimator: Estimator) -> str | None:
    """The kind of correlation that an estimator gives as it is, if any."""
    if not isinstance(method := as_object(estimator), FromCorrelations):
        return None
    bare = FromCorrelations(correlation=method.correlation, missing=method.missing)
    return method.correlation if method == bare else None


@numba.njit(cache=True, fastmath={"contract"})
def _update(
    edges: Floats,
    ends: Integers | None,
    scale: Floats,
    shift: Floats,
    scaled: float,
    shifted: float,
    whole: float,
    out: Floats,
) -> None:
    """Each edge times (`scaled` s_i s_j + `whole`), plus `shifted` d_i d_j."""
    if ends is not None:
        for edge in range(len(edges)):
            i, j = ends[0, edge], ends[1, edge]
            factor = scaled * scale[i] * scale[j] + whole
            out[edge] = edges[edge] * factor + shifted * shift[i] * shift[j]
        return
    start = 0
    for i in range(len(scale)):
        # Slices that start at zero let the compiler use vector instructions.
        row, written, scales, shifts = edges[start:], out[start:], scale[i + 1 :], shift[i + 1 :]
        own_scale, own_shift = scaled * scale[i], shifted * shift[i]
        for j in range(len(scales)):
            written[j] = row[j] * (own_scale * scales[j] + whole) + own_shift * shifts[j]
        start += len(scales)
