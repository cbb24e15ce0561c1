"""From the text in a file to labels such as icd9:0389. A code is never read as a number."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from cohortgraph.data.events.ontology import full_codes
from cohortgraph.data.reading.cells import Table
from cohortgraph.data.reading.coded import Coded
from cohortgraph.data.reading.text import canonical
from cohortgraph.errors import InputError, listing

EITHER = "icd"  # ICD-9 or ICD-10, told apart by the code itself
SHAPES = {
    "icd9": re.compile(r"\d{3}(\.?\d{0,2})|V\d\d(\.?\d{0,2})|E\d{3}(\.?\d?)"),
    "icd10": re.compile(r"[A-Z]\d[\dA-Z](\.?[\dA-Z]{0,4})"),
}
MARKS = "†*!+-"  # daggers, asterisks and fillers after a code
SHORT = re.compile(r"\d\d?(\.\d*)?")


def system_named(name: str) -> str:
    """
    >>> [system_named(name) for name in ("9.0", "ICD-10-CM", "SNOMED CT")]
    ['icd9', 'icd10', 'snomedct']
    """
    plain = re.sub(r"[\W_]", "", canonical(name))
    found = re.fullmatch(r"(?:icd)?0?(9|10)(?:cm|gm|am|ca|dx)?", plain)
    return f"icd{found[1]}" if found else plain


def label_of(system: str, code: str, dots: bool = False) -> str | None:
    """None if it cannot be a code of that system. With `dots`, 38 is taken for 038.

    >>> label_of("icd9", "38.9"), label_of("icd", "e11.9"), label_of("icd", "E8490")
    ('icd9:0389', 'icd10:E119', 'icd9:E8490')
    """
    if system not in (*SHAPES, EITHER):
        return f"{system}:{code}"
    code = code.upper().rstrip(MARKS)
    if SHORT.fullmatch(code) and (dots or "." in code):
        code = "0" * (3 - len(code.partition(".")[0])) + code
    fits = [name for name in SHAPES if system in (name, EITHER) and SHAPES[name].fullmatch(code)]
    code = code.replace(".", "")
    if len(fits) > 1:  # such as V49 and E870
        billed = [name for name in fits if code in full_codes(name).index]
        fits = billed or [name for name in fits if beneath(name, code)] or fits
    return f"{fits[0] if len(fits) == 1 else EITHER}:{code}" if fits else None


def beneath(system: str, code: str) -> list[str]:
    """The full codes that start with this one."""
    known = _sorted_codes(system)
    return known[bisect_left(known, code) : bisect_left(known, f"{code}~")]


@dataclass(frozen=True)
class Coding:
    """How one column writes its codes."""

    system: str = EITHER
    system_column: str | None = None
    dots: bool = False  # even if none is seen
    keeps_malformed: bool = True

    def labels(self, table: Table, column: str) -> Coded:
        """A label a row; missing where the cell is."""
        coded = table.coded(column)
        rows, pairs, names = coded.rows, np.arange(len(coded.labels)), [self.system]
        if self.system_column:
            kinds, given = table.coded(self.system_column), rows >= 0
            rows, names = rows.astype(np.int64), [*names, *kinds.labels]
            rows[given], pairs = pd.factorize((rows * len(names) + kinds.rows + 1)[given])
        systems, written = list(map(system_named, names)), coded.labels.tolist()
        found = [(systems[pair % len(names)], written[pair // len(names)]) for pair in pairs]
        ninth = [code for system, code in found if system in ("icd9", EITHER)]
        dots = self.dots or any(re.fullmatch(r"\d+\.\d+", code) for code in ninth)
        if not dots:
            _refuse_lost_zeros(ninth, f"{table.source}, column {column!r}")
        labels = []
        for place, (system, code) in enumerate(found):
            label = label_of(system, code, dots)
            if not (label or self.keeps_malformed):
                line = table.cells.index[np.argmax(rows == place)]
                raise _malformed(f"{table.source}, line {line}, column {column!r}", system, code)
            labels.append(label or f"other:{code}")
        return Coded(rows, pd.Index(pairs)).relabelled(labels)


def _malformed(place: str, system: str, code: str) -> InputError:
    name = {EITHER: "ICD-9 or ICD-10"}.get(system, system.replace("icd", "ICD-"))
    return InputError(
        f"{place}: {code!r} is no {name} code. List it under `missing` if it marks a missing "
        "value, leave the column out of `codes` if it is damaged, or name the column's `system`. "
        "With `malformed: keep`, such values count as codes of their own."
    )


def _refuse_lost_zeros(codes: Iterable[str], place: str) -> None:
    """Without dots, 389 may be hearing loss or what is left of 0389, septicaemia."""
    numeric = sorted(code for code in set(codes) if code.isdigit())
    if any(code.startswith("0") for code in numeric):
        return
    short = [code for code in numeric if len(code) < 3]
    padded = [code for code in numeric if not beneath("icd9", code) and beneath("icd9", f"0{code}")]
    if short or len(padded) > 1:
        raise InputError(
            f"{place}: ICD-9 codes such as {listing([*short, *padded][:2])} seem to have lost "
            "their leading zeros, as happens when they are read as numbers. Without its dot, "
            "0389 then becomes 389, another disease. Export the codes as text. If they are "
            "written with dots, so that 38 can only be 038, set `dots: true`."
        )


@cache
def _sorted_codes(system: str) -> list[str]:
    return full_codes(system).index.tolist()
