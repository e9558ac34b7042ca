"""Writing a set of files so that a failed run leaves the earlier ones whole."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yield a hidden folder to write in. Its files move to `folder` if the block succeeds."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".writing-", dir=folder) as stage:
        yield Path(stage)
        for file in Path(stage).iterdir():
            file.replace(folder / file.name)
