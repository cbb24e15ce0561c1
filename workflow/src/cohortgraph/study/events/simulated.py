"""A cohort of simulated health records."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from cohortgraph.study.base import Settings
from cohortgraph.study.events.base import Events

if TYPE_CHECKING:
    from cohortgraph.data.events.cut import Cut


class RecordTruth(Settings):
    """The risk of a disease follows from the order of common codes and from communities of rare
    ones. The layer is `codes`, and one later visit holds the targets of a `links` analysis. The
    columns are `age`, `sex`, `disease` (0 or 1) and its true `risk`."""

    individuals: int = Field(600, ge=1, le=9_999_999, description="How many.")
    seed: int = Field(1, ge=0, description="Decides the cohort; the study's seed does not.")


class SimulatedEvents(Events, RecordTruth):
    kind: Literal["simulated_records"] = "simulated_records"

    def describe(self) -> str:
        return "Simulated diagnosis codes of two to six visits, in a hierarchy of three levels."

    def _read_and_cut(self) -> Cut:
        from cohortgraph.data.events.cut import Cut
        from cohortgraph.data.events.groups import code_table, rolled_up
        from cohortgraph.data.simulated.records import simulate_records

        found = simulate_records(self.individuals, self.seed)
        codes = code_table(found.history.frame(), rolled_up(found.history.codes, None))
        return Cut(found.history, found.later, found.table.reset_index(), codes)
