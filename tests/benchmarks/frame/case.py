"""One row of the timing table, as a file in `cases/` declares it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

SIZES = ("small", "large")


@dataclass(eq=False)
class Inputs:
    """`make(**small)` or `make(**large)` gives the one argument of both contenders, untimed."""

    make: Callable[..., Any]
    small: dict[str, Any]
    large: dict[str, Any] | None = None  # None where size means nothing

    @property
    def sizes(self):
        return SIZES[:1] if self.large is None else SIZES


class SharedStudy(Inputs):
    """`make(folder, **counts)` writes cohorts and returns a valid study, without its name.

    The fragments of all cases that share it are merged into it, and run together. Its own jobs,
    such as reading, are counted for none of them. `predict` scores its first cohort.
    """


@dataclass
class Timed:
    """What a contender returns if it took its own time, as one in another process must."""

    seconds: float
    result: Any = None


@dataclass
class Peer:
    """Import it inside `call` or `prepare`, so that its absence is a stated skip."""

    name: str  # its first word is looked up as a package, for the version
    call: Callable[[Any], Any]
    prepare: Callable[[Any], Any] = lambda given: given  # untimed, such as making its graph type


def close(tolerance=1e-8):
    """Equal within a tolerance, both absolute and relative."""

    def agree(ours, theirs):
        ours, theirs = np.asarray(ours, float), np.asarray(theirs, float)
        np.testing.assert_allclose(ours, theirs, tolerance, tolerance, strict=True)

    return agree


def correlated(at_least):
    """For methods that draw at random, or stop by different rules."""

    def agree(ours, theirs):
        found = np.corrcoef(np.ravel(ours), np.ravel(theirs))[0, 1]
        assert found >= at_least, f"They correlate at {found:.3f}, less than {at_least}."

    return agree


@dataclass
class Case:
    name: str  # "networks.pearson" as in the study file, "cg.fuse", or words for anything else
    inputs: Inputs
    ours: Callable[[Any], Any]
    peer: Peer
    agree: Callable[[Any, Any], None] | str = field(default_factory=close)  # or why they cannot
    study: tuple[SharedStudy, dict[str, Any]] | None = None  # and the fragment to merge into it
    covers: Sequence[str] = ()  # other names that the same calls time
    bound_by: str = ""  # the library that sets our time, if one does
    family: str = ""  # from the name of its file
