"""The page of the patient network, clicked and typed into in Chromium."""

import numpy as np
import pandas as pd
import pytest
from cohortgraph.report.subtypes.explorer import explorer_page
from sklearn.neighbors import kneighbors_graph

MARKUP = "</script><img src=x onerror=\"document.title='run'\"><!--"
PATIENTS = pd.DataFrame(
    {
        "subtype": [1, 1, 2, 2, 2],
        MARKUP: [MARKUP, None, "$a", "$a", "b"],
        "age": [50.5, 61, np.nan, 70, 44],
        "x": [0, -1, 1, -1, 1],
        "y": [0, 1, 1, -1, -1],
    },
    ["007", "7", MARKUP, "__proto__", "Zoë"],
)
EDGES = pd.DataFrame(
    {"source": ["007", "7", "007"], "target": ["7", "Zoë", MARKUP], "weight": [0.1, 0.2, 0.3]}
)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page, and fails the test if that complains or asks for anything beside itself."""
    page, faults, requests = browser.new_page(offline=True), [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: requests.append(request.url))

    def opened(patients=PATIENTS, edges=EDGES):
        (tmp_path / "page.html").write_text(explorer_page(MARKUP, patients, edges), "utf-8")
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield opened
    page.close()
    assert not faults
    assert requests == [(tmp_path / "page.html").as_uri()]


def centre(page):
    box = page.locator("#nodes").bounding_box()
    return box["width"] / 2, box["height"] / 2


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_a_click_picks_a_patient_and_text_stays_text(show):
    page = show()
    page.mouse.click(*centre(page))
    assert texts(page, "#name") == ["007"]
    assert texts(page, "#facts td") == ["subtype", "1", MARKUP, MARKUP, "age", "50.5"]
    assert texts(page, "#neighbours td") == [MARKUP, "2", "0.300", "7", "1", "0.100"]
    page.click("#neighbours button")
    assert texts(page, "#name") == texts(page, "h1") == [MARKUP]
    assert texts(page, "#facts td")[-1] == "–"
    assert page.locator("img").count() == 0
    page.keyboard.press("Escape")
    assert page.is_hidden("#patient")


def test_typing_finds_the_exact_id_first(show):
    page = show()
    page.click("#search")
    page.keyboard.type("7")
    assert texts(page, "#matches li") == ["7", "007"]
    page.keyboard.press("Enter")
    assert texts(page, "#name") == ["7"]
    page.keyboard.type(".*")
    assert texts(page, "#matches li") == ["No id contains that."]
    page.fill("#search", "ZOË")
    page.click("#matches button")
    assert texts(page, "#name") == ["Zoë"]


def test_dragging_zooming_and_hiding_move_what_a_click_finds(show):
    page = show()
    x, y = centre(page)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 50, y, steps=3)
    page.mouse.up()
    assert page.is_hidden("#patient")
    page.click("#in")
    page.mouse.click(x + 50, y)
    assert page.is_hidden("#patient")
    page.mouse.click(x + 80, y)
    assert page.is_visible("#patient")
    page.click("#whole")
    page.select_option("#colour", index=1)
    assert texts(page, "#legend li") == ["$a (2)", f"{MARKUP} (1)", "b (1)", "missing (1)"]
    page.locator("#legend button").nth(1).click()
    page.mouse.click(x, y)
    assert page.is_hidden("#patient")


def test_zooming_tells_patients_at_one_place_apart(show):
    page = show(PATIENTS.assign(x=[0, 0, 1, -1, 1], y=[0, 0, 1, -1, -1]))
    x, y = centre(page)
    page.mouse.move(x, y)
    page.mouse.wheel(0, -1600)
    for offset, name in ((0, "007"), (58, "7")):
        page.mouse.click(x - 0.9 * offset, y + 0.83 * offset)
        assert texts(page, "#name") == [name]


def test_thousands_of_patients_can_be_searched(show):
    random, count = np.random.default_rng(0), 5000
    ids = np.array([f"P{number:04}" for number in range(count)])
    patients = pd.DataFrame(random.normal(size=(count, 3)), ids, ["age", "x", "y"])
    patients["site"] = [f"site {number % 50}" for number in range(count)]
    arcs = kneighbors_graph(patients[["x", "y"]], 5).tocoo()
    edges = pd.DataFrame({"source": ids[arcs.row], "target": ids[arcs.col], "weight": arcs.data})
    page = show(patients, edges)
    assert [text.endswith("(1,000)") for text in texts(page, "#legend li")] == [True] * 5
    page.fill("#search", "p4")
    assert texts(page, "#matches li")[-1] == "and 988 more"
    page.press("#search", "Enter")
    assert set(ids[arcs.col[arcs.row == 4000]]) <= set(texts(page, "#neighbours button"))
    page.select_option("#colour", "site")
    assert texts(page, "#legend li")[-1] == "all others (3,800)"
