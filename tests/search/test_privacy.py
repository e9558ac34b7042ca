import re
import shutil
import subprocess
from contextlib import suppress

import psutil

from driving import Driver, finish
from servers import BIN


def test_the_password_is_shown_nowhere(driver, cluster, postgres):
    url = postgres.new_database()
    driver.hold()
    run = driver.start(*driver.tuning("--storage", url))
    driver.calls(at_least=2)
    shown = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            shown += process.cmdline()
    driver.release()
    shown += [finish(run), driver.call("status", f"--storage={url}", "--json")]
    shown.append(driver.call("status", url, succeeds=False))
    shown.append(subprocess.check_output([postgres.binaries / "pg_dump", url], text=True))
    files = [*driver.folder.rglob("*"), *cluster.home.glob("ray/session_latest/logs/**/*")]
    assert any(file.name == "gcs_server.out" for file in files)
    shown += [file.read_text(errors="ignore") for file in files if file.is_file()]
    assert not [text for text in shown if postgres.password in text]


def test_an_embedded_run_touches_nothing_but_loopback(tmp_path, shared, missing):
    if not shutil.which("strace"):
        missing("strace is not installed")
    (tmp_path / "home").mkdir()
    # The tool guards the network. Its settings are undone, so that the product must make them.
    undone = ["-u", "RAY_USAGE_STATS_ENABLED", "-u", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"]
    guard = [shared / "tools" / "loopback-only", "env", *undone, f"HOME={tmp_path / 'home'}"]
    trace = ["strace", "-f", "--seccomp-bpf", "-o", "trace", "-e", "connect,sendto,sendmsg,bind"]
    command = [*guard, *trace, BIN / "glyphtune", *Driver(tmp_path).tuning()]
    subprocess.run(list(map(str, command)), cwd=tmp_path, check=True, timeout=240)

    calls = (tmp_path / "trace").read_text()
    addresses = set(re.findall(r'inet_(?:addr\(|pton\(AF_INET6, )"([^"]+)"', calls))
    assert "127.0.0.1" in {address.removeprefix("::ffff:") for address in addresses}
    assert addresses <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}
    assert "htons(53)" not in calls
