import os
import shutil
from pathlib import Path

# As in a job of the workflow; on small matrices more threads only get in each other's way.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pytest
from support import small_study, write_cohort

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]


@pytest.fixture
def study(tmp_path):
    """A small valid study, with its cohort's files in `tmp_path`."""
    return small_study(write_cohort(tmp_path))


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def faults_of(browser):
    """Opens a page on a phone and on a desk, and lists what a reader would stumble over."""

    def opened(path):
        page, found = browser.new_page(offline=True), []
        page.on("console", lambda message: found.append(message.text))
        page.goto(path.as_uri())
        for width in (390, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            found += page.evaluate(Path(__file__).with_name("legibility.js").read_text("utf-8"))
        page.close()
        return found

    return opened
