"""How a file is written."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

log = logging.getLogger("cohortgraph.reading")


def as_expected(names: Sequence[str], expected: Iterable[str]) -> list[str]:
    """Respell each name that differs from an expected one only by case, if no other does.

    >>> as_expected(["ID", "Age", "AGE", "sex"], ["id", "age"])
    ['id', 'Age', 'AGE', 'sex']
    """
    if not (lacking := {name.casefold(): name for name in sorted(set(expected) - set(names))}):
        return list(names)
    folded = [name.casefold() for name in names]
    counts = Counter(folded)
    return [
        lacking.get(key, name) if counts[key] == 1 else name
        for key, name in zip(folded, names, strict=True)
    ]


@dataclass(frozen=True)
class Spelling:
    """What the study says about a file. None leaves it to the file."""

    names: Sequence[str] | None = None
    separator: str | None = None
    decimal: str | None = None
    missing: Mapping[str, Sequence[str]] = field(default_factory=dict)  # "*" is every column
    not_missing: Sequence[float] = ()
    answers: Mapping[str, float] = field(default_factory=dict)
    format: str | None = None
    sheet: str | None = None
    object: str | None = None
    skip: int | None = None
    header_rows: int | None = None
    value_labels: Sequence[str] = ()
    meanings: Mapping[str, Mapping[float, str]] = field(default_factory=dict)  # of codes
    has_commas: bool = False  # in its first numbers; only the log reads this
    expected: Sequence[str] = ()  # column names, which the file may write in another case
    labels: Sequence[str] = ()  # columns of a grid that stay text, though they hold numbers

    def in_words(self) -> str:
        """The settings that would say the same as what was inferred.

        >>> Spelling(separator=";", skip=0).in_words()
        "separator: ';', skip: 0"
        """
        settings = ("format", "sheet", "object", "separator", "decimal", "skip", "header_rows")
        values = {name: getattr(self, name) for name in settings}
        values["decimal"] = self.decimal or ("," if self.has_commas else None)
        return ", ".join(
            f"{name}: {value!r}" for name, value in values.items() if value is not None
        )
