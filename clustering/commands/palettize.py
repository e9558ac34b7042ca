"""The palettize command."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from clustering.commands.collector import rare_collections
from clustering.commands.errors import plain_errors

if TYPE_CHECKING:
    from clustering.photos.comparison import Outcome

METHODS = ("kmeans", "agglomerative")


class ManyKs(click.Command):
    """Reads `-k 2 4 8` as `-k 2 -k 4 -k 8`: click has no option with any number of values."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelled: list[str] = []
        for argument in args:
            if argument.isdecimal() and re.fullmatch(r"(.* )?-k ?\d+", " ".join(spelled[-2:])):
                spelled.append("-k")
            spelled.append(argument)
        return super().parse_args(ctx, spelled)


@click.command(
    cls=ManyKs,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
    epilog="Example: palettize photo.jpg -k 4 16 --method kmeans",
)
@click.argument("photo", type=click.Path(path_type=Path))
@click.option(
    "-k",
    "ks",
    type=click.IntRange(1, 256),
    multiple=True,
    default=(2, 4, 8, 16),
    metavar="K...",
    help="Numbers of colours.",
)
@click.option("--method", type=click.Choice(METHODS), help="Run only this one.  [default: both]")
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Seed of kmeans.")
@click.option(
    "--batch",
    type=click.IntRange(2),
    default=100,
    metavar="N",
    help="Clusters that agglomerative holds at once. Time grows with it.",
)
@click.option(
    "--out",
    type=click.Path(path_type=Path, file_okay=False),
    default="palettize-out",
    metavar="DIR",
    help="Folder for the pictures.",
)
@plain_errors()
@rare_collections()
def main(
    photo: Path, ks: tuple[int, ...], method: str | None, seed: int, batch: int, out: Path
) -> None:
    """Reduce PHOTO to K colours by clustering its pixels.

    Writes <stem>_<method>_<k>.png for each method and K, and <stem>_comparison.png with all of
    them. The error is the mean squared difference per channel, on a scale of 0 to 255.
    """
    from clustering.photos.comparison import compare

    methods = [method] if method else METHODS
    sheet, notes = compare(
        photo, out, methods, sorted(set(ks)), seed=seed, batch=batch, report=_report
    )
    for note in notes:
        click.echo(click.format_filename(note))
    click.echo(f"Comparison sheet: {click.format_filename(sheet)}")


def _report(outcome: "Outcome") -> None:
    note = "" if outcome.has_palette else "  (RGBA: too many opacities for a palette)"
    click.echo(
        f"{outcome.method:<13}  K = {outcome.k:<3}  error {outcome.error:7.1f}  "
        f"{outcome.seconds:6.3f} s  {click.format_filename(outcome.file_name)}{note}"
    )
