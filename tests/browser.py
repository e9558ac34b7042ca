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


@pytest.fixture
def show(page, tmp_path):
    """Opens the page of `make_sorting(...)`. A script error or a request fails the test."""
    from clustering.results.page.render import render_page
    from sortings import make_sorting

    problems = []
    page.set_default_timeout(15_000)
    page.on("pageerror", problems.append)
    page.on("request", lambda sent: sent.url.startswith("file:") or problems.append(sent.url))

    def show(*args, **kwargs):
        path = tmp_path / "result.html"
        path.write_text(render_page(make_sorting(*args, **kwargs), tmp_path), encoding="utf-8")
        return ResultPage(page, path)

    yield show
    assert not problems


def files_in(section):
    return section.get_by_role("option").evaluate_all("tiles => tiles.map(tile => tile.title)")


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

    def rows(self):
        """The rows of the download, with spreadsheet guards left on."""
        with self.download().open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def labels(self):
        """The downloaded label of each file that is not set aside."""
        return {row["Filename"]: row["Cluster"] for row in self.rows() if row["Cluster"]}

    def names(self):
        """The download in short: #3 for cluster-3, a? for a suggestion, (noise) for a mark."""

        def short(row):
            is_suggested = row["Source"].startswith("suggested")
            label = row["Cluster"].replace("cluster-", "#") + "?" * is_suggested
            return label or f"({row['Source'].split()[-1]})"

        return " ".join(map(short, self.rows()))

    def press(self, keys):
        for key in keys.split():
            self.page.keyboard.press(key)

    def view(self, name):
        self.page.locator("#show").select_option(name)

    @property
    def status(self):
        return self.page.locator("#status").inner_text()

    def _select(self, files):
        for file in files:
            self.glyph(file).click()

    def _wait_until_drawn(self):
        self.page.locator("#clusters:not([aria-busy])").wait_for()
