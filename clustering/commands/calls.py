"""glyphsort and glyphtext as Python functions. Their keywords are the commands' options."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from clustering.books.kinds import needs_cutting
from clustering.books.work import Progress, Work
from clustering.errors import InputError
from clustering.methods.method import Method
from clustering.methods.params import Params, choose_params, find_params
from clustering.naming.labelled import fetched_set
from clustering.pages.loading import load_source
from clustering.results.archive import TABLE
from clustering.results.reading import read_run
from clustering.results.sort import draw_random, sort
from clustering.results.sorting import Sorting

if TYPE_CHECKING:
    from clustering.books.text import Report

PathLike = str | os.PathLike[str]


def glyphsort(
    source: PathLike,
    out: PathLike = "glyphsort-out",
    *,
    kind: str | None = None,
    params: Params | PathLike | None = None,
    method: str | Method | None = None,
    p: float | None = None,
    eps: float | None = None,
    k: int | None = None,
    labels: PathLike | None = None,
    like: PathLike | None = None,
    data: PathLike | None = None,
    seed: int = 0,
    skip_unreadable: bool = False,
    parallel: bool = True,
    progress: Progress | None = None,
) -> Sorting:
    """Write the run folder `out`. The result's `summary` holds the lines that the command prints.

    `kind` is the option --as. With `parallel`, the process forks to use every core.
    """
    out, csv, is_random = Path(out), Path(labels) if labels else None, source == "random"
    if data and not is_random:
        raise InputError("--data goes with the INPUT `random` only")
    if csv and csv.resolve() == (out / TABLE).resolve():
        raise InputError(f"{csv} would be overwritten: rename it, or give another --out")
    if csv:
        csv.open().close()  # a slip in its name should show before a book is cut
    earlier = read_run(Path(like), csv) if like else None
    chosen = choose_params(
        params, method, p, eps, k=k, seed=seed, earlier=earlier.params if earlier else None
    )
    path = Path((data or fetched_set()) if is_random else source)
    if not is_random and needs_cutting(path, kind):
        from clustering.books.sorting import sort_pages

        return sort_pages(
            path,
            chosen,
            out,
            Work(parallel, progress),
            labels=csv,
            like=(Path(like), earlier) if like and earlier else None,
            skip_unreadable=skip_unreadable,
        )
    warm_up = chosen.warm_up if parallel else None
    loaded = load_source(path, skip_unreadable=skip_unreadable, meanwhile=warm_up)
    if is_random:
        loaded = draw_random(loaded, seed)
    return sort(loaded, chosen, out, labels=csv, like=earlier)


def glyphtext(
    run: PathLike,
    out: PathLike = "glyphtext-out",
    *,
    labels: PathLike | None = None,
    format: str = "txt",
    params: Params | PathLike | None = None,
    parallel: bool = True,
    progress: Progress | None = None,
) -> "Report":
    """Write the text of a run's pages to `out`. The result has a `summary` to print."""
    from clustering.books.text import write_text

    reading = find_params(params).reading if params else None
    work, csv = Work(parallel, progress), Path(labels) if labels else None
    return write_text(Path(run), Path(out), format, work, csv, reading)
