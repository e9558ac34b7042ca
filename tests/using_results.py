"""Using what a search on the real characters found."""

import re


def assert_result_works(driver, url, data):
    """From the database alone, in another folder."""
    driver.call("export", "--storage", url, "--out", "exported")
    assert (driver.folder / "exported/plots/dbscan-stage2.png").exists()
    labels = next(data.glob("*.csv"))
    options = ["--params", "exported/params.json", "--labels", labels]
    output = driver.call(data, *options, program="glyphsort")
    assert float(re.search(r"ARI ([\d.]+)", output)[1]) > 0.94
