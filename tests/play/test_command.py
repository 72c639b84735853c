import json
import os
import shutil
import signal
import subprocess
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from kaligen.formats.recordings import are_replays
from tests.support import CASES, COMMAND, child_environment

RULES = CASES / "rules.jsonl"


@pytest.mark.skipif(os.name == "nt", reason="Ctrl-C cannot be sent to one child there")
def test_it_prints_its_address_takes_over_a_replay_and_stops_on_ctrl_c(tmp_path):
    arguments = ["play", str(RULES), "--level", "1", "--from-move", "1", "--no-browser"]
    with subprocess.Popen(
        [*COMMAND, *arguments],
        cwd=tmp_path,
        env=child_environment(),
        stdout=subprocess.PIPE,
        encoding="utf-8",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as server:
        try:
            address = urlsplit(server.stdout.readline().split()[-1])
            assert address.hostname == "127.0.0.1"
            connection = HTTPConnection(address.netloc, timeout=300)
            connection.request("GET", "/api/game")
            state = json.load(connection.getresponse())
            connection.close()
            server.send_signal(signal.SIGINT)
            assert server.wait(60) == 130
        finally:
            server.kill()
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
