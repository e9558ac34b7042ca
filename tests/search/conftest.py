import pytest

from driving import Driver


@pytest.fixture
def driver(tmp_path, cluster):
    with Driver(tmp_path, cluster) as driver:
        yield driver
