"""The glyphtext command."""

from pathlib import Path

import click

from clustering.commands.collector import rare_collections
from clustering.commands.errors import plain_errors
from clustering.commands.progress import progress_bar

PATH = click.Path(path_type=Path)
FORMATS = ("txt", "page", "alto", "box", "lines", "specimen")


@click.command(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.argument("run", type=PATH)
@click.option("--labels", type=PATH, metavar="CSV", help="The download from the run's page.")
@click.option("--format", type=click.Choice(FORMATS), default="txt", help="What to write.")
@click.option("--out", type=PATH, metavar="DIR", default="glyphtext-out", help="Where to write.")
@click.option("--params", metavar="FILE", help="A params.json.  [default: that of the run]")
@click.version_option(package_name="glyphtune")
@plain_errors()
@rare_collections()
def main(run: Path, labels: Path | None, format: str, out: Path, params: str | None) -> None:
    """Write the text of the pages that glyphsort has sorted into the folder RUN.

    Letters get their names from typed pages, from boxes, from --like, and from --labels.
    """
    from clustering.commands.calls import glyphtext

    report = glyphtext(run, out, labels=labels, format=format, params=params, progress=progress_bar)
    click.echo("\n".join([*report.summary, f"Wrote {out}"]))
