"""The one way to make a figure: panels that each stand alone, set like words in a paragraph.

No panel is wider than one column of a journal, and a file is at most two columns wide. The page
takes the panels apart again, so a phone shows them below each other at their full size.
Lengths are in points.
"""

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FixedFormatter, FixedLocator, MaxNLocator, NullLocator
from matplotlib.transforms import Bbox, ScaledTranslation

from cohortgraph.data.results import write_table
from cohortgraph.report.drawing import text
from cohortgraph.report.drawing.text import SIZE, SMALL
from cohortgraph.report.images import PANEL
from cohortgraph.report.palette import BLUE, Look

COLUMN, HALF = 260, 130
GAP = 6  # around a panel's text
TICK = 5  # from an axis to its labels
SCALE = 36  # below a panel, for its colour scale
UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}  # equal results, equal files


def style() -> AbstractContextManager[None]:
    """Whatever a user's matplotlibrc says. Pictures are made and saved within it."""
    own: dict[Any, Any] = {
        "font.family": text.families(),
        "font.sans-serif": ["DejaVu Sans", "Verdana"],  # as wide, for an SVG on other machines
        "font.size": SIZE,
        "axes.titlesize": SIZE,
        "axes.titlelocation": "left",
        "axes.titley": 1,  # or every drawing measures the ticks again
        "axes.titlepad": 4,
        "axes.facecolor": "none",
        "axes.formatter.limits": (-99, 99),
        "axes.formatter.useoffset": False,
        "axes.linewidth": 0.6,
        "axes.prop_cycle": cycler(color=[BLUE]),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "image.interpolation": "none",
        "legend.frameon": False,
        "lines.linewidth": 1.3,
        "lines.markersize": 3.5,
        "pdf.fonttype": 42,
        "svg.fonttype": "none",  # the browser finds glyphs for any script
        "svg.hashsalt": "cohortgraph",
        "text.parse_math": False,  # a $ in a user's label is text
    }
    for axis in ("xtick", "ytick"):
        own |= {f"{axis}.labelsize": SMALL, f"{axis}.major.size": 2.5, f"{axis}.major.pad": 2.5}
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    return matplotlib.rc_context(defaults | own)


@dataclass(frozen=True)
class _Part:
    artist: Axes | Legend
    width: float
    height: float  # of a panel, without its title, labels and scale
    scale: str = ""


