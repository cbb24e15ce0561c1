"""Say where in the study file something is wrong."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from cohortgraph.errors import InputError, listing, suggestion

Place = tuple[str | int, ...]
EXAMPLES = {
    "outcome": "{kind: binary, column: diagnosis, positive: case}",
    "where": "{site: [A, B], age: {min: 18}}",
}
REGRESSIONS = ("logistic", "logistic_regression", "cox", "multinomial", "regression", "glm")
FEW_CHOICES = 3


class StudyError(InputError):
    def __init__(self, faults: Sequence[tuple[Place, str]], file: Path | None = None) -> None:
        super().__init__(faults)
        self.faults, self.file = faults, file
        self.meant: dict[Place, str] = {}  # for each mistyped key, the likely one

    def __str__(self) -> str:
        return "\n".join(self.messages())

    def messages(self) -> list[str]:
        tree = _tree(self.file) if self.file else None
        lines = []
        for place, message in self.faults:
            line = _line(tree, place)
            source = [str(self.file)] * bool(self.file) + [f"line {line}"] * bool(line)
            keys = "".join(f"[{key + 1}]" if type(key) is int else f".{key}" for key in place)
            lines.append(f"{', '.join([*source, keys[1:] or 'the study'])}: {message}")
        return lines


@contextmanager
def at(*place: str | int) -> Iterator[None]:
    """Blame these settings for any bad input met inside."""
    try:
        yield
    except StudyError:
        raise
    except InputError as error:
        raise StudyError([(place, str(error))]) from None


class Faults:
    """Gathers faults, so that a user learns of all of them at once."""

    def __init__(self) -> None:
        self.found: list[tuple[Place, str]] = []
        self.left_out: list[Place] = []

    def add(self, place: Place, text: str) -> None:
        """Unless it is known, or may follow from a faulty setting's being left out."""
        follows = any(other[: len(place)] == place for other in self.left_out)
        is_known = any(text == known and place[:2] == at[:2] for at, known in self.found)
        if not (follows or is_known):
            self.found.append((place, text))

    @contextmanager
    def at(self, *place: str | int) -> Iterator[None]:
        """Note any bad input met inside, and go on after the block."""
        try:
            with at(*place):
                yield
        except StudyError as error:
            for where, text in error.faults:
                self.add(where, text)
        except Exception:
            # It may rest on what is known to be faulty. If not, it returns once that is mended.
            if not self.found:
                raise

    def stop(self, file: Path | None = None) -> None:
        if self.found:
            raise StudyError(self.found, file)


def study_error(
    error: ValidationError, given: Any, sections: Sequence[str], homes: Mapping[str, str]
) -> StudyError:
    """Later sections refer to earlier ones, so only the first with a fault is reported.

    `homes` has the section to which each method belongs.
    """
    faults = {_fault(e, given, homes): e.get("ctx", {}).get("meant") for e in error.errors()}
    broken = [place[0] for place, _ in faults if place and place[0] in sections]
    later = set(broken) - {*broken[:1]}
    found = StudyError([(place, text) for place, text in faults if not later & {*place[:1]}])
    found.meant = {place: meant for (place, _), meant in faults.items() if meant}
    return found


def _fault(details: ErrorDetails, given: Any, homes: Mapping[str, str]) -> tuple[Place, str]:
    context, found, kind = details.get("ctx", {}), details["input"], details["type"]
    place = _as_written((*details["loc"], *context.get("at", ())), given)
    if kind == "fault":
        return place, context["text"]
    if kind == "missing":
        return place, f"The setting {details['loc'][-1]!r} is needed here. Add it."
    if kind in ("union_tag_invalid", "union_tag_not_found"):
        key = context["discriminator"].strip("'")
        if kind == "union_tag_not_found":
            return place, f"The setting {key!r} is needed here; found {', '.join(map(str, found))}."
        tag, choices = context["tag"], context["expected_tags"].replace("'", "").split(", ")
        advice = suggestion(tag, choices, most=len(choices))
        if key == "method" and tag in homes:
            advice = f"That method belongs under `{homes[tag]}`; see `cohortgraph manual {tag}`."
        if tag.casefold() in REGRESSIONS and "linear" in choices:
            advice = "Write `linear`: it is least squares, logistic or Cox, as the outcome asks."
        return (*place, key), f"Found {tag!r}. {advice}"
    if kind == "literal_error":
        choices = context["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        # The nearest to `leave_one_site_out` is `leave_one_out`, which is another thing.
        is_few = 1 < len(choices) <= FEW_CHOICES
        advice = f"Choose from {listing(choices)}." if is_few else suggestion(found, choices)
        return place, f"Found {found!r}. {advice}"
    expected = details["msg"].replace("Input", "It")
    if kind in ("model_type", "dict_type", "model_attributes_type"):
        example = EXAMPLES.get(str(details["loc"][-1]) if details["loc"] else "", "key: value")
        expected = f"It should be settings, written as `{example}`"
    if kind == "path_type":
        expected = "It should be the path of a file"
    if isinstance(found, list) and place[:1] in (("networks",), ("features",), ("models",)):
        expected += ". To compare several values, write {try: [...]}"
    return place, f"Found {'nothing' if found is None else repr(found)[:80]}. {expected}."


def _as_written(place: Place, given: Any) -> Place:
    """Leave out the steps that pydantic adds for unions and for expanded short forms."""
    kept = []
    for key in place:
        in_list = isinstance(given, list) and type(key) is int and key < len(given)
        if in_list or (isinstance(given, dict) and key in given):
            given = given[key]
            kept.append(key if in_list else str(key))
    return tuple(kept)


def _tree(file: Path) -> yaml.Node | None:
    return yaml.compose(file.read_bytes(), yaml.SafeLoader)


def _line(node: yaml.Node | None, place: Place) -> int | None:
    line = None
    for key in place:
        if isinstance(node, yaml.MappingNode):
            entries = {name.value: (name, value) for name, value in node.value}
        elif isinstance(node, yaml.SequenceNode):
            entries = {number: (item, item) for number, item in enumerate(node.value)}
        else:
            break
        if key not in entries:
            break
        start, node = entries[key]
        line = start.start_mark.line + 1
    return line
