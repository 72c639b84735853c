import json
import os
import re
import shutil
import signal
import socket
import subprocess
from dataclasses import replace
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from kaligen import load_levels
from kaligen.formats.level_data import level_text, level_to_data
from kaligen.formats.recordings import are_replays
from kaligen.play import server
from kaligen.play.session import Session, open_replay_folder
from kaligen.play.starts import level_start
from tests.play.boards import quick_win
from tests.support import CASES, COMMAND, child_environment

RULES = CASES / "rules.jsonl"
LESSONS = CASES / "lessons.jsonl"


@pytest.mark.skipif(os.name == "nt", reason="Ctrl-C cannot be sent to one child there")
def test_it_prints_its_address_takes_over_a_replay_and_stops_on_ctrl_c(tmp_path):
    arguments = ["play", str(RULES), "--level", "1", "--from-move", "1", "--no-browser"]
    with subprocess.Popen(
        [*COMMAND, *arguments, "--port", "0"],
        cwd=tmp_path,
        env=child_environment(),
        stdout=subprocess.PIPE,
        encoding="utf-8",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            address = urlsplit(process.stdout.readline().split()[-1])
            assert address.hostname == "127.0.0.1"
            connection = HTTPConnection(address.netloc, timeout=300)
            connection.request("GET", "/api/game")
            state = json.load(connection.getresponse())
            connection.close()
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()
    assert (state["moves"], state["score"], state["marks"]) == (1, 30, ["taken over"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["normal", "--from-move", 1], "--from-move needs a replay"),
        ([RULES, "--level", 1, "--from-move", 3], "the replay has 2 actions"),
        ([CASES, "--from-move", 1], "--from-move needs a replay"),
        ([RULES, "--game-seed", 3], "cannot change a recorded game"),
        (["normal", "--name", " "], "--name"),
        (["normal", "--out", RULES], "is a file"),
        (["nowhere.json", "--from-move", 1], "nowhere.json: no such file"),
    ],
)
def test_bad_input_is_refused_before_serving(kaligen, arguments, message):
    assert message in kaligen("play", *arguments, "--no-browser", status=2).stderr


def test_a_folder_is_taken_for_replays_only_if_it_has_no_levels(tmp_path):
    shutil.copy(RULES, tmp_path / "replays.jsonl")
    (tmp_path / "summary.json").write_text('{"format": "kali-summary/1"}', encoding="utf-8")
    assert are_replays([str(tmp_path)], None, False)
    shutil.copy(CASES / "light.jsonl", tmp_path)
    assert not are_replays([str(tmp_path)], None, False)


def exported(path):
    """The data in an exported page."""
    return json.loads(re.search('id="playtest">(.*?)</script>', path.read_text("utf-8"))[1])


def test_sixty_levels_are_exported_in_under_a_megabyte(kaligen, tmp_path):
    page = tmp_path / "playtest.html"
    arguments = ["play", "master", "--count", 60, "--export", page]
    assert "60 levels" in kaligen(*arguments).stdout
    assert len(exported(page)["levels"]) == 60 and page.stat().st_size < 1_000_000
    kaligen(*arguments)
    assert "--force" in kaligen(*arguments, "--no-help", status=2).stderr
    kaligen(*arguments, "--no-help", "--force")
    assert exported(page)["help"] is False


def test_an_export_holds_only_what_is_shipped(kaligen, tmp_path):
    kaligen("play", LESSONS, "--export", tmp_path / "playtest.html")
    kaligen("pack", LESSONS, "--ship", "--out", tmp_path / "shipped.jsonl")
    held = [level["data"] for level in exported(tmp_path / "playtest.html")["levels"]]
    assert held == list(map(level_to_data, load_levels(tmp_path / "shipped.jsonl")))
    text = (tmp_path / "playtest.html").read_text("utf-8")
    assert not any(level.measured["solution"] in text for level in load_levels(LESSONS))


def test_an_edited_level_is_exported_without_its_stale_figures(kaligen, tmp_path):
    edited = replace(load_levels(LESSONS)[1], seed=9, meta={"answer": "d5-e5"})
    (tmp_path / "edited.json").write_text(level_text(edited), encoding="utf-8")
    kaligen("play", tmp_path / "edited.json", "--export", tmp_path / "playtest.html")
    (level,) = exported(tmp_path / "playtest.html")["levels"]
    assert not {"measured", "meta"} & set(level["data"]) and level["facts"]["ranks"] == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([RULES, "--export", "a.html"], "not replays"),
        (["normal", "--export", "a.json"], "must end in .html"),
        (["normal", "--export", "a.html", "--port", 0], "--port is for a game that is served"),
        (["normal", "--export", "a.html", "--count", 1001], "more than the 1,000"),
    ],
)
def test_a_bad_export_is_refused(kaligen, arguments, message):
    assert message in kaligen("play", *arguments, status=2).stderr


def test_a_taken_port_is_refused_if_asked_for_and_avoided_if_usual(kaligen, tmp_path, monkeypatch):
    with socket.create_server((server.HOST, 0)) as taken:
        port = taken.getsockname()[1]
        refused = kaligen("play", LESSONS, "--out", tmp_path, "--port", port, status=2)
        assert f"--port {port} cannot be used" in refused.stderr
        monkeypatch.setattr(server, "USUAL_PORT", port)
        session = Session([level_start(quick_win())], open_replay_folder(tmp_path, "tester"))
        with server.open_server(session, None) as other:
            assert other.port != port
    with server.open_server(session, None) as usual:
        assert usual.port == port
