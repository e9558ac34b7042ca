"""Downloading Boruń's labelled images. They have no licence, so glyphtune does not ship them."""

import http.client
import tarfile
import tempfile
import urllib.request
from pathlib import Path, PurePosixPath

from clustering.errors import InputError
from clustering.naming.labelled import load_labelled
from search.data.datasets import LabelledSet

COMMIT = "608582e30a7573ab9734597799bf124145545f8f"
URL = f"https://github.com/CakePL/SUS_Clustering/archive/{COMMIT}.tar.gz"
FOLDER = ("optimization", "data")
# Of the decoded content, since GitHub does not promise the same bytes for an archive.
FINGERPRINTS = {
    "image_fingerprint": "acd1432a4e87c36ee5093d8edbdee80f08bb7a0a6e0d23d22010eccd929a60ca",
    "label_fingerprint": "baec036f23d285bcf24549875c79380f194c4430d8e138045c9fe085e37f0f29",
}
MAX_BYTES = 100_000_000  # the set has about 3 MB


def fetch(folder: Path, url: str = URL) -> bool:
    """Put the verified set in `folder`. Return False if it was there already."""
    if folder.exists() and any(folder.iterdir()):
        if not _is_the_set(folder):
            raise InputError(f"{folder} holds something else; empty it, or give another --to")
        return False
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".fetching-", dir=folder.parent) as temporary:
        stage = Path(temporary, "set")
        stage.mkdir()
        try:
            _unpack(url, stage)
        except (
            OSError,
            ValueError,
            EOFError,
            tarfile.TarError,
            http.client.HTTPException,
        ) as error:
            raise InputError(
                f"cannot download {url}: {error}. To use a local copy, give --data DIR or set "
                "GLYPHTUNE_DATA"
            ) from None
        if not _is_the_set(stage):
            raise InputError(f"{url} does not hold the expected images and labels")
        stage.replace(folder)
    return True


def _unpack(url: str, folder: Path) -> None:
    size = 0
    with (
        urllib.request.urlopen(url, timeout=30) as response,
        tarfile.open(fileobj=response, mode="r|gz") as archive,
    ):
        for member in archive:
            path = PurePosixPath(member.name)
            if member.isfile() and path.parts[1:-1] == FOLDER:
                if (size := size + member.size) > MAX_BYTES:
                    raise ValueError("the archive is far larger than the set")
                if content := archive.extractfile(member):
                    (folder / path.name).write_bytes(content.read())


def _is_the_set(folder: Path) -> bool:
    try:
        found = LabelledSet.of(folder.name, load_labelled(folder)).description()
    except InputError:
        return False
    return FINGERPRINTS.items() <= found.items()
