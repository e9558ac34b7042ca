"""Whether a result is worth using."""

import math
import shlex
from pathlib import Path

from clustering.methods import BUILT_IN
from clustering.methods.params import Params
from search.data.options import CER
from search.objectives.scores import title_of
from search.storage.results import value_of

CHANCE_UNTUNED = 0.1  # labels are suspect only if the default's ARI is below this
FEWEST_JUDGED = 20  # labels; with fewer, a low ARI may be bad luck
PARTS = {"fresh_subsets": "fresh subsets", "holdout": "the holdout", "whole_set": "held-out pages"}
ROUNDING = 1e-9


def misfit(params: Params) -> str | None:
    """Why the labels seem to be for other images, if they do."""
    if params.score == CER:  # a text that is not its page's was left out before the search
        return None
    tuned = params.scores["fresh_subsets"]["ari_by_set"]
    untuned = params.scores.get("untuned_default", params.scores)["fresh_subsets"]["ari_by_set"]
    for data, after, before in zip(params.data, tuned, untuned, strict=True):
        # Tuning finds some agreement in pure noise, and more in a small set.
        chance = min(max(3 / data["labelled"] ** 0.5, 0.03), 0.3)
        can_tell = data["labelled"] >= FEWEST_JUDGED and data["classes"] > 1
        if can_tell and before < CHANCE_UNTUNED and after < chance:
            return (
                f"the labels of {data['name']} do not go with its shapes (ARI {after:.3f} after "
                "tuning, where 0 is chance); they seem to be for other images"
            )
    return None


def objection(params: Params) -> str | None:
    """Why these parameters are not recommended, or None if they are."""
    if reason := misfit(params):
        return reason
    if params.score == CER:
        return _objection_to_reading(params)
    untuned = params.scores.get("untuned_default", {})
    pairs = [(key, value_of(params.scores[key]), value_of(untuned[key])) for key in untuned]
    for key, after, before in pairs:
        if after < before - ROUNDING:
            return (
                f"glyphsort does better without --params ({title_of(params.score)} {before:.4f} "
                f"against {after:.4f} on {PARTS[key]})"
            )
    if pairs and all(after <= before + ROUNDING for _, after, before in pairs):
        return "tuning gained nothing here, and glyphsort does as well without --params"
    return None


def _objection_to_reading(params: Params) -> str | None:
    """Refuse a gain that luck could give.

    Any change of the settings moves a count of n errors by about the square root of n, and the
    luckiest of some dozens of trials gains twice as much.
    """
    shipped = params.scores["untuned_default"]["whole_set"]
    gain = shipped["value"] - params.scores["whole_set"]["value"]
    books = zip(shipped["by_book"], params.data, strict=True)
    variance = sum(rate / book["characters"] for rate, book in books)
    chance = 2 * math.sqrt(variance) / len(params.data)
    if gain <= ROUNDING:
        return f"the shipped settings read no worse (CER {shipped['value']:.2%})"
    if gain <= chance:
        return (
            f"the CER fell by {100 * gain:.2f} points, and luck can give {100 * chance:.2f} "
            "on so little text, so other pages may well be read no better"
        )
    return None


def advice(params: Params, file: Path) -> str:
    if reason := objection(params):
        return f"Not recommended: {reason}. The parameters are in {file}."
    return f"To use the result: {command(params, file)}"


def command(params: Params, file: Path) -> str:
    named = [] if params.method in BUILT_IN else ["--method", params.method]
    source = "PAGES" if params.score == CER else "IMAGES"
    return shlex.join(["glyphsort", source, "--params", str(file), *named])
