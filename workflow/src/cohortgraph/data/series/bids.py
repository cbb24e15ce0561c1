"""Series and connectomes in a folder of BIDS derivatives, such as XCP-D's."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from cohortgraph.data.files import no_such_file
from cohortgraph.errors import InputError, listing

ENDINGS = {"timeseries": ("_timeseries.tsv",), "connectome": ("_relmat.tsv", "_conmat.tsv")}
RUNS = ("dir", "run")
OF_THE_SCAN = ("sub", "ses", "task", "acq", "ce", "rec", *RUNS)  # not of its processing
_ENTITY = re.compile(r"([a-z]+)-([^_.]+)")

Entities = dict[str, str]


def entities(path: Path) -> Entities:
    return dict(_ENTITY.findall(path.name))


def matches(folder: Path, kind: str, wanted: Mapping[str, str | None]) -> list[dict[str, str]]:
    """The `id`, `session`, `run` and `file` of each file of a kind that has some entities.

    XCP-D may write a session's runs both apart and joined. Series are taken apart, so that a gap
    stands between them, and a connectome is the one of all runs.
    """
    if not folder.is_dir():
        raise InputError(
            f"With `bids`, the `path` is a folder, but {folder} is a file."
            if folder.exists()
            else no_such_file(folder)
        )
    paths = [path for place in ("sub-*/*/*", "sub-*/ses-*/*/*") for path in folder.glob(place)]
    found = {
        path: entities(path)
        for path in sorted(paths)
        if path.name.startswith("sub-") and path.name.removesuffix(".gz").endswith(ENDINGS[kind])
        if "_desc-confounds_" not in path.name
    }
    if not found:
        raise InputError(
            f"{folder} has no file like sub-01/func/*{ENDINGS[kind][0]}. Name the folder that "
            "holds the derivatives of all individuals."
        )
    sessions = defaultdict(list)
    for path, own in (found := _chosen(folder, found, wanted)).items():
        sessions[own["sub"], own.get("ses", "")].append(path)
    listed = []
    for (person, session), files in sessions.items():
        runs = {path: "/".join(found[path].get(key, "") for key in RUNS) for path in files}
        preferred = [path for path in files if (runs[path] == "/") == (kind == "connectome")]
        listed += [
            {"id": f"sub-{person}", "session": session, "run": runs[path], "file": str(path)}
            for path in preferred or files
        ]
    _refuse_twins(listed, ("id",) if kind == "connectome" else ("id", "session", "run"))
    return listed


def beside(series: Path, ending: str) -> Path:
    """A file that belongs to the same scan."""
    scan = [f"{key}-{value}" for key, value in entities(series).items() if key in OF_THE_SCAN]
    return series.with_name("_".join([*scan, ending]))


def outliers_of(series: Path) -> Path | None:
    """Where XCP-D would have flagged this series' volumes."""
    named = series.name.startswith("sub-") and ENDINGS["timeseries"][0] in series.name
    return beside(series, "outliers.tsv") if named else None


def confounds_of(series: Path, folder: Path, fmriprep: Path) -> Path:
    """fMRIPrep's confounds for a series in `folder`, under their present or their former name."""
    twin = fmriprep / series.relative_to(folder)
    former = beside(twin, "desc-confounds_regressors.tsv")
    return former if former.exists() else beside(twin, "desc-confounds_timeseries.tsv")


def _chosen(
    folder: Path, found: dict[Path, Entities], wanted: Mapping[str, str | None]
) -> dict[Path, Entities]:
    def values(key: str) -> list[str]:
        return sorted({own.get(key, "null") for own in found.values()})

    for key, value in wanted.items():
        fitting = {path: own for path, own in found.items() if _same(own.get(key), value)}
        if not fitting:
            raise InputError(
                f"No file in {folder} has the {key} {value!r}. They have {listing(values(key))}. "
                "Correct it under `bids`."
            )
        found = fitting
    keys = {key for own in found.values() for key in own} - {"sub", "ses", *RUNS}
    if open_keys := [key for key in sorted(keys) if len(values(key)) > 1]:
        choices = "; ".join(f"{key} ({listing(values(key), 20)})" for key in open_keys)
        raise InputError(
            f"The files in {folder} differ in {choices}. Choose under `bids`, as in "
            f"{{{open_keys[0]}: {values(open_keys[0])[0]}}}; null chooses those that lack it."
        )
    return found


def _same(found: str | None, wanted: str | None) -> bool:
    """YAML users write run-01 as 1."""
    return found == wanted or bool(found and wanted and found.lstrip("0") == wanted.lstrip("0"))


def _refuse_twins(listed: list[dict[str, str]], keys: tuple[str, ...]) -> None:
    seen: dict[tuple[str, ...], str] = {}
    for match in listed:
        first = seen.setdefault(tuple(match[key] for key in keys), match["file"])
        if first != match["file"]:
            raise InputError(
                f"Both {first} and {Path(match['file']).name} stand for {match['id']}. Choose a "
                "session or run under `bids`, as in {ses: 1}, or remove one of them."
            )
