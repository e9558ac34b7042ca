"""Running each method for each K on one photo, and writing the pictures and their sheet."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from clustering.errors import InputError
from clustering.files.outputs import digest, writing
from clustering.photos.photo import Photo, read_photo
from clustering.photos.reduction import reduce_colours
from clustering.photos.sheet import Panel, comparison_sheet, thumbnail
from clustering.points.agglomerative import agglomerate
from clustering.points.assignment import THREADS
from clustering.points.kmeans import kmeans
from clustering.points.partition import Partition

PIXELS_AT_ONCE = 50_000_000  # over all threads, to bound memory
WARM_UP_SIDE = 256
COMPRESSION = 3  # zlib's default of 6 takes longer than K-means


class Outcome(NamedTuple):
    method: str
    k: int
    error: float
    seconds: float
    file_name: str
    has_palette: bool
    panel: Panel


def compare(
    path: Path,
    folder: Path,
    methods: Sequence[str],
    ks: Sequence[int],
    *,
    seed: int,
    batch: int,
    report: Callable[[Outcome], None],
) -> tuple[Path, list[str]]:
    """Write a picture for each method and K, and report each in turn.

    Returns the sheet's path, and notes on the earlier files that were kept.
    """
    photo = read_photo(path)
    names = {(k, method): f"{path.stem}_{method}_{k}.png" for k, method in product(ks, methods)}
    sheet_name = f"{path.stem}_comparison.png"
    _check_targets(path, [folder / name for name in (*names.values(), sheet_name)])
    algorithms: dict[str, Callable[..., Partition]] = {
        "kmeans": partial(kmeans, seed=seed),
        "agglomerative": partial(agglomerate, batch=batch),
    }

    def run(job: tuple[int, str]) -> Outcome:
        k, method = job
        began = time.perf_counter()
        image, palette, error = reduce_colours(photo, partial(algorithms[method], k=k))
        seconds = time.perf_counter() - began
        image.save(stage / names[job], compress_level=COMPRESSION)
        panel = Panel(f"{method}, K = {k}: error {error:.1f}", thumbnail(image), palette)
        return Outcome(method, k, error, seconds, names[job], image.mode == "P", panel)

    with writing(folder, f"palettize {digest(path)}") as (stage, notes):
        # Load or compile the kernels now, so that the times leave that out.
        corner = Photo(photo.colours[:WARM_UP_SIDE, :WARM_UP_SIDE], None, None)
        for method in methods:
            reduce_colours(corner, partial(algorithms[method], k=1))
        rows: dict[int, list[Panel]] = {k: [] for k in ks}
        with ThreadPoolExecutor(_threads(photo)) as pool:
            for outcome in pool.map(run, names):
                report(outcome)
                rows[outcome.k].append(outcome.panel)
        sheet = comparison_sheet(_original(photo), list(rows.values()))
        sheet.save(stage / sheet_name, compress_level=1, icc_profile=photo.profile)
    return folder / sheet_name, notes


def _check_targets(path: Path, targets: Sequence[Path]) -> None:
    for target in targets:
        if target.exists() and target.samefile(path):
            raise InputError(f"{target}: this is the photo itself; choose another --out")


def _threads(photo: Photo) -> int:
    height, width, _ = photo.colours.shape
    return max(min(THREADS, PIXELS_AT_ONCE // (height * width)), 1)


def _original(photo: Photo) -> Panel:
    height, width, channels = photo.colours.shape
    image = Image.fromarray(photo.colours if channels > 1 else photo.colours[..., 0])
    if photo.alpha is not None:
        image.putalpha(Image.fromarray(photo.alpha))
    return Panel(f"original, {width} x {height}", thumbnail(image))
