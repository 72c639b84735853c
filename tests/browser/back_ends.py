"""The two things that answer the game page, with the same calls for a test."""

import threading

from kaligen.formats.replay import load_replays
from kaligen.play.export import playtest_page
from kaligen.play.server import address_of, open_server, serve
from kaligen.play.session import Session, open_replay_folder
from kaligen.play.starts import level_start

TESTER = "Zoë <b>"


class Served:
    def __init__(self, folder, levels, helps=True):
        self.results, self._starts, self._helps = folder, list(map(level_start, levels)), helps
        self._port = 0
        self.start()

    def start(self):
        folder = open_replay_folder(self.results, TESTER)
        self._server = open_server(Session(self._starts, folder, helps=self._helps), self._port)
        self._port, self.address = self._server.port, address_of(self._server)
        self._thread = threading.Thread(target=serve, args=[self._server])
        self._thread.start()

    def stop(self):
        self._server.shutdown()
        self._thread.join()

    def enter(self, tab):
        return tab

    def come_back(self, tab):
        """As on another day."""
        tab.go("about:blank", settle=False)
        self.stop()
        self.start()
        tab.go(self.address)

    def replays(self, tab):
        return load_replays(next(self.results.iterdir()))


class Exported:
    def __init__(self, folder, levels, helps=True, name="playtest.html"):
        self.results = folder / "results"
        self.results.mkdir(exist_ok=True)
        page = playtest_page(list(map(level_start, levels)), name, helps=helps)
        (folder / "playtest.html").write_text(page, encoding="utf-8")
        self.address = (folder / "playtest.html").as_uri()

    def stop(self):
        pass

    def enter(self, tab):
        tab.press(*TESTER, "Enter")
        return tab

    def come_back(self, tab):
        tab.reload()

    def replays(self, tab):
        tab.tap("#save")
        name, content = tab.download("#download")
        tab.tap("#results-close")
        (self.results / name).write_bytes(content)
        return load_replays(self.results / name)
