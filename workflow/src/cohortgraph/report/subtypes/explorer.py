"""A page on which to explore the patient network and pick out a patient. It holds their ids."""

import base64
import hashlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cohortgraph.arrays import Floats
from cohortgraph.report.blocks import render
from cohortgraph.report.palette import BLACK, COLOURS, PALE, look

SCRIPT = Path(__file__).parents[1] / "templates" / "explorer.js"
BANDS, MOST_CATEGORIES = 5, 2 * len(COLOURS)
# Five steps of viridis, whose lightness rises evenly.
RISING = ("#440154", "#404688", "#26828e", "#41bd72", "#bddf26")


def explorer_page(title: str, patients: pd.DataFrame, edges: pd.DataFrame) -> str:
    """`patients` is by id, with `x`, `y` and what to show, the first column as the first colour.

    `edges` has `source`, `target` and `weight`.
    """
    places = patients[["x", "y"]].to_numpy(float) * [1, -1]
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    x, y = _apart(places / (np.ptp(places, axis=0).max() or 1)).round(5).T.tolist()
    edges = edges.sort_values("weight", ascending=False, kind="stable")
    data = {
        "ids": patients.index.astype(str).tolist(),
        "x": x,
        "y": y,
        "ends": patients.index.get_indexer(edges["source"]).tolist(),
        "others": patients.index.get_indexer(edges["target"]).tolist(),
        "weights": [float(f"{weight:.3g}") for weight in edges["weight"]],
        "columns": [_column(values) for _, values in patients.drop(columns=["x", "y"]).items()],
    }
    script = SCRIPT.read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return render("explorer.html", title=title, data=data, script=script, script_hash=digest)


def _apart(places: Floats) -> Floats:
    """Patients at one place go on a small spiral, so that zooming tells them apart."""
    turn = pd.DataFrame(places.round(4)).groupby([0, 1]).cumcount().to_numpy()
    offset = 0.002 * np.sqrt(turn) * np.exp(2.4j * turn)
    return places + np.column_stack([offset.real, offset.imag])


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return str(value)


def _column(values: pd.Series) -> dict[str, Any]:
    """Each patient's value as text, and the groups that colour them."""
    known = values.dropna()
    is_measure = pd.api.types.is_float_dtype(values) and known.nunique() > BANDS
    is_count = pd.api.types.is_integer_dtype(values) and known.nunique() > MOST_CATEGORIES
    groups = _bands(known) if is_measure or is_count else _categories(known)
    groups.append(("missing", PALE, values.index.difference(known.index)))
    groups = [group for group in groups if len(group[2])]
    place = pd.concat(pd.Series(at, members) for at, (_, _, members) in enumerate(groups))
    return {
        "name": str(values.name),
        "text": ["–" if pd.isna(value) else _text(value) for value in values.tolist()],
        "group": place[values.index].tolist(),
        "groups": [{"name": name, "colour": hue, "count": len(who)} for name, hue, who in groups],
    }


def _bands(known: pd.Series) -> list[tuple[str, str, pd.Index]]:
    bands = known.groupby(((known.rank() - 0.5) * BANDS // len(known)).astype(int))
    return [
        (
            " to ".join(dict.fromkeys(map(_text, (own.min(), own.max())))),
            RISING[band],
            own.index,
        )
        for band, own in bands
    ]


def _categories(known: pd.Series) -> list[tuple[str, str, pd.Index]]:
    common = known.isin(known.value_counts().sort_index().nlargest(MOST_CATEGORIES).index)
    groups = known[common].groupby(known[common])
    named = [(_text(value), look(at)["color"], own.index) for at, (value, own) in enumerate(groups)]
    return [*named, ("all others", BLACK, known.index[~common])]
