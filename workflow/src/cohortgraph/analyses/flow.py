"""Who takes part, and why the others do not."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from cohortgraph.data.reading.text import is_in
from cohortgraph.data.roster import Roster
from cohortgraph.errors import InputError

Checks = Mapping[str, Mapping[str, Any]]  # by id, what was found in one layer


class Flow:
    """By id, a `status` (included, excluded or no_data) and the first `reason` to drop out."""

    def __init__(self, roster: Roster) -> None:
        self.table = pd.DataFrame({"status": "included", "reason": ""}, roster.ids)
        self._why_missing, self._listed_ids = roster.why_missing, roster.as_listed().ids
        self.drop(roster.exclusions)

    @property
    def remaining(self) -> pd.Index:
        return self.table.index[self.table["status"] == "included"]

    def drop(self, reasons: pd.Series, status: str = "excluded") -> None:
        reasons = reasons[is_in(reasons.index, self.remaining)]
        self.table.loc[reasons.index, "status"] = status
        self.table.loc[reasons.index, "reason"] = reasons

    def drop_missing(self, columns: pd.DataFrame) -> None:
        for name, values in columns.items():
            self.drop(pd.Series(self._why_missing(str(name)), values.index[values.isna()]))

    def require_layers(self, layers: Mapping[str, Checks]) -> None:
        for name, checks in layers.items():
            absent = self.remaining.difference(list(checks))
            self.drop(pd.Series(f"no data in the layer {name}", absent), "no_data")
        for name, checks in layers.items():
            self._drop_unusable(name, checks)

    def require_any_layer(self, layers: Mapping[str, Checks]) -> None:
        usable = {
            who
            for checks in layers.values()
            for who, found in checks.items()
            if not found["reason"]
        }
        for name, checks in layers.items():
            self._drop_unusable(name, {who: checks[who] for who in checks.keys() - usable})
        if layers:
            absent = self.remaining.difference(list(usable))
            self.drop(pd.Series(f"no data in the layer {' or '.join(layers)}", absent), "no_data")

    def _drop_unusable(self, layer: str, checks: Checks) -> None:
        reasons = {
            person: f"{found['reason']} in the layer {layer}"
            for person, found in checks.items()
            if found["reason"]
        }
        self.drop(pd.Series(reasons, dtype="str"))

    def require_enough(self, fewest: int) -> None:
        if len(self.remaining) < fewest:
            counts = self.table["reason"].value_counts().drop("", errors="ignore")
            losses = "".join(f" {count} left because: {why}." for why, count in counts.items())
            raise InputError(
                f"Only {len(self.remaining)} individuals remain, and an analysis needs at least "
                f"{fewest}.{losses}"
            )

    def notes(self, cautions: Iterable[tuple[str, str]]) -> pd.DataFrame:
        """Why each of those who dropped out has no result, and the `cautions` about the others."""
        reasons = self.table["reason"].drop(self.remaining)
        notes = [(person, False, reason) for person, reason in reasons.items()]
        notes += [(person, True, note) for person, note in cautions if person not in reasons.index]
        return pd.DataFrame(sorted(notes), columns=["id", "scored", "note"])

    def listed(self) -> pd.DataFrame:
        table = self.table.loc[self._listed_ids]
        included = table["status"] == "included"
        return table.assign(included=included)[["included", "reason", "status"]].reset_index()


def cohort_flow(roster: Roster, layers: Mapping[str, Checks]) -> Flow:
    """Someone belongs to the cohort if any of their layers can be used."""
    flow = Flow(roster)
    flow.require_any_layer(layers)
    return flow
