"""glyphtune demo: the whole product, on glyphs and pages that it renders."""

from pathlib import Path

import click

from clustering import glyphsort, glyphtext
from clustering.naming.labelled import load_labelled
from clustering.results.sort import sort
from search import tune
from search.data.demo import write_set
from search.data.demo_book import write_book
from search.stopping import resumable


def run_demo(out: Path) -> None:
    _tune_and_sort(out)
    _read_a_book(out)


def _tune_and_sort(out: Path) -> None:
    write_set(out / "labelled", 1200, seed=1)
    write_set(out / "new", 1200, seed=2)
    with resumable():
        database = f"sqlite:///{out / 'study.db'}"  # never a database named by the environment
        params = tune(
            out / "labelled", trials=20, eps_trials=20, subsets=10, storage=database, out=out
        )
    sorting = sort(load_labelled(out / "new"), params, out / "sorted")
    click.echo(
        "\n".join(["", f"Clustered {out / 'new'}, which the search never saw:", *sorting.summary])
    )
    click.echo(f"Open {out / 'sorted' / 'result.html'}")


def _read_a_book(out: Path) -> None:
    click.echo(f"\nReading {out / 'book'}, of whose four pages the first two are typed:")
    write_book(out / "book", pages=4, typed=2)
    glyphsort(out / "book", out / "book-sorted")
    report, text = glyphtext(out / "book-sorted", out / "book-text"), out / "book-text/page-4.txt"
    click.echo("\n".join([*report.summary, f"{text} begins:"]))
    click.echo("\n".join(f"    {line}" for line in text.read_text("utf-8").splitlines()[:3]))
