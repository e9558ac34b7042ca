"""The driver of glyphtune apply. It hands out the books and reports on them."""

import os
from collections import Counter, deque
from collections.abc import Generator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from clustering.errors import InputError
from search.library.book import BookResult, Recipe, process_book
from search.library.options import Options
from search.library.shelf import assign_folders
from search.reports.console import say, show_table
from search.workers.cluster import belongs_to_a_job
from search.workers.pool import REPEATS, NodeLostError, Pool, WorkerLostError

MOST_LISTED = 3  # doubtful pages of a book


def apply_to_books(options: Options, pool: Pool) -> None:
    """Raises InputError after the table if any book has failed."""
    out = options.out.resolve()
    if belongs_to_a_job(out):
        raise InputError(
            "the results would vanish with this Ray job's temporary folder; give an absolute "
            "path for --out, which all nodes share"
        )
    # A pattern such as library/* may match the output on the second run.
    given = (Path(os.path.abspath(book)) for book in options.books if book.resolve() != out)
    if not (books := list(dict.fromkeys(given))):
        raise InputError(f"{options.out}: is the book itself; give another --out")
    recipe, folders = Recipe.of(options), assign_folders(list(filter(Path.exists, books)), out)
    names = {book: folders.get(book, book).name for book in books}
    outcomes: dict[Path, BookResult | str] = {
        book: f"{book}: no such file or folder" for book in books if book not in folders
    }
    with closing(_processed(folders, recipe, pool)) as ended:
        for book, outcome in ended:
            outcomes[book] = outcome
            heading = f"{len(outcomes)}/{len(books)} {names[book]}"
            if isinstance(outcome, str):
                say(f"{heading} failed: {outcome}")
            elif outcome.log:
                say("\n  ".join([heading, *outcome.log]))
    show_table(
        ["Book", "State", "Pages", "Named", "Doubtful pages"],
        ([names[book], *_cells(outcomes[book])] for book in books),
    )
    say(f"The books' folders are in {options.out}")
    if failed := [book for book in books if isinstance(outcomes[book], str)]:
        causes = (f"{names[book]}: {outcomes[book]}" for book in failed)
        raise InputError("\n  ".join([f"{len(failed)} of {len(books)} books failed:", *causes]))


def _processed(
    folders: Mapping[Path, Path], recipe: Recipe, pool: Pool
) -> Generator[tuple[Path, BookResult | str], None, None]:
    """Each book as it ends, with its outcome or the cause of its failure."""
    waiting, crashes = deque(folders), Counter[Path]()
    running: dict[Any, Path] = {}
    try:
        while waiting or running:
            for _ in range(min(pool.size() - len(running), len(waiting))):
                book = waiting.popleft()
                running[pool.start(process_book, book, folders[book], recipe)] = book
            for task in pool.finished(running, timeout=1):
                book = running.pop(task)
                try:
                    yield book, pool.result(task)
                except InputError as error:
                    yield book, str(error)
                except WorkerLostError as loss:
                    crashes[book] += not isinstance(loss, NodeLostError)
                    if crashes[book] < REPEATS:
                        say(f"{folders[book].name} lost its worker, and will be tried again")
                        waiting.append(book)
                    else:
                        yield book, f"its worker died {REPEATS} times: {loss}"
    finally:
        pool.stop(running)


def _cells(outcome: BookResult | str) -> list[str]:
    if isinstance(outcome, str):
        return ["failed"]
    text, pages = outcome.text, outcome.text.doubtful
    listed = "; ".join(pages[:MOST_LISTED]) + "; ..." * (len(pages) > MOST_LISTED)
    doubtful = f"{len(pages)} ({listed})" if pages else "0"
    state = "done" if outcome.log else "done before"
    return [state, str(text.pages), f"{text.named_share:.1%}", doubtful]
