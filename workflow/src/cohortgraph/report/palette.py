"""The one palette. Colour-blind readers can tell all of it apart, and shapes and dashes help."""

from collections.abc import Iterable, Sequence
from typing import Any

# Okabe and Ito's colours, with an indigo for their pink, which looks like orange in tritanopia.
BLUE, RED, GREEN, INDIGO, YELLOW, SKY = COLOURS = (
    *("#0072B2", "#D55E00", "#009E73"),
    *("#332288", "#E69F00", "#56B4E9"),
)
GREY, BLACK, PALE = "#666666", "#000000", "#CCCCCC"
DARK = (BLUE, RED, GREEN, INDIGO)  # text on these is white
SHAPES = "os^Dv*"
DASHES = ("-", (0, (5, 1.5)), (0, (5, 1.2, 1, 1.2)), (0, (2, 1)), (0, (8, 2)), (0, (3, 3)))

Look = dict[str, Any]  # the properties of a matplotlib line
RIVAL_LOOKS: tuple[Look, Look] = (
    {"color": GREY, "linestyle": ":", "marker": "x"},
    {"color": BLACK, "linestyle": (0, (1, 2.5)), "marker": "+"},
)


def look(place: int) -> Look:
    """Neighbours differ in colour, shape and dashes, and no two of the first 36 are alike."""
    turn, colour = divmod(place, len(COLOURS))
    shape = (colour + turn) % len(SHAPES)
    return {"color": COLOURS[colour], "linestyle": DASHES[shape], "marker": SHAPES[shape]}


def looks(names: Iterable[str], baselines: Sequence[str] = ()) -> dict[str, Look]:
    """A look for each name. The baselines, the plainer first, are grey and black."""
    names, rivals = list(names), dict(zip(baselines, RIVAL_LOOKS, strict=False))
    own = [name for name in names if name not in rivals]
    return {name: rivals.get(name) or look(own.index(name)) for name in names}
