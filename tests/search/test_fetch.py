import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner

from search.cli import glyphtune


@pytest.fixture
def fetch(tmp_path):
    """Run the command against a server on loopback that serves this test's folder."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        url = f"http://127.0.0.1:{server.server_port}/set.tar.gz"
        env = {"GLYPHTUNE_DATA": str(tmp_path / "fetched"), "no_proxy": "*"}
        yield lambda: CliRunner().invoke(glyphtune, ["fetch", "--url", url], env=env).output
        server.shutdown()


def pack(tmp_path, shared, without=None):
    with tarfile.open(tmp_path / "set.tar.gz", "w:gz", compresslevel=1) as archive:
        for file in (shared / "data/sus").iterdir():
            if file.name != without:
                archive.add(file, f"SUS-abc/optimization/data/{file.name}")
        archive.add(__file__, "SUS-abc/optimization/data/../../../escaped.py")


def test_the_set_is_downloaded_once(fetch, tmp_path, shared):
    pack(tmp_path, shared)
    assert "Downloaded and verified" in fetch()
    assert len(list((tmp_path / "fetched").iterdir())) == 7619
    assert not list(tmp_path.rglob("escaped.py"))
    (tmp_path / "set.tar.gz").unlink()
    assert "Found and verified" in fetch()


def test_other_content_is_refused(fetch, tmp_path, shared):
    pack(tmp_path, shared, without="1_100-377.png")
    assert "does not hold the expected images" in fetch()
    assert not (tmp_path / "fetched").exists()


def test_a_failed_download_names_the_way_out(fetch, tmp_path):
    assert "GLYPHTUNE_DATA" in fetch()
    (tmp_path / "set.tar.gz").write_text("<html>")
    assert "cannot download" in fetch()


def test_a_folder_with_other_files_is_left_alone(fetch, tmp_path):
    (tmp_path / "fetched").mkdir()
    (tmp_path / "fetched/mine.txt").touch()
    assert "holds something else" in fetch()
    assert (tmp_path / "fetched/mine.txt").exists()
