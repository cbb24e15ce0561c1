"""NBS2 (Zhang, Ma and Ideker 2018): learn arc weights under which diffusion separates classes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg, special

from cohortgraph.arrays import Floats, Integers
from cohortgraph.data.genes.interactome import Interactome
from cohortgraph.errors import InputError
from cohortgraph.graph.diffusion.transitions import reciprocal
from cohortgraph.models.design import Design, Learner
from cohortgraph.models.families import Family

MOST_GENES = 2000
ADAM_DECAYS = np.array([[0.9], [0.999]])


@dataclass(frozen=True)
class WalkProblem:
    """The loss of some feature weights. Every gene needs an arc out, such as its self-loop.

    The network changes at each step and is small, so its walk is solved densely.
    """

    sources: Integers
    targets: Integers
    features: Floats  # arcs by features
    seeds: Floats  # individuals by genes
    members: Floats  # individuals by classes: 1 for their own
    restart: float
    softness: float

    def chances(self, weights: Floats) -> tuple[Floats, Floats]:
        """Each arc's strength, and its share of its source's strengths."""
        strengths = special.expit(self.features @ weights)
        return strengths, strengths / np.bincount(self.sources, strengths)[self.sources]

    def walk(self, chances: Floats) -> Callable[..., Floats]:
        """Takes seeds to their profiles, a row each, or with `trans=1` goes against the arcs."""
        system = np.eye(self.seeds.shape[1]) / self.restart
        system[self.sources, self.targets] -= (1 / self.restart - 1) * chances
        factors = linalg.lu_factor(system.T, overwrite_a=True, check_finite=False)
        return lambda rows, trans=0: linalg.lu_solve(factors, rows.T, trans, check_finite=False).T

    def centroids(self, profiles: Floats) -> Floats:
        return (self.members * reciprocal(self.members.sum(axis=0))).T @ profiles

    def loss(self, weights: Floats) -> tuple[float, Floats]:
        """A soft count of those nearer to another centroid than to the rest of their class."""
        strengths, chances = self.chances(weights)
        walk = self.walk(chances)
        profiles = walk(self.seeds)
        centroids, sizes = self.centroids(profiles), self.members.sum(axis=0)
        closeness = 2 * profiles @ centroids.T - np.square(centroids).sum(axis=1)
        nearest = np.where((self.members == 0) & (sizes > 0), closeness, -np.inf).argmax(axis=1)
        rivals = np.eye(len(sizes))[nearest]
        without_self = self.members @ np.square(sizes / np.maximum(sizes - 1, 1))
        own, other = profiles - self.members @ centroids, profiles - centroids[nearest]
        margins = without_self * np.vecdot(own, own) - np.vecdot(other, other)
        errors = special.expit(margins / self.softness)

        slope = 2 * errors * (1 - errors) / self.softness
        own *= (slope * without_self)[:, None]
        other *= slope[:, None]
        by_centroid = (rivals.T @ other - self.members.T @ own) * reciprocal(sizes)[:, None]
        by_profile = own - other + self.members @ by_centroid
        # One diffusion against the arcs serves all the features.
        by_chance = (profiles.T @ walk(by_profile, trans=1))[self.sources, self.targets]
        by_chance -= np.bincount(self.sources, by_chance * chances)[self.sources]
        gradient = (by_chance * chances * (1 - strengths)) @ self.features
        return float(errors.sum()), gradient * (1 - self.restart) / self.restart

    def solve(self, penalty: float, rate: float, rounds: int) -> Floats:
        """Adam's descent from zero, with a lasso penalty on all weights but the last."""
        weights, moments = np.zeros(self.features.shape[1]), np.zeros((2, self.features.shape[1]))
        penalties, before = np.r_[np.full(len(weights) - 1, penalty), 0], np.inf
        for step in range(1, rounds + 1):
            loss, gradient = self.loss(weights)
            loss += penalties @ np.abs(weights)
            if abs(loss - before) <= 1e-5 * loss:
                break
            before, gradient = loss, gradient + penalties * np.sign(weights)
            moments += (1 - ADAM_DECAYS) * ([gradient, gradient**2] - moments)
            mean, square = moments / (1 - ADAM_DECAYS**step)
            weights = weights - rate * mean / (np.sqrt(square) + 1e-8)
        return weights


