import csv

import pytest
from click.testing import CliRunner

from clustering.commands.glyphsort import main
from search.data.demo import write_set


@pytest.fixture
def scans(tmp_path, monkeypatch):
    """The folder `scans`, with 60 letters and labels.csv, in a new current folder."""
    monkeypatch.chdir(tmp_path)
    write_set(tmp_path / "scans", 60, seed=1)
    return tmp_path / "scans"


@pytest.fixture
def glyphsort(tmp_path):
    """Run the command. The result has the rows of result.csv as `clusters`."""

    def run(*arguments, out="out", fails=None):
        arguments = [*map(str, arguments), "--out", str(tmp_path / out)]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert (result.exit_code != 0) == bool(fails), result.output
        if fails:
            assert fails in result.output
        else:
            with (tmp_path / out / "result.csv").open(encoding="utf-8", newline="") as file:
                result.clusters = {row["Filename"]: row["Cluster"] for row in csv.DictReader(file)}
        return result

    return run
