"""The settings of a run, from options, keywords or a TOML file."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any

import msgspec

from clustering.errors import InputError
from clustering.files.text import read_text
from search.data.options import DataSettings

Count = Annotated[int, msgspec.Meta(ge=1, le=1_000_000)]
Seconds = Annotated[float, msgspec.Meta(gt=0)]
SAMPLERS = ("tpe", "random", "cmaes", "qmc", "nsgaii")
PRUNERS = ("none", "median", "halving", "hyperband")
LISTS = ("data", "labels", "method")
PATHS = ("data", "labels", "out", "storage_file")


class Settings(DataSettings, frozen=True):
    method: tuple[str, ...] = ()
    score: str = "ari"
    space: dict[str, Any] = msgspec.field(default_factory=dict)
    trials: Count = 60
    eps_trials: Count = 60
    subsets: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 50
    subset_size: Annotated[int, msgspec.Meta(ge=2)] = 5000
    sampler: str = "tpe"
    pruner: str = "none"
    timeout: Seconds | None = None
    trial_timeout: Seconds | None = None
    from_scratch: bool = False
    start_from: str | None = None
    workers: Count | None = None
    cpus_per_trial: Count = 1
    gpus_per_trial: Annotated[float, msgspec.Meta(ge=0, le=1000)] = 0.0
    address: str | None = None
    storage: str | None = None
    storage_file: str | None = None
    study: Annotated[str, msgspec.Meta(pattern=r"^[\w.+ -]{1,100}$")] = "glyphtune"
    out: str = "glyphtune-out"

    def __post_init__(self) -> None:
        for name, choices in (("sampler", SAMPLERS), ("pruner", PRUNERS)):
            if getattr(self, name) not in choices:
                raise ValueError(f"`{name}` must be one of {', '.join(choices)}")
        if self.gpus_per_trial > 1 and self.gpus_per_trial % 1:
            raise ValueError("`gpus_per_trial` must be a whole number, or less than 1")


def read_settings(file: Path | None, options: dict[str, Any]) -> Settings:
    """Options that are not None override the file. Paths in a file are relative to it."""
    given = _plain({key: value for key, value in options.items() if value not in (None, ())})
    stored = _read_toml(file) if file else {}
    if "storage_file" in given:
        stored.pop("storage", None)
    try:
        return msgspec.convert(stored | given, Settings)
    except msgspec.ValidationError as error:
        raise InputError(f"bad setting: {error}".replace("`$.", "`")) from None


def _read_toml(file: Path) -> dict[str, Any]:
    if file.is_dir():
        raise InputError(f"{file} is a folder, not a TOML file; give images with --data")
    try:
        table = tomllib.loads(read_text(file))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{file}: {error}") from None
    return _plain({key.replace("-", "_"): value for key, value in table.items()}, file.parent)


def _plain(values: dict[str, Any], folder: Path = Path()) -> dict[str, Any]:
    """Paths as strings, and lists even where one item was given."""

    def item(key: str, value: Any) -> Any:
        # `start_from` may also be the name of a study.
        is_path = key in PATHS or (key == "start_from" and (folder / str(value)).exists())
        if is_path and isinstance(value, str | os.PathLike):
            return str(folder / Path(value).expanduser())
        return os.fspath(value) if isinstance(value, os.PathLike) else value

    def listed(value: Any) -> list[Any]:
        return list(value) if isinstance(value, list | tuple) else [value]

    return {
        key: [item(key, each) for each in listed(value)] if key in LISTS else item(key, value)
        for key, value in values.items()
    }
