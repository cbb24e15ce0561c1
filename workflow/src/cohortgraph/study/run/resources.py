"""The threads, memory and time that a job asks for, from the size of its input."""

import json
import math
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from cohortgraph.study.run.jobs import Job, Plan

MB = 10**6
START_MB, START_MINUTES = 1000, 20  # Python, its libraries, and compiling the kernels
PACKED, PACKING = (".gz", ".xlsx", ".mat", ".rds", ".rda", ".rdata", ".parquet", ".npz"), 5
COPIES_OF_RECORDS = 8  # as parsed, with the table of individuals that is made from them
MB_A_THREAD, MOST_THREADS = 500, 4


@dataclass(frozen=True)
class Cost:
    copies: float = 4  # of its input, in memory at once
    seconds_per_mb: float = 5
    is_linear_algebra: bool = False  # only that can use more than one thread


STREAMING = Cost(copies=0, seconds_per_mb=0.5)
FITTING = Cost(copies=7, seconds_per_mb=2, is_linear_algebra=True)
COSTS = {
    "read_layer": STREAMING,
    "measure_batch": Cost(copies=1),
    "gather_edges": STREAMING,
    "gather_curves": Cost(seconds_per_mb=1),
    "screen_cohort": Cost(copies=0, seconds_per_mb=0),
    "prepare_sample": Cost(copies=0, seconds_per_mb=0),
    "fit_model": FITTING,
    "permute_layers": Cost(copies=7, seconds_per_mb=50, is_linear_algebra=True),
}
# They take their features from other jobs, and look at a layer one individual at a time.
ON_FEATURES = {"fit_model", "permute_layers", "profile_thresholds", "predict_external"}
ON_FEATURES |= {"summarise_analysis", "find_associations"}


class Demands:
    """Each further attempt asks for twice the memory and time."""

    def __init__(self, plan: Plan) -> None:
        self._rules = {job["arguments"]: name.partition("/")[0] for name, job in plan.jobs.items()}
        self._makers = {path: job for job in plan.jobs.values() for path in job["outputs"]}
        self._sizes: dict[str, float] = {}

    def threads(self, job: Job) -> int:
        wanted = math.ceil(self._input_mb(job) / MB_A_THREAD) * self._cost(job).is_linear_algebra
        return min(max(wanted, 1), MOST_THREADS)

    def memory_mb(self, job: Job, attempt: int) -> int:
        largest_file = max(self._files_mb(job), default=0)
        held = self._cost(job).copies * self._input_mb(job) + 6 * largest_file
        held += COPIES_OF_RECORDS * _records_mb(job["arguments"])
        return round(START_MB + held + job["memory"] / MB) << attempt - 1

    def minutes(self, job: Job, attempt: int) -> int:
        seconds = self._cost(job).seconds_per_mb * (self._input_mb(job) + job["memory"] / MB)
        return round(START_MINUTES + seconds / 60) << attempt - 1

    def _cost(self, job: Job) -> Cost:
        return COSTS.get(self._rules[job["arguments"]], Cost())

    def _input_mb(self, job: Job) -> float:
        inputs = job["inputs"]
        if self._rules[job["arguments"]] in ON_FEATURES:
            inputs = [path for path in inputs if Path(path).parent.name != "read_layer"]
        return sum(map(self._result_mb, inputs)) + sum(self._files_mb(job))

    def _result_mb(self, result: str) -> float:
        """Until it is made, a result counts as large as what it is made from."""
        if result not in self._sizes:
            if not (path := Path(result)).exists():
                return self._input_mb(self._makers[result]) if result in self._makers else 0
            files = filter(Path.is_file, path.rglob("*")) if path.is_dir() else [path]
            self._sizes[result] = sum(file.stat().st_size for file in files) / MB
        return self._sizes[result]

    def _files_mb(self, job: Job) -> list[float]:
        """Of the user's files that it reads, as unpacked."""
        if self._rules[job["arguments"]] != "read_layer":
            return []
        return _sizes_of_files(job["arguments"])


@cache
def _records_mb(arguments: str) -> float:
    """Of the health records that a job opens for its table of individuals."""
    found = re.findall(
        r'"parsed": (\{".*?\.parsed"\})', Path(arguments).read_text(encoding="utf-8")
    )
    paths = {Path(path) for each in found for path in json.loads(each).values()}
    return sum(path.stat().st_size for path in filter(Path.exists, paths)) / MB


@cache
def _sizes_of_files(arguments: str) -> list[float]:
    files = filter(Path.exists, map(Path, json.loads(Path(arguments).read_bytes())["checksums"]))
    return [file.stat().st_size / MB * PACKING ** (file.suffix.lower() in PACKED) for file in files]
