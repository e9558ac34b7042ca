"""The constants of cutting and reading. The defaults are the result of studies/reading.toml.

A cost is minus the logarithm of a chance. A distance of 1 is usual between a print and its sort.
"""

from collections.abc import Mapping
from typing import NamedTuple

from clustering.errors import InputError


class ReadingSettings(NamedTuple):
    thickest_cut: float = 0.449  # in x-heights: no more ink than this is cut through
    shallowest_dip: float = 0.0439  # in x-heights: how far the ink must dip for a cut
    caution: float = 0.0559  # how little the measured variation of prints is trusted
    shape_weight: float = 7.96  # of the likeness to a sort, for a letter of usual size
    least_size: float = 0.171  # added to a glyph's size, so that a comma's shape counts too
    strangeness: float = 2.5  # connected ink this far from every sort is unknown
    cut_cost: float = 0.116  # for each pixel of ink that is cut through
    join_cost: float = 0.411  # for each blank column inside a glyph
    overlap_cost: float = 1.83  # for parting ink from ink over or under it
    noise_cost: float = 17.0  # for passing over as much ink as a usual letter has
    speck_cost: float = 1.52  # for passing over a piece, however small
    context_weight: float = 0.59  # of the letters before
    space_weight: float = 0.727  # of the width of a gap
    glyph_bonus: float = 0.426  # taken off the cost of each glyph

    @classmethod
    def of(cls, stored: Mapping[str, float]) -> "ReadingSettings":
        """From the `reading` of a parameter file. What it leaves out keeps its default."""
        for name, value in stored.items():
            if name not in cls._fields:
                raise InputError(f"no reading parameter {name!r}: choose {', '.join(cls._fields)}")
            if not 0 <= value <= 1000:
                raise InputError(f"the reading parameter {name} must lie from 0 to 1000")
        return cls(**{name: float(value) for name, value in stored.items()})


# What a search covers.
RANGES = {
    "thickest_cut": (0.3, 0.8),
    "shallowest_dip": (0.04, 0.2),
    "caution": (0.05, 1.5),
    "shape_weight": (4.0, 24.0),
    "least_size": (0.1, 1.2),
    "strangeness": (2.0, 3.5),
    "cut_cost": (0.0, 1.0),
    "join_cost": (0.0, 1.5),
    "overlap_cost": (0.0, 6.0),
    "noise_cost": (8.0, 60.0),
    "speck_cost": (0.0, 6.0),
    "context_weight": (0.2, 1.5),
    "space_weight": (0.4, 2.0),
    "glyph_bonus": (0.0, 4.0),
}
