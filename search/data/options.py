"""The settings that say which data a search uses."""

from typing import Annotated

import msgspec

CER = "cer"  # the score whose data are typed books: it tunes the reading, and not a clustering


class DataSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    data: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    holdout: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0.0
    seed: Annotated[int, msgspec.Meta(ge=0)] = 0
    skip_unreadable: bool = False
