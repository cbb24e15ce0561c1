"""What the finders share that diffuse each patient's altered genes."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import cdist

from cohortgraph.analyses.subtypes.finder import Finder
from cohortgraph.analyses.subtypes.genes.subnetworks import burden_tables, subnetwork_tables
from cohortgraph.arrays import Floats, Integers
from cohortgraph.data.batches import require_same_nodes
from cohortgraph.data.genes.kept import KeptNetwork
from cohortgraph.data.individuals import Individuals
from cohortgraph.networks.standardise import mean_and_spread

COMPONENTS = 10
VOTERS = 5
NORMAL_MAD = 1.4826


class Mutated:
    """Takes a layer's values as the seeds."""

    word = "mutated"

    def fit(self, X: Individuals, layer: str) -> None:
        pass

    def __call__(self, X: Individuals, layer: str) -> Floats:
        return np.nan_to_num(X.layers[layer].matrix(X.ids), copy=False)


@dataclass
class Outlying(Mutated):
    """Marks the genes whose z-score, among the fitted patients, passes a cutoff.

    It is taken from medians: by the mean and its deviation, no large subtype could stand out.
    """

    cutoff: float
    direction: str

    word = "marked"

    def fit(self, X: Individuals, layer: str) -> None:
        self.variables_ = X.variables(layer)
        values = table_of(X, layer)
        self.centre_ = values.median().to_numpy()
        spread = NORMAL_MAD * (values - self.centre_).abs().median()
        self.spread_ = spread.where(spread > 0, mean_and_spread(values.to_numpy())[1]).to_numpy()

    def __call__(self, X: Individuals, layer: str) -> Floats:
        require_same_nodes(X.variables(layer), f"the layer {layer!r}", self.variables_, "the model")
        z = (X.layers[layer].matrix(X.ids) - self.centre_) / self.spread_
        return 1.0 * ({"up": z, "down": -z, "both": np.abs(z)}[self.direction] > self.cutoff)


class Neighbourhood:
    """Finds a new patient's nearest fitted ones along the leading principal components.

    Further components follow single shared genes, which say little about a subtype.
    """

    holds_individuals = True

    def fit(self, profiles: Floats) -> None:
        from sklearn.utils.extmath import randomized_svd

        self.centre_ = profiles.mean(axis=0)
        self.axes_ = randomized_svd(profiles - self.centre_, COMPONENTS, n_iter=3, random_state=0)[
            2
        ]
        self.scores_ = (profiles - self.centre_) @ self.axes_.T

    def nearness(self, profiles: Floats) -> Floats:
        distances = cdist((profiles - self.centre_) @ self.axes_.T, self.scores_)
        reach = np.sort(distances, axis=1)[:, :VOTERS][:, -1:]
        return 1.0 * (distances <= reach * (1 + 1e-9))


@dataclass(kw_only=True)
class OnNetwork(Finder):
    """With no `diffusion`, the seeds stay where they are."""

    layer: str
    network: KeptNetwork
    diffusion: Callable[[Any], Callable[[Floats], Floats]] | None
    fewest: int  # altered genes that a patient needs, in the network or not
    subnetwork_size: int
    calls: Mutated = field(default_factory=Mutated)

    def __post_init__(self) -> None:
        self.neighbourhood = Neighbourhood()

    def prepare(self, like: Finder | None = None) -> None:
        self.network.keep()

    def unusable(self, X: Individuals) -> pd.Series:
        self.calls.fit(X, self.layer)
        return self._reasons(X, self._seeds(X))

    def nearness(self, X: Individuals) -> Floats:
        seeds = self._seeds(X)
        nearness = self.neighbourhood.nearness(self._profiles(X, self._spread(seeds)))
        return nearness * ~X.table.index.isin(self._reasons(X, seeds).index)[:, None]

    def rivals(self, X: Individuals) -> Mapping[str, Finder]:
        return {f"the number of {self.calls.word} genes alone": ByCount(self._counts(X))}

    def profiles(self, X: Individuals) -> Mapping[str, pd.DataFrame]:
        heat = pd.DataFrame(self._spread(self._seeds(X)), X.ids, self.network.interactome.genes)
        return {f"{self.layer}, diffused": heat, self.layer: table_of(X, self.layer)}

    def adjustments(self, X: Individuals) -> pd.DataFrame:
        return np.log1p(self._counts(X).to_frame(f"log count of {self.calls.word} genes"))

    def tables(self, X: Individuals, subtypes: pd.Series) -> Iterator[tuple[str, pd.DataFrame]]:
        yield from burden_tables(self._counts(X), subtypes, self.calls.word)
        seeds, network = self._seeds(X), self.network.interactome
        profiles = self._spread(seeds / seeds.sum(axis=0))
        yield from subnetwork_tables(network, seeds.T, profiles, subtypes, self.subnetwork_size)

    def _profiles(self, X: Individuals, heat: Floats) -> Floats:
        """Patients by what is clustered."""
        raise NotImplementedError

    def _counts(self, X: Individuals) -> pd.Series:
        return pd.Series(np.count_nonzero(self.calls(X, self.layer), axis=1), X.table.index)

    def _seeds(self, X: Individuals) -> Floats:
        """Genes by patients."""
        return np.nan_to_num(
            self.network.placed(X, self.layer, self.calls(X, self.layer)), copy=False
        )

    def _spread(self, seeds: Floats) -> Floats:
        """Patients by genes."""
        adjacency = self.network.interactome.adjacency
        return np.ascontiguousarray(
            (self.diffusion(adjacency)(seeds) if self.diffusion else seeds).T
        )

    def _reasons(self, X: Individuals, seeds: Floats) -> pd.Series:
        reasons = pd.Series(index=X.table.index, dtype="str")
        reasons[~seeds.any(axis=0)] = f"no {self.calls.word} gene in the interactome"
        if self.fewest > 1:
            reasons[self._counts(X) < self.fewest] = (
                f"fewer than {self.fewest} {self.calls.word} genes"
            )
        return reasons.dropna()


def table_of(X: Individuals, layer: str) -> pd.DataFrame:
    return pd.DataFrame(X.layers[layer].matrix(X.ids), X.ids, X.variables(layer))


@dataclass
class ByCount(Finder):
    """Groups by nothing but the logarithm of a count, with Ward's method."""

    counts: pd.Series

    def fit(self, X: Individuals, generator: np.random.Generator | None = None) -> Self:
        self._tree = ward(np.log1p(self.counts[X.ids].to_numpy(float))[:, None])
        return self

    def partition(self, count: int) -> Integers:
        return np.asarray(fcluster(self._tree, count, "maxclust") - 1)
