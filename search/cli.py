"""The glyphtune command. Each subcommand imports what it uses, so --help is instant."""

import io
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from clustering.commands.collector import rare_collections
from clustering.commands.errors import plain_errors
from clustering.commands.glyphtext import FORMATS
from search.stopping import resumable
from search.storage.passwords import hide_password

if TYPE_CHECKING:
    from search.storage.database import Database

PATH = click.Path(path_type=Path)


@rare_collections()
def main() -> None:
    hide_password()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a log's encoding may lack a folder's name
    glyphtune(prog_name="glyphtune")


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="glyphtune")
def glyphtune() -> None:
    """Tune the clustering or the reading on labelled data, and read many books."""


def storage_options(command: Callable[..., None]) -> Callable[..., None]:
    for name, metavar, text in (
        ("--out", "DIR", "The folder of the results.  [default: glyphtune-out]"),
        ("--storage-file", "FILE", "A file that holds the storage URL."),
        ("--storage", "URL", "The database.  [default: $GLYPHTUNE_STORAGE, or study.db in --out]"),
    ):
        command = click.option(name, metavar=metavar, help=text)(command)
    return command


@glyphtune.command()
@click.argument("study_file", metavar="[STUDY.toml]", type=PATH, required=False)
@click.option("--data", metavar="DIR", multiple=True, help="Images, boxed pages or a typed book.")
@click.option("--labels", metavar="CSV", multiple=True, help="[default: the one CSV in --data]")
@click.option(
    "--method", multiple=True, help="Built in, or module:name.  [default: average and dbscan]"
)
@click.option("--score", help="ari, work, cer or module:function.  [default: ari]")
@click.option("--trials", type=int, help="Of stage 1, the distance.  [default: 60]")
@click.option("--eps-trials", type=int, help="Of stage 2, EPS.  [default: 60]")
@click.option("--subsets", type=int, help="How many stage 2 averages over.  [default: 50]")
@click.option("--subset-size", type=int, help="[default: 5000, or 2/3 of a smaller set]")
@click.option("--sampler", help="tpe, random, cmaes, qmc or nsgaii.  [default: tpe]")
@click.option("--pruner", help="none, median, halving or hyperband.  [default: none]")
@click.option("--timeout", type=float, metavar="SECONDS", help="Start no more trials after this.")
@click.option("--trial-timeout", type=float, metavar="SECONDS", help="Fail a longer trial.")
@click.option("--holdout", type=float, help="The fraction of images kept from both stages.")
@click.option("--seed", type=int, help="[default: 0]")
@click.option("--from-scratch", is_flag=True, default=None, help="Do not try the default first.")
@click.option("--start-from", metavar="NAME|DIR", help="Try that study's best trials first.")
@click.option("--skip-unreadable", is_flag=True, default=None, help="Leave unreadable files out.")
@click.option("--workers", type=int, help="[default: one for each CPU]")
@click.option("--cpus-per-trial", type=int, help="[default: 1]")
@click.option("--gpus-per-trial", type=float, help="It may be a fraction.  [default: 0]")
@click.option("--address", metavar="RAY", help="HOST:PORT or auto.  [default: an embedded Ray]")
@click.option("--study", metavar="NAME", help="[default: glyphtune]")
@storage_options
@plain_errors()
def run(study_file: Path | None, **options: Any) -> None:
    """Tune on labelled images. Run it again to resume.

    --data, --labels and --method can be repeated. Options override the settings in STUDY.toml.
    Without --data, it tunes on the set from `glyphtune fetch`. With --score cer, it tunes how
    pages are cut and read, on a book's typed pages.
    """
    from search.settings import read_settings

    with resumable():
        settings = read_settings(study_file, options)
        from search.running import run_search

        run_search(settings)


