"""The cases that there are, and the names that must have one."""

import importlib
from dataclasses import replace
from pathlib import Path
from typing import get_args

import cohortgraph
from cohortgraph.study.study import Study
from pydantic import BaseModel

CASES = Path(__file__).parents[1] / "cases"


def load_cases(families=()):
    """The `CASES` of each file. `omics.py` and `omics_fusion.py` are of the family `omics`."""
    cases = []
    for path in sorted(CASES.glob("*.py")):
        family = path.stem.partition("_")[0]
        if family in families or not families:
            module = importlib.import_module(f"benchmarks.cases.{path.stem}")
            cases += [replace(case, family=family) for case in getattr(module, "CASES", [])]
    return cases


def families():
    return {path.stem.partition("_")[0] for path in CASES.glob("*.py")}


def required_names():
    """Each method under the setting or the kind of analysis that takes it, and `cg`'s names."""
    names, seen, waiting = set(), set(), [("", Study)]
    for place, each in waiting:
        waiting += [(place, part) for part in get_args(each)]
        if isinstance(each, type) and issubclass(each, BaseModel) and each not in seen:
            seen.add(each)
            each.model_rebuild()
            fields = {name: field.annotation for name, field in each.model_fields.items()}
            names |= {f"{place}.{method}" for method in get_args(fields.get("method"))}
            kind = get_args(fields.get("kind"))[0] if place == "analyses" else ""
            known_as = {"root": place, "methods": kind, "find": kind}
            waiting += [(known_as.get(name, name), held) for name, held in fields.items()]
    return names | {f"cg.{name}" for name in cohortgraph.__all__ if name != "InputError"}


def without_a_case(cases):
    return sorted(required_names() - {name for case in cases for name in [case.name, *case.covers]})
