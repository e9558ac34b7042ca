"""Time and memory from scan to text on 1, 50 and 500 pages, beside Tesseract.

    python benchmarks/long_book.py SHARED [--pages N...] [--formats] [--no-tesseract] [--keep DIR]

The pages are those of hobbes-1668, each turned, stretched and inked in its own way.
"""

import argparse
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import psutil
from books import MODELS, TYPED, read_with_tesseract
from PIL import Image
from timing import BIN

BOOK = "hobbes-1668"
FORMATS = ("page", "alto", "box", "lines", "specimen")


def write_page(original, target, seed):
    rng, grey = np.random.default_rng(seed), np.asarray(Image.open(original).convert("L"))
    size = grey.shape[::-1]
    move = cv2.getRotationMatrix2D(np.divide(size, 2), rng.uniform(-1, 1), rng.uniform(0.97, 1))
    soft = cv2.blur(cv2.warpAffine(grey, move, size, borderValue=255), (3, 3))
    paper = soft > rng.integers(98, 158) + rng.integers(-30, 30, grey.shape, np.int16)
    Image.fromarray(paper).save(target, compression="group4", dpi=(300, 300))


def make_book(shared, folder, count):
    originals = sorted((shared / "data/books" / BOOK).glob("*.tif"))
    originals = [originals[n % len(originals)] for n in range(1, count + 1)]  # 0 is the title
    scans = [folder / f"{n:04}.tif" for n in range(count)]
    if not folder.exists():
        folder.mkdir(parents=True)
        with ProcessPoolExecutor() as pool:
            list(pool.map(write_page, originals, scans, range(count)))
        for original, scan in zip(originals[:TYPED], scans, strict=False):
            shutil.copyfile(original.with_suffix(".txt"), scan.with_suffix(".txt"))
    return scans


def measure(program, *arguments):
    """Seconds, the peak memory in MB of all its processes together, and what it printed."""
    start, peak = time.perf_counter(), 0
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    process = psutil.Popen([BIN / program, *arguments], text=True, **pipes)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_full_info().pss for each in family))
        with suppress(psutil.TimeoutExpired):
            process.wait(min(0.1 + (time.perf_counter() - start) / 10, 1))  # looking takes CPU too
    assert process.returncode == 0
    return time.perf_counter() - start, peak / 1e6, process.stdout.read()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--pages", type=int, nargs="+", default=[1, 50, 500])
    parser.add_argument("--formats", action="store_true", help="Time the other formats too.")
    parser.add_argument("--no-tesseract", action="store_true")
    parser.add_argument("--keep", type=Path, help="Leave the pages and the runs here.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        for count in given.pages:
            work = Path(given.keep or temporary, str(count))
            scans, run = make_book(given.shared, work / "scans", count), work / "run"
            steps = {
                "`glyphsort`": ("glyphsort", work / "scans", "--out", run),
                "`glyphtext`": ("glyphtext", run, "--out", work / "txt"),
            }
            for name in FORMATS if given.formats else ():
                steps[f"`--format {name}`"] = (
                    "glyphtext",
                    run,
                    "--format",
                    name,
                    "--out",
                    work / name,
                )
            if given.formats and count < 500:  # with one book, it is the two commands on one core
                steps["`glyphtune apply`"] = (
                    "glyphtune",
                    "apply",
                    work / "scans",
                    "--out",
                    work / "all",
                )
            times = []
            for name, command in steps.items():
                took, memory, output = measure(*command)
                times.append(took)
                print(
                    f"| {count} | {name} | {took:.1f} s, {memory:.0f} MB |",
                    output.partition("\n")[0],
                    flush=True,
                )
            if not given.no_tesseract:
                took = read_with_tesseract(scans, MODELS[BOOK], work / "tesseract")
                print(
                    f"| {count} | Tesseract | {took:.1f} s ({took / sum(times[:2]):.1f}x) |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
