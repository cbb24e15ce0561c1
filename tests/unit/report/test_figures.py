"""Figures and tables of awkward labels and large data, as files and in Chromium."""

import io
import warnings

import numpy as np
import pandas as pd
import pytest
from cohortgraph.networks.labelled import Labelled
from cohortgraph.report import page
from cohortgraph.report.blocks import MOST_ROWS, Finding, Image, Section, Table, render
from cohortgraph.report.drawing import marks, text
from cohortgraph.report.drawing.genes import subnetworks
from cohortgraph.report.drawing.networks import networks_picture
from cohortgraph.report.drawing.picture import HALF, Picture, style
from cohortgraph.report.images import image
from cohortgraph.report.palette import look, looks
from cohortgraph.report.rivals import Contest, leading
from cohortgraph.report.words import p_text
from markupsafe import Markup

LONG = "a_very_long_name_from_a_survey_export_WITH_WIDE_LETTERS_item_"
ODD = ["_first", "</text><b>$\\x$", "1.23456", f"{LONG}1", f"{LONG}2"]
RANDOM = np.random.default_rng(0)


def shown(make):
    with style():
        (picture := make()).write(svg := io.BytesIO(), "svg")
    return image(svg.getvalue(), picture.caption)


def write_page(path, section):
    empty = {"truths": {}, "cohorts": {}, "paragraphs": [], "references": [], "versions": {}}
    taken = Table("", [], [])
    html = render("report.html", name="x", sections={"a": section}, time_taken=taken, **empty)
    path.write_text(html, "utf-8")
    return path


def awkward():
    picture = Picture()
    panel = picture.panel(LONG * 2, LONG, LONG, width=HALF)
    marks.line(panel, [1e-7, 3e-7], [1e9, 1e9 + 2], look(0))
    picture.key(looks(ODD), LONG * 2)
    rows = pd.DataFrame({"estimate": 0.6, "lower": 0.5, "upper": 0.7}, ODD)
    marks.forest(picture, rows, "AUC", 0.5)
    marks.bars(picture, [name * 2 for name in ODD], range(5), "Share")
    return picture


def large_network():
    names = [f"{LONG}{node}" for node in range(1500)]
    return networks_picture(
        "", {"all": Labelled(RANDOM.normal(size=(1500, 1500)), names, False)}, 60
    )


def many_genes():
    genes = pd.DataFrame(RANDOM.random((5000, 3)), columns=["score", "x", "y"])
    genes = genes.assign(gene=[f"GENE{gene}" for gene in genes.index], role="member")
    edges = pd.DataFrame(RANDOM.choice(genes["gene"], (200_000, 2)), columns=["source", "target"])
    return subnetworks("", "", {"module": (genes, edges)})


def many_points():
    picture = Picture()
    marks.cloud(panel := picture.panel(), *RANDOM.normal(size=(2, 200_000)))
    marks.dots(panel, *RANDOM.normal(size=(2, 50_000)), marks.dot())
    return picture


def test_awkward_labels_and_large_data_make_a_small_and_legible_page(tmp_path, faults_of):
    images = list(map(shown, (awkward, large_network, many_genes, many_points)))
    wide = Table(
        "Wide",
        ["", *(f"model_{n}" for n in range(30))],
        [["a", *["0.81 (0.74 to 0.87)"] * 30]] * 500,
    )
    section = Section([Finding("q", "h", "e")], ["Raise `folds`."], images, [wide])
    path = write_page(tmp_path / "page.html", section)
    assert faults_of(path) == []
    assert max(len(each.panels) for each in images) < 120_000
    html = path.read_text("utf-8")
    for part in (">_first<", "&lt;/text&gt;&lt;b&gt;$\\x$", ">1.23456<", "item_1<", "item_2<"):
        assert part in images[0].panels
    assert "Raise <code>folds</code>." in html
    assert f"the first {MOST_ROWS} of 500 rows" in html
    assert html.count("(0.74 to 0.87)") == 30 * MOST_ROWS


def test_the_check_of_legibility_finds_each_fault(tmp_path, faults_of):
    def crowded():
        picture = Picture()
        panel = picture.panel()
        for place, words, size in (
            (0.5, "one", 8),
            (0.51, "two", 8),
            (0.2, "tiny", 4),
            (1, LONG, 8),
        ):
            panel.text(place, place, words, size=size)
        return picture

    too_wide = Image(Markup('<p style="min-width: 500px">x</p>'), "")
    section = Section([Finding("q", "h", "e")], images=[shown(crowded), too_wide])
    found = " ".join(faults_of(write_page(tmp_path / "page.html", section)))
    for fault in ('"two" covers "one"', '"tiny" is too small', "leaves its panel", "scrolls"):
        assert fault in found


def test_a_pdf_has_glyphs_for_chinese_labels():
    if len(text.families()) < 3:
        pytest.skip("no font with Chinese is installed")
    with style(), warnings.catch_warnings(action="error"):  # matplotlib warns of a missing glyph
        (picture := Picture()).panel("基因 αβ Ж")
        picture.write(pdf := io.BytesIO(), "pdf")
    assert pdf.getvalue().count(b"/FontFile") >= 2
    assert b"LastResort" not in pdf.getvalue()


@pytest.mark.filterwarnings("ignore:Glyph 1 ")
def test_a_control_character_in_a_label_does_not_stop_the_page():
    def labelled():
        (picture := Picture()).panel("a\x01b")
        return picture

    assert ">ab<" in shown(labelled).panels


def test_a_section_leaves_out_the_figures_that_it_has_no_room_for():
    images = [Image(Markup("x" * size), "") for size in (500, 30, 30)]
    for room, kept in ((10, 1), (540, 2), (560, 3)):
        section = page.with_images(Section(), images, room, "there")
        assert section.images == images[:kept]
        assert any("only in `there`" in note for note in section.notes) == (kept < 3)


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        ("better better unclear unclear", "a beats both plain and ridge."),
        ("better unclear better worse", "a and b beat plain, but not ridge."),
        ("unclear better unclear unclear", "a beats ridge, but not plain."),
        (
            "unclear worse worse worse",
            "No model is shown to beat plain or ridge. b does worse than plain.",
        ),
    ],
)
def test_a_headline_says_who_beats_whom(verdicts, expected):
    pairs = pd.MultiIndex.from_product([["a", "b"], ["p", "r"]])
    scores = pd.DataFrame({"estimate": [0.7, 0.8, 0.5, 0.9]}, ["a", "b", "p", "r"])
    against = pd.DataFrame({"verdict": verdicts.split()}, pairs)
    contest = Contest(scores, against, {"p": "plain", "r": "ridge"}, "model")
    assert contest.headline() == expected
    assert contest.gist("AUC") == "AUC: 0.80 for b, 0.50 for plain, 0.90 for ridge."


def test_of_many_models_the_highest_are_drawn_with_the_baselines():
    names, note = leading(pd.Series([3, 1, 4, 5, 9, 2, 6, 8, 0], list("abcdefghp")), ["p"])
    assert (names, "6 highest of 8" in note) == (list("acdeghp"), True)


def test_small_p_values_read_as_powers_of_ten():
    assert list(map(p_text, (0.0312, 1.64e-8, np.nan))) == ["0.031", "1.6×10⁻⁸", "–"]
