import os
from unittest import mock

import pytest

from driving import Driver, Insider
from search.workers.pool import Pool


@pytest.fixture
def driver(tmp_path, cluster):
    with Driver(tmp_path, cluster) as driver:
        yield driver


@pytest.fixture(scope="package")
def joined(cluster):
    """The cluster, which this process has joined."""
    settings = {key: value for key, value in cluster.env.items() if key.startswith("RAY_")}
    with Pool(cluster.address, None) as pool:
        with mock.patch.dict(os.environ, settings):
            pool.size()
        yield cluster


@pytest.fixture
def insider(tmp_path, joined):
    with Insider(tmp_path, joined) as driver:
        yield driver


@pytest.fixture
def no_plots(monkeypatch):
    """For tests that look at none: drawing them takes longer than a small search."""
    monkeypatch.setattr(Driver, "no_plots", True)
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)
