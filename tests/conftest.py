import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["browser", "firefox", "servers"]

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=50,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")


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
