"""What a newcomer gets: the wheel, and the examples in the docs."""

import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml
from numba.core.caching import UserWideCacheLocator

from clustering.methods.params import SHIPPED, read_params
from driving import ROOT
from servers import BIN

EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
WITH_EXAMPLES = [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def lend_kernels(site, cache):
    """Save the wheel from compiling what the checkout has compiled. It still compiles dbscan."""
    for file in ROOT.glob("clustering/**/__pycache__/*.nb[ic]"):
        package = file.parents[1].relative_to(ROOT)
        if package.name != "dbscan":
            own = UserWideCacheLocator.get_suitable_cache_subpath(site / package / "__init__.py")
            (cache / "numba" / own).mkdir(parents=True, exist_ok=True)
            shutil.copy(file, cache / "numba" / own)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The environment of a wheel that is installed where nothing more can be written."""
    folder = tmp_path_factory.mktemp("wheel")
    site = folder / "site"
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
    install = ["install", "--no-deps", "--no-index", "--no-compile", "--target", site]
    run(sys.executable, "-m", "pip", *install, *folder.glob("*.whl"))
    for package in site.rglob("__init__.py"):
        package.with_name("__pycache__").touch()  # unlike a mode, a file in the way stops root too
    lend_kernels(site, folder / "cache")
    env = os.environ | {
        "PYTHONPATH": str(site),
        "PATH": os.pathsep.join([str(site / "bin"), str(BIN), os.environ["PATH"]]),
        "XDG_CACHE_HOME": str(folder / "cache"),
    }
    where = run("python", "-c", "import search; print(search.__file__)", cwd=folder, env=env)
    assert where.startswith(str(site))
    return env


@pytest.fixture(scope="module")
def demo(installed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    return folder / "glyphtune-demo", run("glyphtune", "demo", cwd=folder, env=installed)


def test_the_wheel_runs_the_demo(demo):
    folder, output = demo
    assert float(re.search(r"ARI ([\d.]+), Rand index", output)[1]) > 0.95
    assert (folder / "sorted/result.html").exists()


def test_a_read_only_install_compiles_once(installed, demo, tmp_path):
    command = ["glyphsort", demo[0] / "new", "--method", "dbscan"]
    run(*command, cwd=tmp_path, env=installed)
    again = run(*command, cwd=tmp_path, env=installed | {"NUMBA_DEBUG_CACHE": "1"})
    assert "data loaded" in again
    assert "data saved" not in again


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_the_examples_run(page, installed, demo, tmp_path):
    shutil.copytree(demo[0], tmp_path / demo[0].name)
    for language, code in EXAMPLE.findall(page.read_text(encoding="utf-8")):
        command = ["sh", "-ec"] if language == "sh" else ["python", "-c"]
        run(*command, code, cwd=tmp_path, env=installed)


def test_the_links_in_the_docs_lead_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in titles]


def test_the_shipped_parameters_are_those_of_the_study():
    tuned = read_params(ROOT / "studies/default/params.json")
    assert read_params(SHIPPED).keywords == tuned.keywords


def test_compose_binds_to_loopback_and_has_no_default_password():
    postgres = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())["services"]["postgres"]
    assert postgres["ports"] == ["${POSTGRES_BIND:-127.0.0.1}:5432:5432"]
    assert postgres["environment"]["POSTGRES_PASSWORD"].startswith("${POSTGRES_PASSWORD:?")
