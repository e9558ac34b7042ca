"""Chromium for tests, and the result page as a user handles it."""

import csv
import re
import shutil
from pathlib import Path

import pytest

OFFLINE_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def browser(missing):
    chromium = shutil.which("chromium")
    if chromium is None:
        missing("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE_FLAGS)


@pytest.fixture
def page(browser):
    """A tab with storage of its own."""
    with browser.new_context() as context:
        yield context.new_page()


class ResultPage:
    """An open result.html. Clusters and glyphs must be on or near the screen to be found."""

    def __init__(self, page, path):
        self.page = page
        page.goto(Path(path).resolve().as_uri())
        self._wait_until_drawn()

    def reload(self):
        self.page.reload()
        self._wait_until_drawn()

    def cluster(self, place):
        """The section of a cluster of two or more glyphs, counted from 0."""
        section = self.page.locator("section.cluster").nth(place)
        section.scroll_into_view_if_needed()
        section.locator(".name").wait_for()
        return section

    def glyph(self, file):
        return self.page.get_by_title(re.compile(rf"^{re.escape(file)}(: |$)".replace("/", r"\/")))

    def rename(self, place, name):
        """Name a cluster. A name that is in use merges the two, so later places shift."""
        field = self.cluster(place).locator(".name")
        field.fill(name)
        field.press("Enter")

    def move(self, files, name):
        self._select(files)
        self.page.locator("#destination").fill(name)
        self.page.get_by_role("button", name="Move", exact=True).click()

    def drop(self, files):
        self._select(files)
        self.page.get_by_role("button", name="Drop").click()

    def download(self):
        """The path of the labels CSV, which lasts as long as the tab."""
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name="Download labels").click()
        return download.value.path()

    def labels(self):
        """The downloaded label of each file, with spreadsheet guards left on."""
        with self.download().open(encoding="utf-8-sig", newline="") as file:
            return {row["Filename"]: row["Cluster"] for row in csv.DictReader(file)}

    def _select(self, files):
        for file in files:
            self.glyph(file).click()

    def _wait_until_drawn(self):
        self.page.locator("#clusters:not([aria-busy])").wait_for()
