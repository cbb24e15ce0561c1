"""Cohorts that need no file: simulated ones, and one that comes with a library."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from cohortgraph.data.files import Holding, Inventory
from cohortgraph.study.base import Settings
from cohortgraph.study.cohorts.series_rules import SimulatedLayer
from cohortgraph.study.cohorts.table_layer import Gse7390Layer
from cohortgraph.study.events.simulated import RecordTruth, SimulatedEvents
from cohortgraph.study.genes.simulated import TumourLayer, TumourTruth
from cohortgraph.study.structure.simulated import AnswerLayer, AnswerTruth
from cohortgraph.study.subtypes.simulated import OMICS, OmicsLayer, OmicsTruth

if TYPE_CHECKING:
    from cohortgraph.data.roster import Roster


class SimulatedTruth(Settings):
    """A hidden trait sets the strength of four modules of nodes and, with age, the outcomes.

    The layer is `signal`. The columns are `age`, `sex`, `site`, `severity`, `diagnosis` (`case`
    above the mean severity, else `control`), `stage` (its thirds), `years` to a `relapse`,
    `unrelated` (pure noise) and the `trait` itself.
    """

    individuals: int = Field(200, ge=1, le=99_999, description="How many.")
    nodes: int = Field(40, ge=8, description="Nodes in each network.")
    time_points: int = Field(150, ge=10, description="The length of each series.")
    network_share: float = Field(
        0.45, ge=0, le=0.85, description="The share of severity's variance due to the trait."
    )
    seed: int = Field(1, ge=0, description="Decides the cohort; the study's seed does not.")


class WithoutFiles(Settings):
    @property
    def download(self) -> None:
        return None

    @property
    def tables(self) -> list[Path]:
        return []

    def identity(self) -> list[Any]:
        return [self.plain()]

    def holdings(self, layer: str, inventory: Inventory) -> dict[str, Holding]:
        return dict.fromkeys(self.roster().ids, Holding(layer, None))

    def roster(self) -> Roster:
        raise NotImplementedError


class BundledCohort(WithoutFiles):
    """A public cohort that comes with a library.

    `gse7390` has the table layer `expression`, and the columns `age`, `size`, `grade`, `er`,
    `days` and `metastasis`.
    """

    bundled: Literal["gse7390"] = Field(description="Which one.")

    @property
    def layers(self) -> dict[str, Gse7390Layer]:
        return {"expression": Gse7390Layer()}

    def roster(self) -> Roster:
        from cohortgraph.data.gse7390 import clinical
        from cohortgraph.data.roster import Roster

        return Roster.of_frame(f"the cohort {self.bundled}", clinical())

    def truth(self) -> str:
        return ""


class SimulatedCohort(WithoutFiles):
    """A cohort that is simulated, with a known truth."""

    simulate: SimulatedTruth = Field(description="Its size and its signal.")

    @property
    def layers(self) -> dict[str, SimulatedLayer]:
        shape = self.simulate.model_dump(include={"nodes", "time_points", "seed"})
        return {"signal": SimulatedLayer(**shape)}

    def identity(self) -> list[Any]:
        return [self.simulate.model_dump(exclude={"nodes", "time_points"})]

    def holdings(self, layer: str, inventory: Inventory) -> dict[str, Holding]:
        from cohortgraph.data.simulated.series import simulated_ids

        return dict.fromkeys(
            simulated_ids(self.simulate.individuals), Holding(str(self.simulate.seed), None)
        )

    def roster(self) -> Roster:
        from cohortgraph.data.simulated.series import simulate_roster

        truth = self.simulate
        return simulate_roster(truth.individuals, truth.network_share, truth.seed)

    def truth(self) -> str:
        from cohortgraph.data.simulated.series import BY_AGE

        share = self.simulate.network_share
        return (
            "A hidden trait sets how tightly each module of nodes moves together. It explains "
            f"{share:.0%} of the variance of severity and age {BY_AGE:.0%}, so the true R² is "
            f"{BY_AGE:.2f} for the covariates and at most {share + BY_AGE:.2f} for any "
            "model. A case is someone above the population's mean severity."
        )


class SimulatedTumours(WithoutFiles):
    """Simulated tumours, for a network with `method: simulated`."""

    simulate_tumours: TumourTruth = Field(description="Their number and their signal.")

    @property
    def layers(self) -> dict[str, TumourLayer]:
        shape = self.simulate_tumours.model_dump(exclude={"individuals"})
        return {name: TumourLayer(measured=name, **shape) for name in ("mutations", "expression")}

    def roster(self) -> Roster:
        from cohortgraph.data.simulated.tumours import simulate_patients

        return simulate_patients(self.simulate_tumours.individuals, self.simulate_tumours.seed)

    def truth(self) -> str:
        return (
            f"There are three subtypes. A tumour has mutations in {self.simulate_tumours.drivers} "
            "of the 15 genes of its subtype's pathway, and in about ten genes anywhere. The "
            "hazards of subtypes A, B and C are as 1 to 2 to 6."
        )


class SimulatedAnswers(WithoutFiles):
    """A simulated questionnaire, with a known network."""

    simulate_answers: AnswerTruth = Field(description="Its size.")

    @property
    def layers(self) -> dict[str, AnswerLayer]:
        return {"answers": AnswerLayer(seed=self.simulate_answers.seed)}

    def roster(self) -> Roster:
        from cohortgraph.data.simulated.answers import simulate_respondents

        return simulate_respondents(self.simulate_answers.individuals)

    def truth(self) -> str:
        return (
            "The five items of each scale form a ring, with partial correlations of 0.2 to 0.4. "
            "In patients only, an edge of 0.25 joins mood3 and fear3."
        )


class SimulatedLayers(WithoutFiles):
    """Simulated patients with three layers, in which only all together show every subtype."""

    simulate_layers: OmicsTruth = Field(description="Their number and their signal.")

    @property
    def layers(self) -> dict[str, OmicsLayer]:
        shape = self.simulate_layers.model_dump(exclude={"individuals", "lacking"})
        return {name: OmicsLayer(measured=name, **shape) for name in OMICS}

    def holdings(self, layer: str, inventory: Inventory) -> dict[str, Holding]:
        from cohortgraph.data.simulated.layers import measured_in

        truth = self.simulate_layers
        ids = measured_in(layer, truth.individuals, truth.lacking, truth.seed)
        return dict.fromkeys(ids, Holding(layer, None))

    def roster(self) -> Roster:
        from cohortgraph.data.simulated.layers import simulate_patients

        return simulate_patients(self.simulate_layers.individuals, self.simulate_layers.seed)

    def truth(self) -> str:
        return (
            "There are three subtypes, and each layer tells just one of them from the other two. "
            "The hazards of subtypes A, B and C are as 1 to 2 to 4."
        )


class SimulatedPatients(WithoutFiles):
    """Simulated health records, whose signal lies in the graph of their codes."""

    simulate_records: RecordTruth = Field(description="Their number.")

    @cached_property
    def layers(self) -> dict[str, SimulatedEvents]:
        return {"codes": SimulatedEvents(**dict(self.simulate_records))}

    def holdings(self, layer: str, inventory: Inventory) -> dict[str, Holding]:
        return self.layers[layer].holdings(inventory)

    def roster(self) -> Roster:
        from cohortgraph.data.roster import Roster

        return Roster.of(self.layers["codes"].cut().sheets("the simulated records"))

    def truth(self) -> str:
        return (
            "The risk of the disease depends on the order within three pairs of common codes, on "
            "four communities of 80 rare codes each, and a little on age. The true risk has an "
            "AUC of about 0.85, most of which code indicators cannot see."
        )
