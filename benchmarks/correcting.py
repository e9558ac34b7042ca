"""Count the work of naming a page in Chromium: python benchmarks/correcting.py SHARED [SET]

A scripted person knows the true name of every glyph that the page displays, and of no other. A
name is a text and Enter. Any other key or click is an action. Scrolling and looking are free.
"""

import re
import runpy
import shutil
import sys
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from page import launch
from playwright.sync_api import sync_playwright

from clustering.commands.calls import glyphsort, glyphtext
from clustering.naming.labelled import load_labelled
from clustering.results.reading import read_run

WORTH_A_SPLIT = 5  # strays in sight
WHOLE = 0.75  # of a letter's box
FILES = "tiles => tiles.map(tile => tile.title.split(': ')[0])"


class Person:
    def __init__(self, page, truth, budget=10_000):
        self.page, self.truth, self.budget = page, truth, budget
        self.names = self.actions = 0

    def name_clusters(self):
        """From the top: split a cluster that looks mixed, and name it, or skip it if unsure."""
        while self.names + self.actions < self.budget:
            section = self.page.locator("section.cluster:focus-within")
            if not section.count() or section.locator(".name").input_value():
                return
            files = section.locator(".glyph").evaluate_all(FILES)
            votes = Counter(self.truth[file] for file in files if file in self.truth)
            name, most = votes.most_common(1)[0] if votes else (None, 0)
            if votes.total() - most >= WORTH_A_SPLIT and 2 * votes.total() > len(files):
                self.press("F2")
            elif 2 * most >= len(files):
                self.type(name)
            else:
                self.press("Enter")

    def name_single_glyphs(self):
        count = self.page.locator("section.singles .glyph").count()
        for _ in range(min(count, self.budget - self.names - self.actions)):
            [file] = self.page.locator(".glyph:focus").evaluate_all(FILES)
            if file in self.truth:
                self.type(self.truth[file])
            else:
                self.press("ArrowRight")

    def move_strays(self):
        """Those in sight, without opening a fold. Several of one name are selected together."""
        place = 0
        while place < self.page.locator("section.cluster").count():
            section = self.page.locator("section.cluster").nth(place)
            section.scroll_into_view_if_needed()
            name = section.locator(".name").input_value()
            files = section.locator(".glyph").evaluate_all(FILES)
            strays = [file for file in files if self.truth[file] != name]
            place += not strays
            for file in strays:
                if self.truth[file] == self.truth[strays[0]]:
                    self.actions += 1
                    section.get_by_title(re.compile(f"^{re.escape(file)}(: |$)")).click()
            if strays:
                self.type(self.truth[strays[0]])

    def press(self, key):
        self.actions += 1
        self.page.keyboard.press(key)

    def type(self, name):
        self.names += 1
        self.page.keyboard.type(f"{name}\n")

    def download(self):
        with self.page.expect_download() as download:
            self.press("Control+s")
        return download.value.path()


@contextmanager
def opened(run):
    with sync_playwright() as playwright:
        page = launch(playwright).new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(120_000)
        page.goto((run / "result.html").as_uri())
        page.locator("#clusters:not([aria-busy])").wait_for()
        yield page


def enteneller(shared, work):
    """A page whose boxes all say "?", to the share of glyphs that have their true name."""
    scan = shared / "data/fraktur/enteneller.tif"
    true = load_labelled(scan)
    boxes = scan.with_suffix(".box").read_text(encoding="utf-8-sig")
    (work / "enteneller.box").write_text(re.sub(r"(?m)^\S+", "?", boxes))
    glyphsort(shutil.copy(scan, work), work / "run")
    with opened(work / "run") as page:
        person = Person(page, dict(zip(true.glyphs.names, true.labels, strict=True)))
        person.name_clusters()
        person.name_single_glyphs()
        person.move_strays()
        found = read_run(work / "run", person.download()).names.labels()
    return person, f"{np.mean(np.array(found) == np.array(true.labels)):.2%} of the glyphs right"


def true_names(bare, typed):
    """Each bare glyph that covers whole letters of the typed run, and those letters."""
    labels = np.array(typed.names.labels(), object)
    for page in range(len(bare.scans)):
        own, theirs = (np.flatnonzero(run.glyphs.places["page"] == page) for run in (bare, typed))
        boxes, letters = bare.glyphs.places["box"][own, None], typed.glyphs.places["box"][theirs]
        sides = np.minimum(boxes[..., 2:], letters[:, 2:]) - np.maximum(
            boxes[..., :2], letters[:, :2]
        )
        shared = sides.clip(0).prod(2)
        covered = shared > WHOLE * (letters[:, 2:] - letters[:, :2]).prod(1)
        widths = (sides[..., 0] * covered).sum(1) / (boxes[:, 0, 2] - boxes[:, 0, 0])
        for glyph, inside in zip(own[widths > WHOLE], covered[widths > WHOLE], strict=True):
            if all(labels[theirs[inside]]):
                yield bare.glyphs.names[glyph], "".join(labels[theirs[inside]])


def goethe(shared, work):
    """Fifty bare scans, to the errors in their text after 300 names and actions together.

    The person's knowledge comes from a run on the same scans with all their transcriptions.
    """
    book = shared / "data/books/goethe-1809"
    shutil.copytree(book, work / "bare", ignore=shutil.ignore_patterns("*.txt"))
    typed, bare = glyphsort(book, work / "typed").run, glyphsort(work / "bare", work / "run").run
    with opened(work / "run") as page:
        person = Person(page, dict(true_names(bare, typed)), budget=299)
        person.name_clusters()
        person.name_single_glyphs()
        glyphtext(work / "run", work / "text", labels=person.download())
    errors = runpy.run_path(str(shared / "tools/cer"))["cer"](book, work / "text", 1)
    return person, f"{errors:.2%} of the characters wrong"


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    print("| Set | Names | Other actions | Result |\n|---|--:|--:|---|")
    for name, measure in {"enteneller": enteneller, "goethe-1809": goethe}.items():
        if name in (sys.argv[2:] or [name]):
            with tempfile.TemporaryDirectory() as work:
                person, outcome = measure(Path(sys.argv[1]), Path(work))
            print(f"| {name} | {person.names} | {person.actions} | {outcome} |", flush=True)


if __name__ == "__main__":
    main()
