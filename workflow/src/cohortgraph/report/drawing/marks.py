"""What panels hold. However large the data, each mark keeps a file small."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import FixedFormatter, FixedLocator, FuncFormatter
from numpy.typing import ArrayLike

from cohortgraph.arrays import Floats
from cohortgraph.report.drawing import text
from cohortgraph.report.drawing.picture import COLUMN, Picture
from cohortgraph.report.drawing.text import SMALL
from cohortgraph.report.palette import BLACK, BLUE, GREY, PALE, RED, Look

ROW = 13  # points, for a named row
NAME = 115  # the most points for its name
BINS = 48  # across a cloud
MOST_MARKERS = 12  # on one line
LIGHT = "#A6CEE4"  # a tint of blue, on which text can be read
# Few shades, so that an image compresses well.
SIGNED = LinearSegmentedColormap.from_list(
    "signed", ["#00395A", BLUE, LIGHT, "white", "#F0C7A6", RED, "#6B2F00"], 31
).with_extremes(bad="#999999")
SHADES = LinearSegmentedColormap.from_list("shades", ["white", BLACK], 12)
DENSITY = LinearSegmentedColormap.from_list("density", [LIGHT, BLUE], 6)
GUIDE: Look = {"color": "#AAAAAA", "linewidth": 0.7, "zorder": 1}


def line(panel: Axes, x: Any, y: Any, look: Look) -> None:
    """A long one goes by its dashes, with a marker now and then."""
    step = len(x) // 4 if len(x) > MOST_MARKERS else 1
    first = len(panel.lines) * 3 % step  # lines that coincide show their markers in turn
    panel.plot(np.asarray(x), np.asarray(y), markevery=(first, step), **look)


def band(panel: Axes, x: Any, lower: Any, upper: Any, colour: str = BLUE, **more: Any) -> None:
    x, lower, upper = map(np.asarray, (x, lower, upper))
    panel.fill_between(x, lower, upper, fc=colour, alpha=0.15, lw=0, **more)


def segments(panel: Axes, ends: ArrayLike, **look: Any) -> None:
    """Many straight lines, by start and stop and then x and y, as a single path."""
    points = np.pad(
        np.reshape(ends, (-1, 2, 2)) * 1.0, [(0, 0), (0, 1), (0, 0)], constant_values=np.nan
    )
    panel.plot(*points.reshape(-1, 2).T, solid_capstyle="butt", **look)


def whiskers(panel: Axes, at: Any, rows: pd.DataFrame, colour: str, upright: bool = False) -> None:
    """From each row's `lower` to its `upper`."""
    ends = np.array([[rows["lower"], at], [rows["upper"], at]], float).transpose(2, 0, 1)
    segments(panel, ends[..., ::-1] if upright else ends, color=colour, linewidth=0.9)


def name_ticks(axis: Any, names: Iterable[str], room: float = NAME) -> None:
    """At 0, 1 and so on. The picture thins them out if they would touch."""
    labels = [text.shortened(str(name), room, SMALL) for name in names]
    axis.set_major_locator(FixedLocator(range(len(labels))))
    axis.set_major_formatter(FixedFormatter(labels))


def plain_numbers(*axes: Any) -> None:
    """For a logarithmic axis."""
    for axis in axes:
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))


def rows_panel(picture: Picture, names: Sequence[str], x: str, title: str = "") -> Axes:
    """A named row at each of 0, 1 and so on, from the top down."""
    panel = picture.panel(title, x, height=ROW * len(names))
    name_ticks(panel.yaxis, names)
    panel.set_ylim(len(names) - 0.5, -0.5)
    panel.locator_params("x", nbins=4)
    return panel


def forest(
    picture: Picture, rows: pd.DataFrame, x: str, guide: float | None, baselines: Sequence[str] = ()
) -> Axes:
    """The `estimate`, `lower` and `upper` of rows that are indexed by name."""
    panel, is_rival = rows_panel(picture, list(rows.index), x), rows.index.isin(baselines)
    if guide is not None:
        panel.axvline(guide, **GUIDE)
    for chosen, colour, shape in ((~is_rival, BLUE, "o"), (is_rival, GREY, "s")):
        whiskers(panel, np.flatnonzero(chosen), rows[chosen], colour)
        panel.plot(rows["estimate"][chosen], np.flatnonzero(chosen), shape, color=colour, ms=4.5)
    return panel


def bars(picture: Picture, names: Sequence[str], lengths: Any, x: str, title: str = "") -> Axes:
    """Each name lies on its bar, where it has the whole width."""
    panel = picture.panel(title, x, height=ROW * max(len(names), 1))
    ends = [[(0, row), (length, row)] for row, length in enumerate(lengths)]
    segments(panel, ends, color=LIGHT, linewidth=ROW - 2)
    for row, name in enumerate(names):
        label = text.shortened(name, COLUMN - 30, SMALL)
        panel.text(
            0.01,
            row,
            label,
            size=SMALL,
            va="center_baseline",
            transform=panel.get_yaxis_transform(),
        )
    panel.set(yticks=[], xlim=(0, None), ylim=(max(len(names), 1) - 0.5, -0.5))
    return panel


def matrix(
    picture: Picture, cells: Floats, names: Sequence[str], title: str, scale: str, **colours: Any
) -> Axes:
    """A square of cells, whose rows and columns have the same names, if any."""
    room = min(max((text.width(name, SMALL) for name in names), default=0), 62)
    panel = picture.panel(title, height=COLUMN - 28 - room, scale=scale)
    panel.imshow(cells, **colours)
    for axis in (panel.xaxis, panel.yaxis):
        name_ticks(axis, names, room)
    panel.tick_params("x", labelrotation=90)
    panel.spines[:].set_visible(False)
    return panel


def signed(largest: float) -> dict[str, Any]:
    return {"cmap": SIGNED, "vmin": -largest, "vmax": largest}


def cloud(panel: Axes, x: Any, y: Any, also_x: Sequence[float] = ()) -> None:
    """Points as the counts in a grid, which is as small for a million and shows no exact value.

    The grid reaches as far as `also_x`.
    """
    counts, across, up = np.histogram2d(
        x, y, [np.histogram_bin_edges(np.r_[x, also_x], BINS), np.histogram_bin_edges(y, BINS)]
    )
    panel.imshow(
        np.log(np.where(counts.T > 0, counts.T, np.nan)),
        cmap=DENSITY,
        vmin=0,
        vmax=np.log(max(counts.max(), 3)),
        extent=(across[0], across[-1], up[0], up[-1]),
        origin="lower",
        aspect="auto",
    )
    panel.use_sticky_edges = False
    panel.autoscale()


def dots(panel: Axes, x: Any, y: Any, look: Look, most: int = 600) -> None:
    """Points that would hide each other are drawn once, on a grid that leaves at most `most`."""
    points = np.column_stack([x, y]).astype(float)
    shown, cells = points, 256.0
    while len(shown) > most:
        grid = cells * (points - points.min(axis=0)) // np.maximum(np.ptp(points, axis=0), 1e-12)
        shown, cells = points[np.unique(grid @ [1024, 1], return_index=True)[1]], cells / 1.4
    panel.plot(*shown.T, **look)


def dot(colour: str = PALE, shape: str = "o", size: float = 5, **more: Any) -> Look:
    return {"color": colour, "marker": shape, "markersize": size, "linestyle": "", **more}
