"""What every layer of coded events does, whether it is read or simulated."""

from __future__ import annotations

from itertools import permutations
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cohortgraph.data.files import Holding, Inventory, require_unchanged
from cohortgraph.errors import InputError
from cohortgraph.study.base import Settings
from cohortgraph.study.events.features import CodeFeatures
from cohortgraph.study.run.jobs import code_digest

if TYPE_CHECKING:
    from cohortgraph.data.events.cut import Cut
    from cohortgraph.study.features.methods import Features


class Events(Settings):
    """Its sources are parsed and cut once, by the plan, which keeps the result for every job."""

    _cut: Any = None
    _kept: Path | None = None

    @property
    def holds(self) -> str:
        return "events"

    @property
    def sources(self) -> list[Path]:
        return []

    @property
    def sets_the_index(self) -> bool:
        """Whether its index is the moment of prediction, which binds the cohort's other layers."""
        return False

    def identity(self) -> list[Any]:
        return [self.plain()]

    def preparation(self) -> dict[str, Any]:
        """What a new cohort must share with the one that a model learnt from."""
        return {"roll_up": None, "look_back": None}

    def baseline_features(self, name: str) -> Features:
        return CodeFeatures(method="codes", layer=name)

    def cut(self) -> Cut:
        from cohortgraph.data.events.cut import Cut

        if self._cut is None:
            is_kept = self._kept and self._kept.exists()
            self._cut = Cut.kept(self._kept) if self._kept and is_kept else self._read_and_cut()
        return self._cut

    def kept_at(self, path: Path) -> None:
        self._kept = path

    def keep(self, inventory: Inventory) -> Path | None:
        """Parse it, unless an earlier plan has. Returns where the result is."""
        checksums = inventory.checksums(self.sources)
        if not all(map(Path.exists, self.sources)):  # a download is still to bring them
            return None
        path = inventory.parsed(self.identity(), *checksums.values(), code_digest(("report",)))
        self._kept = path and path.absolute()
        if self._kept and not self._kept.exists():
            cut = self.cut()
            require_unchanged(checksums)
            cut.keep(self._kept)
        return self._kept

    def holdings(self, inventory: Inventory) -> dict[str, Holding]:
        history = self.cut().history
        prints = (Holding(str(each), None) for each in history.fingerprints().tolist())
        return dict(zip(history.ids.tolist(), prints, strict=True))

    def _read_and_cut(self) -> Cut:
        raise NotImplementedError


def event_layers(layers: Any) -> dict[str, Events]:
    return {name: layer for name, layer in layers.items() if isinstance(layer, Events)}


def require_one_index(layers: dict[str, Events]) -> None:
    """Each layer is cut by itself, and the first visit of one may follow the outcome in another."""
    for (name, layer), (other, leading) in permutations(layers.items(), 2):
        if leading.sets_the_index and (count := layer.cut().cut_later_than(leading.cut())):
            raise InputError(
                f"For {count:,} patients, the layer {name!r} has a later index than {other!r}, so "
                "features would see what followed it. Give both the same `index: {date: ...}` or "
                "`dates.index`, or read all codes in one layer."
            )
