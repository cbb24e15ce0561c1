"""What all features of health records share: a vocabulary that is learnt in training."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from cohortgraph.arrays import Floats
from cohortgraph.data.events.histories import Histories
from cohortgraph.data.individuals import Individuals
from cohortgraph.errors import InputError
from cohortgraph.features.held import dense
from cohortgraph.features.sources import FeatureSource


@dataclass
class HistorySource(FeatureSource):
    """A subclass writes `labels` and `matrix`."""

    layer: str
    min_patients: int

    has_own_nodes: ClassVar[bool] = True

    def learn(self, X: Individuals) -> None:
        self.codes_ = X.histories(self.layer).vocabulary(self.min_patients)
        if not self.codes_:
            raise InputError(
                f"No code of the layer {self.layer!r} occurs in {self.min_patients} of the "
                f"{len(X)} training patients. Lower `min_patients`, widen the layer's "
                "`look_back`, or merge codes with its `roll_up`."
            )

    def histories(self, X: Individuals) -> Histories:
        return X.histories(self.layer).with_codes(self.codes_)

    def matrix(self, X: Individuals, trained: bool = False) -> Floats:
        raise NotImplementedError

    def rows(self, X: Individuals, trained: bool = False) -> Iterator[Floats]:
        return iter(dense(self.matrix(X, trained)))

    def warnings(self, X: Individuals) -> Iterator[tuple[str, str]]:
        histories = X.histories(self.layer)
        unknown, had = histories.unknown(self.codes_), histories.unknown([])
        for person, new, all_ in zip(X.ids, unknown, had, strict=True):
            if new:
                share = f"{new} of the {all_} codes in the layer {self.layer}"
                yield person, f"{share} did not count, being new or rare in training."
