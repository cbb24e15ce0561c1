"""The palette as it looks with each deficiency of colour vision, simulated by ColorAide."""

import re
from itertools import combinations, pairwise

import pytest
from cohortgraph.report import palette
from cohortgraph.report.drawing.marks import SIGNED
from cohortgraph.report.subtypes.explorer import RISING
from coloraide import Color
from matplotlib.colors import TABLEAU_COLORS, to_hex
from support import ROOT

DEFICIENCIES = ("protan", "deutan", "tritan")
CLEARLY_APART = 10  # CIEDE2000, in which about 2 is just noticeable


def seen(colours, deficiency):
    return [Color(to_hex(colour)).filter(deficiency).fit("srgb") for colour in colours]


def nearest(colours, deficiency):
    return min(a.delta_e(b, method="2000") for a, b in combinations(seen(colours, deficiency), 2))


@pytest.mark.parametrize("deficiency", DEFICIENCIES)
def test_every_two_colours_stay_apart(deficiency):
    series = [*palette.COLOURS, palette.GREY, palette.BLACK, palette.PALE, "white"]
    assert nearest(series, deficiency) > CLEARLY_APART
    for size in (0.3, 0.6, 1):
        assert nearest(SIGNED([0.5 - size / 2, 0.5, 0.5 + size / 2]), deficiency) > CLEARLY_APART
    lightness = [colour.convert("lab")["l"] for colour in seen(RISING, deficiency)]
    assert all(higher > lower + 5 for lower, higher in pairwise(lightness))


def test_the_check_refuses_matplotlibs_own_colours():
    usual = list(TABLEAU_COLORS.values())[: len(palette.COLOURS)]
    assert min(nearest(usual, deficiency) for deficiency in DEFICIENCIES) < CLEARLY_APART / 2


def test_colour_is_never_the_only_cue():
    lines = list(palette.looks([*"abcdef", "plain", "ridge"], ["plain", "ridge"]).values())
    for cue in ("color", "linestyle", "marker"):
        assert len({line[cue] for line in lines}) == len(lines)
    many = [palette.look(place) for place in range(36)]
    assert len({(line["color"], line["marker"]) for line in many}) == len(many)


def test_no_figure_brings_colours_of_its_own():
    for path in (ROOT / "workflow/src/cohortgraph/report").rglob("*.py"):
        if path.stem not in ("palette", "marks", "explorer"):
            assert not re.search(r'"#\w{6}"|colormaps', path.read_text("utf-8")), path