@glyphtune.command()
@click.argument("books", type=PATH, nargs=-1, required=True)
@click.option("--out", type=PATH, metavar="DIR", required=True, help="Gets a folder for each book.")
@click.option("--params", metavar="FILE", help="A params.json.")
@click.option("--like", type=PATH, metavar="RUN", help="Take the letters from an earlier run.")
@click.option("--labels", type=PATH, metavar="CSV", help="The corrections of --like.")
@click.option(
    "--format",
    "formats",
    type=click.Choice(FORMATS),
    multiple=True,
    default=["txt"],
    help="Can be repeated.  [default: txt]",
)
@click.option("--skip-unreadable", is_flag=True, help="Leave unreadable pages out.")
@click.option("--workers", type=click.IntRange(1), help="[default: one for each CPU]")
@click.option("--address", metavar="RAY", help="HOST:PORT or auto.  [default: an embedded Ray]")
@plain_errors()
def apply(**given: Any) -> None:
    """Run glyphsort and glyphtext on many books. Run it again to do what is left.

    Each of BOOKS is a folder of scans, a PDF, a TIFF or a list of images. Every node must find the
    books, --like and --out under the same paths.
    """
    from search.library.options import Options
    from search.workers.pool import Pool

    options = Options(**given)
    with resumable(), Pool(options.address, options.workers) as pool:
        from search.library.applying import apply_to_books  # slow, so Ray starts meanwhile

        apply_to_books(options, pool)


@glyphtune.command()
@click.option("--out", type=PATH, metavar="DIR", default="glyphtune-demo", show_default=True)
@plain_errors()
def demo(out: Path) -> None:
    """Tune on rendered glyphs and sort others, then read a rendered book."""
    from search.demo import run_demo

    run_demo(out)


@glyphtune.command()
@click.option("--to", type=PATH, metavar="DIR", help="[default: $GLYPHTUNE_DATA, or a user folder]")
@click.option("--url", help="A mirror of the commit's .tar.gz archive.")
@plain_errors()
def fetch(to: Path | None, url: str | None) -> None:
    """Download Boruń's 7618 labelled images, and verify them."""
    from clustering.naming.labelled import fetched_folder
    from search.data import fetch as source

    folder = to or fetched_folder()
    is_new = source.fetch(folder, url or source.URL)
    click.echo(f"{'Downloaded' if is_new else 'Found'} and verified the images in {folder}")


@glyphtune.command()
@storage_options
@click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
@plain_errors()
def status(as_json: bool, **where: str | None) -> None:
    """Show each search's data, progress, failures, scores and winner."""
    from search.reports.status import read_status, show_status

    with _database(**where) as database:
        if as_json:
            click.echo(json.dumps(read_status(database), indent=2))
        else:
            show_status(database)


@glyphtune.command()
@storage_options
@click.option("--study", metavar="NAME", help="Needed if the database holds several.")
@click.option("--method", multiple=True, help="Only this one. Can be repeated.  [default: all]")
@plain_errors()
def export(study: str | None, method: tuple[str, ...], **where: str | None) -> None:
    """Rebuild params.json, the logs and the plots from the database alone."""
    from search.reports.export import export
    from search.reports.verdict import advice
    from search.settings import Settings

    out = Path(where["out"] or Settings().out)
    with _database(**where) as database:
        best = export(database, study, out, method)
    click.echo(f"Wrote {out / 'params.json'}\n{advice(best, out / 'params.json')}")


@glyphtune.command()
@storage_options
@click.option("--port", type=click.IntRange(1, 65535), default=8080, show_default=True)
@plain_errors()
def dashboard(port: int, **where: str | None) -> None:
    """Watch the studies in optuna-dashboard, on loopback only: it has no login."""
    from search.reports.server import serve

    serve(_database(**where).url, port)


def _database(storage: str | None, storage_file: str | None, out: str | None) -> "Database":
    from search.settings import Settings
    from search.storage.database import Database
    from search.storage.urls import choose_url

    return Database(choose_url(storage, storage_file, out or Settings().out))
