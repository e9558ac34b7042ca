"""The glyphsort command."""

from pathlib import Path
from typing import Any

import click

from clustering.commands.collector import rare_collections
from clustering.commands.errors import plain_errors
from clustering.commands.progress import progress_bar
from clustering.errors import InputError

PATH = click.Path(path_type=Path)
DEFAULT = click.core.ParameterSource.DEFAULT


@click.command(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.argument("source", metavar="INPUT")
@click.option("--out", type=PATH, metavar="DIR", default="glyphsort-out", help="Where to write.")
@click.option("--as", "kind", type=click.Choice(["pages", "glyphs"]), help="[default: by content]")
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
@rare_collections()
def main(source: str, out: Path, **options: Any) -> None:
    """Group scanned characters by shape.

    INPUT holds scanned pages or cut-out glyphs. It is a folder of images, one image, a PDF, a text
    file with an image path on each line, or the word `random`: 5000 glyphs drawn from --data or
    the fetched set. Files with a page's stem may give its boxes, its lines or its text.
    """
    from clustering.commands.calls import glyphsort

    like = options["like"]
    out_is_default = click.get_current_context().get_parameter_source("out") is DEFAULT
    if like and out_is_default and like.resolve() == out.resolve():
        raise InputError(f"this would replace the earlier run in {like}; give --out")
    sorting = glyphsort(source, out, progress=progress_bar, **options)
    for line in sorting.skipped:
        click.echo(f"Skipped {line}", err=True)
    click.echo("\n".join([*sorting.summary, f"Open {out / 'result.html'}"]))
