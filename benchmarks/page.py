"""How fast result pages open and respond in Chromium: python benchmarks/page.py RESULT.html..."""

import shutil
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Browser, Playwright, sync_playwright

RUNS = 3
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def launch(playwright: Playwright) -> Browser:
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


def measure(browser: Browser, path: Path) -> list[float]:
    """Seconds until the screen is painted after opening, naming a cluster, and jumping halfway."""
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        page = context.new_page()

        def open_page() -> None:
            page.goto(path.resolve().as_uri())
            page.wait_for_function("() => !document.querySelector('[aria-busy]')")

        def name_cluster() -> None:
            page.keyboard.type("§\n")

        def jump() -> None:
            page.evaluate(
                "main = document.querySelector('main'), main.scrollTop = main.scrollHeight / 2"
            )

        def seconds(action: Callable[[], None]) -> float:
            start = time.perf_counter()
            action()
            page.evaluate(PAINTED)  # this frame finds the sections near the screen
            page.evaluate(PAINTED)  # and this one draws them
            return time.perf_counter() - start

        return [seconds(action) for action in (open_page, name_cluster, jump)]


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    print(f"| Page (median of {RUNS}) | Size | Open | Name a cluster | Jump halfway |")
    print("|---|--:|--:|--:|--:|")
    with sync_playwright() as playwright:
        browser = launch(playwright)
        for path in map(Path, sys.argv[1:]):
            runs = [measure(browser, path) for _ in range(RUNS)]
            times = (f"{statistics.median(step):.2f} s" for step in zip(*runs, strict=True))
            print(f"| {path} | {path.stat().st_size / 1e6:.1f} MB | {' | '.join(times)} |")


if __name__ == "__main__":
    main()
