"""What the analysis needs of a way to find subtypes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Self

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats, Integers
from cohortgraph.data.individuals import Individuals
from cohortgraph.networks.patients.spectral import discretise, eigengaps, laplacian_spectrum

UNASSIGNED = -1


class Finder:
    """It never sees an outcome. What it needs for `nearness` goes into attributes that end in
    an underscore, which are saved; the rest goes into those that start with one."""

    def prepare(self, like: "Finder | None" = None) -> None:
        """Costly work that depends on no patient. Every job gets the finder with it done.

        A variant gets the analysis's own finder as `like`, whose work it may take over.
        """

    def fit(self, X: Individuals, generator: np.random.Generator | None = None) -> Self:
        """On everyone, or on a resample of the patients, which alone comes with a `generator`."""
        raise NotImplementedError

    def partition(self, count: int) -> Integers:
        """A label from 0 to `count - 1` for each fitted patient, or UNASSIGNED."""
        raise NotImplementedError

    def nearness(self, X: Individuals) -> Floats:
        """New by fitted patients. A row depends on that new patient alone, and its sum over a
        subtype is their vote for it."""
        raise NotImplementedError

    def doubts(self, X: Individuals) -> Iterable[tuple[str, str]]:
        """New patients whose subtype needs care, each with the reason."""
        return ()

    def similarity(self) -> Floats | None:
        """Between the fitted patients. Without one, the consensus of the resamples serves."""
        return None

    def criterion(self, counts: Sequence[int]) -> Floats | None:
        """Higher for a better number of subtypes. Without one, the consensus decides."""
        return None

    def separation(self, X: Individuals, labels: Integers) -> float:
        """A p-value for the labelled patients being one continuum, or NaN if it cannot tell."""
        return np.nan

    def unusable(self, X: Individuals) -> pd.Series:
        """By id, why someone who has the layers cannot be given a subtype."""
        return pd.Series(dtype="str")

    def rivals(self, X: Individuals) -> Mapping[str, "Finder"]:
        """Once fitted on X: simpler ways to group the same patients, by name."""
        return {}

    def profiles(self, X: Individuals) -> Mapping[str, pd.DataFrame]:
        """Tables of patients by features, in which markers are sought."""
        return {}

    def adjustments(self, X: Individuals) -> pd.DataFrame:
        """By id, numbers that the adjusted test takes beside the covariates."""
        return pd.DataFrame(index=X.table.index)

    def tables(self, X: Individuals, subtypes: pd.Series) -> Iterable[tuple[str, pd.DataFrame]]:
        """Further results, each with its name."""
        return ()

    def notes(self, X: Individuals) -> list[str]:
        """What the report should say about the data that it was fitted on."""
        return []


class Spectral(Finder):
    """Its `fit` gives a similarity matrix to `_cluster`."""

    def partition(self, count: int) -> Integers:
        return discretise(self._spectrum(count)[1][:, :count])

    def similarity(self) -> Floats:
        return self._similarity

    def criterion(self, counts: Sequence[int]) -> Floats:
        return eigengaps(self._spectrum(max(counts))[0], counts)

    def _cluster(self, similarity: Floats) -> None:
        self._similarity = similarity
        self._known: tuple[Floats, Floats] | None = None

    def _spectrum(self, count: int) -> tuple[Floats, Floats]:
        if self._known is None or len(self._known[0]) <= count:
            self._known = laplacian_spectrum(self._similarity, count + 1)
        return self._known