def arc_features(network: Interactome, frequency: Floats, recurrent: int) -> pd.DataFrame:
    """By source and target: the network's own features, and those from the genes' frequencies."""
    arcs, count = network.arc_features(), len(network.genes)
    ends = {end: arcs.index.get_level_values(end).to_numpy() for end in ("source", "target")}
    commonest = np.argsort(-frequency, kind="stable")[:recurrent]
    more = {}
    for end, genes in ends.items() if recurrent else ():
        more[f"frequency of the {end}"] = frequency[genes] / frequency.max()
        more |= {f"{network.genes[gene]} is the {end}": genes == gene for gene in commonest}
    loops = pd.MultiIndex.from_arrays([np.arange(count)] * 2, names=list(ends))
    parts = [arcs.assign(**more).astype(float), pd.DataFrame({"(self-loop)": 1.0}, loops)]
    return pd.concat(parts).fillna(0).assign(**{"(intercept)": 1.0})


class SupervisedWalk(Learner):
    """Scores each class by the nearness of its centroid. The design has a column a gene."""

    needs_calibration = True

    def __init__(
        self,
        read: Callable[[], Interactome],
        candidates: list[dict[str, float]],  # each has a restart, a penalty and a softness
        recurrent: int,
        rate: float,
        rounds: int,
    ) -> None:
        self.read, self.candidates, self.recurrent = read, candidates, recurrent
        self.rate, self.rounds = rate, rounds

    def candidate_count(self) -> int:
        return len(self.candidates)

    def fit(self, design: Design, outcome: Family, candidate: int) -> None:
        network, chosen = self.read(), self.candidates[candidate]
        if len(network.genes) > MOST_GENES:
            raise InputError(
                f"NBS2 diffuses anew at each step of its descent, and takes up to {MOST_GENES:,} "
                f"genes; the interactome has {len(network.genes):,}. Cut it down with `genes`."
            )
        features = arc_features(network, (design.values != 0).mean(axis=0), self.recurrent)
        sources, targets = np.array(features.index.tolist()).T
        members = np.eye(max(outcome.width, 2))[outcome.strata(outcome.y)]
        problem = WalkProblem(
            sources,
            targets,
            np.ascontiguousarray(features),
            design.values,
            members,
            chosen["restart"],
            chosen["softness"],
        )
        weights = problem.solve(chosen["penalty"], self.rate, self.rounds)
        chances = problem.chances(weights)[1]
        walk = problem.walk(chances)
        centroids = problem.centroids(walk(design.values))
        # The squared distances to the centroids differ by terms that are linear in the seeds.
        linear = np.vstack([-np.square(centroids).sum(axis=1), 2 * walk(centroids, trans=1).T])
        self.linear_ = np.diff(linear) if outcome.width == 1 else linear - linear.mean(1)[:, None]
        self.chosen_ = chosen
        ends = {"node": network.genes[sources], "other": network.genes[targets]}
        self._tables = {
            "arc_features": pd.DataFrame({"feature": features.columns, "weight": weights}),
            "arcs": pd.DataFrame({**ends, "chance": chances}),
        }

    def predict(self, design: Design) -> Floats:
        return np.asarray(self.linear_[0] + design.values @ self.linear_[1:])

    def choices(self) -> list[dict[str, Any]]:
        return [
            {"setting": name, "value": value}
            for name, value in self.chosen_.items()
            if any(other[name] != value for other in self.candidates)
        ]

    def tables(self) -> dict[str, pd.DataFrame]:
        return self._tables
