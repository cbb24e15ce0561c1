"""A job's note of how far it is and, once it is done, of the time and memory that it took."""

import json
import resource
import sys
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self, TypeVar

from cohortgraph.data.files import write_whole

T = TypeVar("T")
SECONDS_BETWEEN_NOTES = 2


@dataclass
class Timing:
    started: float
    seconds: float = 0
    share: float = 0  # of the work that is done
    memory_mb: int = 0

    @classmethod
    def read(cls, path: Path) -> Self | None:
        return cls(**json.loads(path.read_bytes())) if path.exists() else None

    def note(self, path: Path, share: float) -> None:
        self.memory_mb = peak_memory_mb()
        self.seconds, self.share = round(time.time() - self.started, 3), share
        write_whole(path, json.dumps(asdict(self)))


def peak_memory_mb() -> int:
    """On Linux since the job began. Elsewhere since its process did."""
    if sys.platform == "linux":  # where getrusage would count the parent's peak too
        return int(Path("/proc/self/status").read_bytes().split(b"VmHWM:")[1].split()[0]) // 1000
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 10**6


_running: list[tuple[Timing, Path]] = []


@contextmanager
def timed(path: Path) -> Iterator[None]:
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")  # forget the peak of earlier jobs
    timing = Timing(time.time())
    timing.note(path, 0)
    _running.append((timing, path))
    try:
        yield
    finally:
        _running.pop()
    timing.note(path, 1)


def counted(items: Collection[T]) -> Iterator[T]:
    """Go through the main loop of a job, and note how far it is."""
    for done, item in enumerate(items):
        for timing, path in _running:
            if time.time() > timing.started + timing.seconds + SECONDS_BETWEEN_NOTES:
                timing.note(path, done / len(items))
        yield item
