"""What a job's key and numba's cache take for granted."""

import importlib
import re
import tomllib

from cohortgraph.study.run.jobs import LIBRARIES, PACKAGE
from numba.extending import is_jitted
from support import ROOT

CHANGE_NO_RESULT = {"filelock", "psutil", "pydantic", "pyyaml", "requests", "snakemake"}


def test_no_kernel_calls_one_in_another_file():
    """numba would keep the caller's old machine code when only the other file changes."""
    kernels = [
        kernel.py_func
        for path in PACKAGE.rglob("*.py")
        if "numba" in path.read_text("utf-8")
        for name in [".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)]
        for kernel in vars(importlib.import_module(name)).values()
        if is_jitted(kernel)
    ]
    assert len(kernels) > 50
    assert not [
        (kernel.__module__, kernel.__name__, name)
        for kernel in kernels
        for name in kernel.__code__.co_names
        if is_jitted(called := kernel.__globals__.get(name))
        and called.py_func.__module__ != kernel.__module__
    ]


def test_keys_cover_every_library_that_can_change_a_result():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    needed = {re.match(r"[\w-]+", each)[0] for each in project["dependencies"]}
    assert needed - CHANGE_NO_RESULT <= set(LIBRARIES)
