import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["browser", "firefox", "servers"]
FIRST_FILES = ("test_books.py", "test_clusters.py")

# Ray's workers would give way to every other process, and starve while other tests run.
os.environ["RAY_worker_niceness"] = "0"  # noqa: SIM112
# Idle threads of BLAS spin, which makes small cases several times slower on a busy machine.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
gc.set_threshold(50_000)  # the imports alone would start hundreds of collections

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=50,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")


def pytest_collection_modifyitems(items):
    """One worker compiles the kernels for pages while the other is on tests that need none.

    The rest of the search follows, since its files are slow, and quick ones fill the end.
    """

    def rank(item):
        if item.path.name in FIRST_FILES:
            return FIRST_FILES.index(item.path.name)
        return len(FIRST_FILES) + (item.path.parent.name == "clustering")

    items.sort(key=rank)


@pytest.fixture(scope="session")
def missing():
    """Call with what a test lacks. That skips it, or fails it where nothing may be skipped."""
    return pytest.fail if os.environ.get("GLYPHTUNE_NO_SKIPS") else pytest.skip


@pytest.fixture(scope="session")
def shared(missing):
    """The folder of real data and reference values."""
    if not os.environ.get("GLYPHTUNE_SHARED"):
        missing("set GLYPHTUNE_SHARED to the folder of real data")
    return Path(os.environ["GLYPHTUNE_SHARED"]).resolve()
