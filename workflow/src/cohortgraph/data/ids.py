"""Respell ids so that two sources agree, and notice when they nearly do."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import product
from typing import Any

from cohortgraph.data.reading.spelling import log
from cohortgraph.errors import InputError, listing

_MARK = re.compile(r"[-_. ]")
_PREFIX = re.compile(r"sub(?:ject|j)?[-_]?(?=\d)|sub[-_]|x(?=\d)", re.IGNORECASE)  # X is R's
_NUMBER = re.compile(r"\d+(?=\D*$)")
TRIED_ON = 50  # pairs of ids


@dataclass(frozen=True)
class IdMapping:
    """The steps apply in the order of the fields."""

    only: str | None = None
    remove_prefix: str = ""
    parts: int | None = None
    replace: Mapping[str, str] = field(default_factory=dict)
    digits: int | None = None
    case: str | None = None
    add_prefix: str = ""
    several: str = "refuse"

    def respelt(self, person: str) -> str:
        person = person.removeprefix(self.remove_prefix) or person
        if self.parts:
            ends = [mark.start() for mark in _MARK.finditer(person, 1)]
            person = person[: ends[self.parts - 1]] if len(ends) >= self.parts else person
        for old, new in sorted(self.replace.items()):
            person = person.replace(old, new) or person
        if digits := self.digits:
            person = _NUMBER.sub(lambda found: found[0].lstrip("0").zfill(digits), person)
        person = getattr(person, self.case)() if self.case else person
        return self.add_prefix + person.removeprefix(self.add_prefix)

    def of(self, ids: Iterable[str], source: object) -> dict[str, str]:
        """The new spelling of each id that stays. No two get the same."""
        found, owners = sorted(set(ids)), dict[str, str]()
        for person in found:
            if self.only and not fnmatchcase(person, self.only):
                continue
            owner = owners.setdefault(new := self.respelt(person), person)
            if owner != person and self.several == "refuse":
                raise InputError(
                    f"{source}: both {owner!r} and {person!r} become the id {new!r}. Under `ids`, "
                    "choose by a pattern, such as `only: 'TCGA-*-*-01*'` for primary tumours, or "
                    "set `several: first` to take the first in alphabetical order."
                )
        if found and not owners:
            raise InputError(
                f"{source}: no id fits `only: {self.only!r}`. It has {listing(found, 3)}."
            )
        if len(owners) < len(found):
            log.info("%s: `ids` leaves out %s of %s", source, len(found) - len(owners), len(found))
        return {old: new for new, old in owners.items()}


def refuse_near_matches(ids: set[str], others: set[str], here: str, there: str) -> None:
    """Stop if someone would be dropped only because two sources spell their id differently."""
    pairs = _near(ids - others, others - ids)
    pairs += [(ours, theirs) for theirs, ours in _near(others - ids, ids - others)]
    if not pairs:
        return
    pairs = sorted(set(pairs))
    remedy = "Spell them alike, in the files or with the setting `ids`."
    for side, ordered in ((here, pairs), (there, [pair[::-1] for pair in pairs])):
        if settings := _mapping_for(ordered[:TRIED_ON], (ids & others)):
            written = ", ".join(f"{key}: {json.dumps(value)}" for key, value in settings.items())
            remedy = f"If they are the same individuals, give {side} `ids: {{{written}}}`."
    raise InputError(
        f"{len(dict(pairs))} of the ids in {here} nearly match one in {there}, for example "
        f"{pairs[0][0]!r} and {pairs[0][1]!r}. Ids are compared as text. {remedy}"
    )


def require_joinable(listed: set[str], held: set[str]) -> None:
    """Check the ids that a layer holds against those in the table of individuals."""
    refuse_near_matches(listed, held, "the table of individuals", "this layer")
    if not listed & held:
        raise InputError(
            f"None of its ids, such as {min(held, default='')!r}, is in the table of "
            f"individuals, which has ids such as {min(listed, default='')!r}. Check `id` and "
            "`path`. A table with a column for each individual needs `individuals_in: columns`."
        )


def _core(person: str) -> str:
    """Without what spreadsheets, R and BIDS add or lose."""
    person = person[found.end() :] if (found := _PREFIX.match(person)) else person
    return _MARK.sub("", re.sub(r"(?<!\d)0+(?=\d)", "", person.casefold()))


def _near(short: Collection[str], long: Collection[str]) -> list[tuple[str, str]]:
    """Pairs that are the same, but for spelling and a suffix of the second."""
    cores = {_core(person): person for person in sorted(short)}
    pairs = []
    for person in long if cores else ():
        ends = [len(person), *(mark.start() for mark in _MARK.finditer(person, 1))]
        pairs += [(cores[core], person) for end in ends if (core := _core(person[:end])) in cores]
    return pairs


def _mapping_for(pairs: list[tuple[str, str]], agreed: set[str]) -> dict[str, Any] | None:
    """The fewest settings that turn each first id into the second, and spoil no match."""
    wanted = [*pairs, *((person, person) for person in sorted(agreed)[:TRIED_ON])]
    for settings in sorted(_candidates(*pairs[0]), key=len):
        mapping = IdMapping(**settings)
        if all(mapping.respelt(old) == new for old, new in wanted):
            return settings
    return None


def _candidates(old: str, new: str) -> Iterator[dict[str, Any]]:
    lost, gained = (found[0] if (found := _PREFIX.match(each)) else None for each in (old, new))
    marks = [set(_MARK.findall(each)) for each in (old, new)]
    options: dict[str, list[Any]] = {
        "remove_prefix": [lost],
        "parts": list(range(1, len(_MARK.split(old)))),
        "replace": [
            {a: b} for a, b in product(sorted(marks[0]), [*sorted(marks[1]), ""]) if a != b
        ],
        "digits": [1, *map(len, _NUMBER.findall(new))],
        "case": ["upper", "lower"],
        "add_prefix": [gained],
    }
    for values in product(*([None, *filter(None, each)] for each in options.values())):
        yield {key: value for key, value in zip(options, values, strict=True) if value}
