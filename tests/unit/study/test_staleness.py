"""What a job's key and numba's cache take for granted."""

import ast
import re
import tomllib

from cohortgraph.study.run.jobs import LIBRARIES, PACKAGE
from support import ROOT

CHANGE_NO_RESULT = {"filelock", "psutil", "pydantic", "pyyaml", "requests", "snakemake"}


def test_no_kernel_uses_a_kernel_or_a_constant_of_another_file():
    """numba would keep the old machine code when only the other file changes."""
    kernels, borrowed = 0, []
    for path in PACKAGE.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        imported = {
            name.asname or name.name
            for node in nodes
            if isinstance(node, ast.ImportFrom) and node.module.startswith("cohortgraph")
            for name in node.names
        }
        for node in nodes:
            if "jit" in " ".join(map(ast.unparse, getattr(node, "decorator_list", []))):
                kernels += 1
                parts = [part for line in node.body for part in ast.walk(line)]
                used = {part.id for part in parts if isinstance(part, ast.Name)}
                borrowed += [(path.name, node.name, name) for name in used & imported]
    assert kernels > 50
    assert not borrowed


def test_keys_cover_every_library_that_can_change_a_result():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    needed = {re.match(r"[\w-]+", each)[0] for each in project["dependencies"]}
    assert needed - CHANGE_NO_RESULT <= set(LIBRARIES)
