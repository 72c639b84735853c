"""The system's Firefox, driven by WebDriver BiDi. Playwright cannot send it a touch."""

import json
import os
import re
import subprocess
import threading
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

PATIENCE_SECONDS = 300
# With no names resolved, nothing in the background can reach a network.
PREFERENCES = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
    "dom.w3c_touch_events.enabled": 1,
    # The rest saves CPU time: fewer processes to start, and fewer frames to draw.
    "dom.ipc.processPrelaunch.enabled": False,
    "dom.ipc.processCount": 1,
    "dom.ipc.keepProcessesAlive.web": 1,
    "dom.ipc.keepProcessesAlive.file": 1,
    "fission.autostart": False,
    "browser.newtabpage.enabled": False,
    "browser.newtab.preload": False,
    "layout.frame_rate": 10,
    "ui.prefersReducedMotion": 1,
}
KEYS = {
    "Tab": "\ue004",
    "Enter": "\ue006",
    "Escape": "\ue00c",
    "ArrowLeft": "\ue012",
    "ArrowUp": "\ue013",
    "ArrowRight": "\ue014",
    "ArrowDown": "\ue015",
}


class Firefox:
    def __init__(self, socket, downloads):
        self.downloads = downloads
        self.events = []
        self._socket, self._ids = socket, count()
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded", "network.beforeRequestSent"])

    def call(self, method, **params):
        asked = next(self._ids)
        self._socket.send(json.dumps({"id": asked, "method": method, "params": params}))
        while (answer := json.loads(self._socket.recv(PATIENCE_SECONDS))).get("id") != asked:
            self.events.append(answer)
        assert answer["type"] == "success", answer
        return answer["result"]


@contextmanager
def running_firefox(program, folder):
    downloads = folder / "downloads"
    downloads.mkdir()
    preferences = PREFERENCES | {"browser.download.dir": str(downloads)}
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in preferences.items())
    (folder / "user.js").write_text("".join(lines), encoding="utf-8")
    command = [program, "--headless", "--profile", folder, "--remote-debugging-port", "0"]
    environment = os.environ | {"HOME": str(folder)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, env=environment, text=True) as process:
        try:
            found = next(filter(None, (re.search(r"ws://\S+", line) for line in process.stderr)))
            threading.Thread(target=process.stderr.read, daemon=True).start()
            with connect(f"{found[0]}/session", proxy=None, max_size=None) as socket:
                yield Firefox(socket, downloads)
        finally:
            process.terminate()
