"""What a study was made with: trials with other data, settings or code must never join it."""

from collections.abc import Iterator
from typing import Any

from clustering.errors import InputError

Definition = dict[str, Any]

FORMAT = 1
SETTINGS = ("seed", "subsets", "subset_size", "holdout", "score")
OF_THE_SEARCH = (*SETTINGS, "score_code")
OF_THE_METHOD = ("version", "space", "narrowed", "preprocessing", "code", "helpers")
# What holds for a study that is older than these entries.
IMPLIED = {
    "score": "ari",
    "version": 1,
    "flat": False,
    "narrowed": {},
    "id": "",
    "origin": "",
    "titles": {},
}


def read_definition(study_name: str, stored: dict[str, Any]) -> Definition:
    if stored.get("format", FORMAT) > FORMAT:
        raise InputError(f"{study_name} is from a newer glyphtune; upgrade")
    return IMPLIED | stored


def check_same(search: str, stored: Definition, wanted: Definition, same_method: bool) -> None:
    keys = OF_THE_SEARCH + OF_THE_METHOD * same_method
    differences = [
        *(
            _difference(key, stored[key], wanted.get(key))
            for key in keys
            if key in stored and stored[key] != wanted.get(key)
        ),
        *_differences_in_data(stored["data"], wanted["data"]),
    ]
    if differences:
        raise InputError(
            f"the study {search} was made with other data or settings: {'; '.join(differences)}. "
            f"Give a new --study name; with --start-from {search} it tries this one's best first"
        )


def _difference(key: str, before: Any, now: Any) -> str:
    if key in ("helpers", "score_code") and before is not None and now is not None:
        changed = {name.partition(" ")[0] for name, _ in before.items() ^ now.items()}
        return f"the code of {', '.join(sorted(changed))} has changed"
    return f"{key.replace('_', '-')} was {before}, is now {now}"


def _differences_in_data(
    stored: list[dict[str, Any]], wanted: list[dict[str, Any]]
) -> Iterator[str]:
    if len(stored) != len(wanted):
        yield f"it had {len(stored)} data sets, and now has {len(wanted)}"
        return
    for before, now in zip(stored, wanted, strict=True):
        if before["image_fingerprint"] != now["image_fingerprint"]:
            counts = f"{before['images']} then, {now['images']} now"
            yield f"the images of {now['name']} differ ({counts})"
        elif before["label_fingerprint"] != now["label_fingerprint"]:
            yield f"the labels of {now['name']} differ"
        elif before["weight"] != now["weight"]:
            yield f"{now['name']} had the weight {before['weight']:.3g}, now {now['weight']:.3g}"