class Picture:
    def __init__(self, name: str = "", caption: str = "") -> None:
        self.name, self.caption = name, caption
        self._figure, self._parts = Figure(dpi=144), list[_Part]()

    def panel(
        self,
        title: str = "",
        x: str = "",
        y: str = "",
        *,
        width: float = COLUMN,
        height: float | None = None,
        scale: str = "",
    ) -> Axes:
        """A new panel with these labels. `scale` names the colours of its image."""
        height = height or (140 if width == COLUMN else 90)
        panel = self._figure.add_axes((0, 0, 1, 1), anchor="NW")
        panel.set_title(text.wrapped(title, width - 2 * GAP))
        panel.set_xlabel(x)
        panel.set_ylabel(text.wrapped(y, height + GAP))
        for axis, length in ((panel.xaxis, width - 40), (panel.yaxis, 1.3 * height)):
            axis.set_major_locator(MaxNLocator(2 + int(length / 55), steps=[1, 2, 2.5, 5, 10]))
        self._parts.append(_Part(panel, width, height, scale))
        return panel

    def key(self, looks: Mapping[str, Look], title: str = "") -> None:
        """A legend, which is set like a panel. Labels that start with `_` are kept."""
        labels = [text.shortened(label, COLUMN - 50, SMALL) for label in looks]
        has_lines = any(look.get("linestyle") != "" for look in looks.values())
        handle = 3 if has_lines else 1
        longest = max(text.width(label, SMALL) for label in labels) + (handle + 2) * SMALL
        across = int(np.clip((COLUMN - 2 * GAP) // longest, 1, -(-len(labels) // 3)))
        legend = self._figure.legend(
            [Line2D([], [], **look) for look in looks.values()],
            labels,
            title=text.shortened(title, COLUMN - 3 * GAP),
            loc="upper left",
            alignment="left",
            ncols=across,
            fontsize=SMALL,
            handlelength=handle,
            handletextpad=0.5,
            columnspacing=1.2,
            borderaxespad=0,
        )
        width, height = np.array(legend.get_window_extent().size) * 72 / self._figure.dpi
        self._parts.append(_Part(legend, HALF if width < HALF - GAP else COLUMN, height))

    def figure(self) -> Figure:
        """Set the parts, once. No layout engine stays on, since it would draw everything twice."""
        margins = [_margins(part) for part in self._parts]
        boxes, left, top, bottom = [], 0.0, 0.0, 0.0
        for part, (_, below, above) in zip(self._parts, margins, strict=True):
            if left + part.width > 2 * COLUMN:
                left, top = 0, bottom
            boxes.append(
                Bbox.from_bounds(left, top, part.width, round(part.height + below + above))
            )
            left, bottom = boxes[-1].x1, max(bottom, boxes[-1].y1)
        if boxes:
            self._figure.set_size_inches(*np.divide(Bbox.union(boxes).size, 72))
        for part, box, margin in zip(self._parts, boxes, margins, strict=True):
            part.artist.set_gid(PANEL + "_".join(f"{length:g}" for length in box.bounds))
            _place(self._figure, part, box, margin)
        self._parts = []
        return self._figure

    def write(self, target: Path | IO[bytes], kind: str) -> None:
        self.figure().savefig(target, format=kind, metadata=UNDATED[kind])

    def save(self, folder: Path) -> None:
        for kind in UNDATED:
            self.write(folder / f"{self.name}.{kind}", kind)


def save_pictures(pictures: Iterable[Picture], folder: Path) -> None:
    """`pictures` must be lazy, so that they are made within the style."""
    folder.mkdir()
    captions = []
    with style():
        for picture in pictures:
            picture.save(folder)
            captions.append((picture.name, picture.caption))
    write_table(folder / "captions.tsv", pd.DataFrame(captions, columns=["figure", "caption"]))


def _margins(part: _Part) -> tuple[float, float, float]:
    """The room for text on the left, below and above. Axis labels are pinned beyond the ticks'."""
    if isinstance(panel := part.artist, Legend):
        return GAP, GAP, GAP
    left, below = float(GAP), float(GAP + SCALE * bool(part.scale))
    if panel.axison:
        beside = _fix_ticks(panel.yaxis, part.height, across=True)
        left += beside + text.height(panel.get_ylabel())
        panel.set_xlabel(text.wrapped(panel.get_xlabel(), part.width - left))
        is_turned = bool(panel.xaxis.get_tick_params().get("rotation"))
        under = _fix_ticks(panel.xaxis, part.width - left - 2 * GAP, across=is_turned)
        below += under + text.height(panel.get_xlabel())
        for axis, x, y in ((panel.yaxis, 0, 0.5), (panel.xaxis, 0.5, 0)):
            shift = ScaledTranslation(
                -beside / 72 * (x == 0), -under / 72 * (y == 0), panel.figure.dpi_scale_trans
            )
            axis.set_label_coords(x, y, panel.transAxes + shift)
    return left, below, GAP + text.height(panel.get_title("left")) + 2


def _fix_ticks(axis: Axis, length: float, across: bool) -> float:
    """Keep every so many ticks, so that labels clear each other. Returns the depth they take.

    Labels stand `across` their axis, as those of y do, or along it.
    """
    places = np.array(axis.get_majorticklocs(), float)
    labels = np.array(axis.get_major_formatter().format_ticks(list(places)), object)
    start, stop = axis.get_transform().transform(axis.get_view_interval())
    shares = (axis.get_transform().transform(places) - start) / (stop - start)
    kept = np.flatnonzero(np.abs(shares - 0.5) < 0.5001)
    sizes = np.array([[text.width(each, SMALL), text.height(each, SMALL)] for each in labels])
    along, deep = sizes.reshape(-1, 2).T[:: -1 if across else 1]
    for step in range(1, len(kept) + 1):
        some = kept[::step]
        needed = (along[some][1:] + along[some][:-1]) / 2 + 3 * (not across)
        if (length * np.abs(np.diff(shares[some])) >= needed - 0.01).all():
            kept = some
            break
    axis.set_major_locator(FixedLocator(places[kept].tolist()))
    axis.set_major_formatter(FixedFormatter(labels[kept].tolist()))
    axis.set_minor_locator(NullLocator())
    axis.get_major_ticks()  # made now, in our style, whoever saves the figure
    return TICK + 3 + float(deep[kept].max(initial=-TICK))


def _place(figure: Figure, part: _Part, box: Bbox, margins: tuple[float, float, float]) -> None:
    (left, _, above), size = margins, figure.get_size_inches() * 72

    def shares(x: float, bottom: float, width: float, height: float) -> Any:
        return tuple(np.array([x, size[1] - bottom, width, height]) / np.tile(size, 2))

    if isinstance(panel := part.artist, Legend):
        panel.set_bbox_to_anchor(shares(box.x0 + left, box.y0 + above, 0, 0))
        return
    width = part.width - left - GAP * (1 + panel.axison)
    panel.set_position(shares(box.x0 + left, box.y0 + above + part.height, width, part.height))
    if (over := text.width(heading := panel.get_title("left")) - width - GAP) > 0:
        panel.set_title(heading, x=-over / width)
    if part.scale:
        room = shares(box.x0 + 0.2 * part.width, box.y1 - SCALE, 0.6 * part.width, 5)
        bar = figure.colorbar(
            panel.images[0],
            panel.inset_axes(room, transform=figure.transFigure),
            orientation="horizontal",
            ticks=MaxNLocator(4),
            label=text.shortened(part.scale, part.width - 2 * GAP),
        )
        bar.outline.set_visible(False)
