"""The glyphsort command."""

from pathlib import Path

import click

from clustering.commands.errors import plain_errors
from clustering.errors import InputError

PATH = click.Path(path_type=Path)
DEFAULT = click.core.ParameterSource.DEFAULT


@click.command(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.argument("source", metavar="INPUT")
@click.option("--out", type=PATH, metavar="DIR", default="glyphsort-out", help="Where to write.")
@click.option("--params", metavar="published|FILE", help="Boruń's constants, or a params.json.")
@click.option("--method", help="average (the default), dbscan, kmeans, agglomerative, module:name.")
@click.option("--p", type=float, help="The Minkowski order of dbscan, from 1 to inf.")
@click.option("--eps", type=float, help="Where to cut. A larger EPS gives fewer clusters.")
@click.option("-k", type=click.IntRange(1), help="How many clusters kmeans or agglomerative makes.")
@click.option("--labels", type=PATH, metavar="CSV", help="Score against it, or correct --like.")
@click.option("--like", type=PATH, metavar="DIR", help="Sort into the clusters of an earlier run.")
@click.option("--data", type=PATH, metavar="DIR", help="The set that `random` draws from.")
@click.option("--seed", type=click.IntRange(0), default=0, help="For `random` and kmeans.")
@click.option("--skip-unreadable", is_flag=True, help="List unreadable files instead of stopping.")
@click.version_option(package_name="glyphtune")
@plain_errors()
def main(
    source: str,
    out: Path,
    params: str | None,
    method: str | None,
    p: float | None,
    eps: float | None,
    k: int | None,
    labels: Path | None,
    like: Path | None,
    data: Path | None,
    seed: int,
    skip_unreadable: bool,
) -> None:
    """Group scanned characters by shape.

    INPUT is a folder of images, a text file with an image path on each line, a page image with a
    Tesseract .box file beside it, or the word `random`: 5000 drawn from --data or the fetched set.
    """
    from clustering.methods.params import choose_params
    from clustering.naming.labelled import fetched_set
    from clustering.pages.loading import load_source
    from clustering.results.archive import TABLE
    from clustering.results.reading import read_run
    from clustering.results.sort import draw_random, sort

    if data and source != "random":
        raise InputError("--data goes with the INPUT `random` only")
    if labels and labels.resolve() == (out / TABLE).resolve():
        raise InputError(f"{labels} would be overwritten: rename it, or give another --out")
    out_is_default = click.get_current_context().get_parameter_source("out") is DEFAULT
    if like and out_is_default and like.resolve() == out.resolve():
        raise InputError(f"this would replace the earlier run in {like}; give --out")

    earlier = read_run(like, labels) if like else None
    chosen = choose_params(
        params, method, p, eps, k=k, seed=seed, earlier=earlier.params if earlier else None
    )
    path = (data or fetched_set()) if source == "random" else Path(source)
    loaded = load_source(path, skip_unreadable=skip_unreadable, meanwhile=chosen.warm_up)
    if source == "random":
        loaded = draw_random(loaded, seed)
    sorting = sort(loaded, chosen, out, labels=labels, like=earlier)

    for line in sorting.skipped:
        click.echo(f"Skipped {line}", err=True)
    click.echo("\n".join([*sorting.summary, f"Open {out / 'result.html'}"]))
