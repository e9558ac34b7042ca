"""Character errors on whole books with three typed pages, beside Tesseract.

    python benchmarks/books.py SHARED [BOOK...] [--tesseract] [--keep DIR] [--params FILE]

SHARED holds data/books and tools/cer. Times are of the whole commands, on all cores.
"""

import argparse
import math
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from timing import BIN

TYPED = 3
MODELS = {
    "clauren-1815": "frk",
    "french-18c": "fra",
    "goethe-1809": "frk",
    "greek-zonaras-1870": "grc",
    "hobbes-1668": "lat",
    "incunable-2col-woodcuts": "Fraktur",
}


def with_typed_pages(book, folder):
    """Copy the scans, and the truth of the first pages only. Returns the scans."""
    folder.mkdir(parents=True, exist_ok=True)
    truths = sorted(path for path in book.iterdir() if path.suffix in (".txt", ".xml"))
    scans = sorted(set(book.iterdir()) - set(truths))
    for path in scans + truths[:TYPED]:
        shutil.copyfile(path, folder / path.name)
    return [folder / scan.name for scan in scans]


def seconds(*commands):
    start = time.perf_counter()
    for command in commands:
        subprocess.run(command, check=True, stdout=sys.stderr)
    return time.perf_counter() - start


def read_with_glyphtune(scans, work, options=()):
    sort = [BIN / "glyphsort", scans, "--out", work / "run", *options]
    return seconds(sort, [BIN / "glyphtext", work / "run", "--out", work / "text"])


def read_with_tesseract(scans, model, out):
    """A process with one thread on each core, each loading its model once: its quickest way."""
    out.mkdir(parents=True, exist_ok=True)
    cores = len(os.sched_getaffinity(0))

    def read(core):
        own, listing = scans[core::cores], out / f"{core}.list"
        listing.write_text("".join(f"{scan}\n" for scan in own))
        command = ["tesseract", listing, "stdout", "-l", model]
        env = os.environ | {"OMP_THREAD_LIMIT": "1"}
        text = subprocess.run(command, env=env, check=True, capture_output=True, text=True).stdout
        for scan, page in zip(own, text.split("\f"), strict=False):
            (out / f"{scan.stem}.txt").write_text(page)

    start = time.perf_counter()
    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(read, range(min(cores, len(scans)))))
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("books", nargs="*", default=list(MODELS))
    parser.add_argument("--tesseract", action="store_true")
    parser.add_argument("--keep", type=Path, help="Leave the runs and the text here.")
    parser.add_argument("--params")
    given = parser.parse_args()
    cer = runpy.run_path(str(given.shared / "tools/cer"))["cer"]
    options = ["--params", given.params] if given.params else []
    rows = []
    with tempfile.TemporaryDirectory() as temporary:
        for name in given.books:
            book, work = given.shared / "data/books" / name, Path(given.keep or temporary, name)
            scans = with_typed_pages(book, work / "scans")
            took = read_with_glyphtune(work / "scans", work, options)
            results = [(cer(book, work / "text"), took)]
            if given.tesseract:
                took = read_with_tesseract(scans, MODELS[name], work / "tesseract")
                results.append((cer(book, work / "tesseract"), took))
            rows.append([rate for rate, _ in results])
            cells = (f"{rate:.2%} in {took:.1f} s" for rate, took in results)
            print(f"| {name} | {len(scans)} |", " | ".join(cells), "|", flush=True)
    means = (math.prod(column) ** (1 / len(rows)) for column in zip(*rows, strict=True))
    print("| Geometric mean | |", " | ".join(f"{mean:.2%}" for mean in means), "|")


if __name__ == "__main__":
    main()
