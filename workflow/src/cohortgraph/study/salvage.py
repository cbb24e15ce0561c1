"""Find all the faults in a study's settings, by leaving out each in turn and loading the rest."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cohortgraph.study.faults import Faults, Place, StudyError
from cohortgraph.study.study import Study, load_study


def sound_part(settings: Mapping[str, Any], folder: Path, faults: Faults) -> Study | None:
    """The study without its faulty settings and all that rests on them; None if that is all."""
    given, gone, removed = _copy(dict(settings)), set[str](), list[Place]()
    while True:
        try:
            return load_study(given, folder)
        except StudyError as error:
            found, meant = error.faults, error.meant
        for place, text in found:
            is_damaged = any(_entry(other) == _entry(place) for other in removed)
            if not (is_damaged or any(repr(name) in text for name in gone)):
                faults.add(place, text)
        changed = [_respell(given, place, meant.get(place)) for place, _ in found]
        lost = [
            _remove(given, place, gone)
            for (place, _), respelt in zip(found, changed, strict=True)
            if not respelt
        ]
        removed += filter(None, lost)
        if not any(changed := changed + lost):
            return None
        faults.left_out += filter(None, changed)


def _copy(value: Any) -> Any:
    """Unlike deepcopy, it parts entries that YAML aliases share."""
    if isinstance(value, dict):
        return {str(key): _copy(each) for key, each in value.items()}
    return [_copy(each) for each in value] if isinstance(value, list) else value


def _trail(given: Any, place: Place) -> list[Any]:
    """The values on the way to a place, as far as it exists."""
    trail = [given]
    for key in place:
        try:
            trail.append(trail[-1][key])
        except (LookupError, TypeError):
            break
    return trail


def _entry(place: Place) -> Place:
    """Entries stand at the second level, and layers at the fourth."""
    return place[:4] if place[2:3] == ("layers",) else place[:2]


def _respell(given: Any, place: Place, meant: str | None) -> Place:
    """Take a mistyped key for the one that its fault suggests."""
    trail = _trail(given, place)
    if not meant or len(trail) <= len(place) or meant in trail[-2]:
        return ()
    trail[-2][meant] = trail[-2].pop(place[-1])
    return (*place[:-1], meant)


def _remove(given: Any, place: Place, gone: set[str]) -> Place:
    """Remove the innermost setting that holds a place, and note the names that go with it."""
    trail = _trail(given, place)
    holders = [step for step in range(len(trail) - 1) if isinstance(trail[step], dict)]
    if not holders:
        return ()
    place = place[: holders[-1] + 1]
    gone |= _names_in(trail[holders[-1]].pop(place[-1]), place)
    return place


def _names_in(value: Any, place: Place) -> set[str]:
    is_name = len(place) in (2, 4) and place == _entry(place)
    inner = value.items() if isinstance(value, dict) and len(place) < 4 else ()
    names = {str(place[-1])} if is_name else set()
    return names.union(*(_names_in(each, (*place, key)) for key, each in inner))
