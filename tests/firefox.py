"""Firefox for tests, driven through its Marionette port, since Playwright needs a patched build."""

import json
import shutil
import socket
import subprocess
import time

import pytest

PREFERENCES = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
}
KEYS = {"Enter": "\ue007", "Delete": "\ue017", "ArrowDown": "\ue015", "Escape": "\ue00c"}
KEYS |= {"Control": "\ue009", "Shift": "\ue008", "F2": "\ue032", "F4": "\ue034", "Tab": "\ue004"}


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


class Firefox:
    def __init__(self, connection, downloads):
        self._stream, self._downloads = connection.makefile("rwb"), downloads
        self._receive()
        self.call("NewSession")

    def call(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result.get("value") if isinstance(result, dict) else result

    def evaluate(self, expression):
        return self.call("ExecuteScript", script=f"return {expression}", args=[])

    def open(self, path):
        self.call("Navigate", url=path.resolve().as_uri())
        wait_for(lambda: self.evaluate("!document.querySelector('[aria-busy]')"))

    def press(self, keys):
        actions = []
        for chord in keys.split():
            values = [KEYS.get(key, key) for key in chord.split("+")]
            actions += [{"type": "keyDown", "value": value} for value in values]
            actions += [{"type": "keyUp", "value": value} for value in reversed(values)]
        self.call("PerformActions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def download(self):
        self.press("Control+s")
        path = self._downloads / "corrected-labels.csv"
        wait_for(lambda: path.exists() and path.stat().st_size)
        return path

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))


@pytest.fixture
def firefox(missing, tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        missing("firefox is not on PATH")
    profile = tmp_path / "profile"
    profile.mkdir()
    preferences = PREFERENCES | {"browser.download.dir": str(tmp_path)}
    (profile / "user.js").write_text(
        "".join(f'user_pref("{key}", {json.dumps(value)});\n' for key, value in preferences.items())
    )
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port_file = profile / "MarionetteActivePort"
            port = wait_for(lambda: port_file.exists() and port_file.read_text())
            with socket.create_connection(("127.0.0.1", int(port)), timeout=120) as connection:
                yield Firefox(connection, tmp_path)
        finally:
            process.terminate()
