import errno
import itertools
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.local_cluster import wait_until
from kaligen.measure import batches
from kaligen.simulate import checkpoints, parquet_rows
from kaligen.simulate.spool import Spool
from kaligen.store.output import UNFINISHED
from tests.support import COMMAND, child_environment


@pytest.fixture
def small_steps(monkeypatch):
    monkeypatch.setattr(batches, "MOST_GAMES", 7)
    monkeypatch.setattr(parquet_rows, "GROUP_ROWS", 16)
    monkeypatch.setattr(checkpoints, "CHECKPOINT_SECONDS", -1)
    monkeypatch.setattr(checkpoints, "CHECKPOINT_SHARE", -1)


@pytest.fixture
def disk_fills(monkeypatch, small_steps):
    """After that many writes, one gets half way and fails."""

    def after(writes):
        calls, write = itertools.count(), Spool.write

        def failing(spool, data):
            if data and next(calls) == writes:
                write(spool, data[: len(data) // 2])
                raise OSError(errno.ENOSPC, "No space left on device")
            write(spool, data)

        monkeypatch.setattr(Spool, "write", failing)

    return after


@pytest.mark.parametrize("flags", [["--table", "csv", "--replays", "all"], ["--table", "parquet"]])
def test_a_full_disk_loses_nothing(simulate, kaligen, contents, disk_fills, monkeypatch, flags):
    simulate("mine.yaml", *flags, "--out", "whole")
    disk_fills(8)
    message = simulate("mine.yaml", *flags, status=2).stderr
    assert "No space left" in message and not Path("reports/0001/summary.json").exists()
    assert "has not finished" in kaligen("report", "reports/0001", status=2).stderr

    played, play = [], checkpoints.play_batch
    monkeypatch.setattr(checkpoints, "play_batch", lambda b: played.append(len(b.span)) or play(b))
    kaligen(*shlex.split(message.partition("To finish the run: kaligen")[2], posix=os.name != "nt"))
    assert contents("reports/0001") == contents("whole")
    assert 0 < sum(played) < 80


@pytest.mark.parametrize("stop", ["interrupt", "kill"])
def test_a_stopped_process_holds_its_folder_and_resumes(simulate, kaligen, contents, stop):
    if stop == "interrupt" and sys.platform == "win32":
        pytest.skip("Windows cannot send Ctrl-C to one process")
    # It stalls while a file exists, so the run is sure to be under way when it is stopped.
    Path(f"stalls_{stop}.py").write_text(
        "import glob, os, time\n"
        "def choose(game, rng):\n"
        "    while os.path.exists('stall') and glob.glob('run/*/checkpoint.zip'): time.sleep(1)\n"
        "    time.sleep(0.02 * os.path.exists('stall'))\n"
        "    return rng.choice(game.legal_actions())\n",
        encoding="utf-8",
    )
    run = ["simulate", "mine.yaml", "--players", f"random,stalls_{stop}:choose", "--count", "8"]
    run += ["--games", "2", "--no-plots", "--no-solve", "--jobs", "1"]
    kaligen(*run, "--out", "whole")
    Path("stall").touch()
    with subprocess.Popen(
        [*COMMAND, *run, "--out", "run"],
        env=child_environment(),
        stderr=subprocess.PIPE,
        encoding="utf-8",
        # A shell starts background jobs with Ctrl-C ignored.
        preexec_fn=None if stop == "kill" else lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            wait_until(Path("run", UNFINISHED, "checkpoint.zip").exists)
            for flag in ("--resume", "--force"):
                assert "another run" in kaligen(*run, "--out", "run", flag, status=2).stderr
            if stop == "interrupt":
                process.send_signal(signal.SIGINT)
                assert "kaligen simulate --resume mine.yaml" in process.communicate(timeout=60)[1]
                assert process.returncode == 130
        finally:
            process.kill()
    Path("stall").unlink()
    kaligen(*run, "--out", "run", "--resume")
    assert contents("run") == contents("whole")


def test_resume_refuses_other_settings_levels_or_versions(
    simulate, contents, disk_fills, monkeypatch
):
    run = ["mine.yaml", "pack.jsonl", "--out", "run"]
    disk_fills(5)
    simulate(*run, status=2)
    stopped = contents("run")

    def refusal(*flags):
        message = simulate(*run, *flags, status=2).stderr
        assert contents("run") == stopped
        return message

    assert "--resume" in refusal("--seed", 5)
    assert "seed was 0, and is 5" in refusal("--resume", "--seed", 5)
    assert "spawn.rate" in refusal("--resume", "--set", "spawn.rate=1")
    assert "players" in refusal("--resume", "--players", "casual,random")
    assert "table" in refusal("--resume", "--table", "none", "--force")
    with monkeypatch.context() as patch:
        patch.setattr("kaligen.version.ENGINE_VERSION", 999)
        assert "versions.engine" in refusal("--resume")
    first, *others = Path("pack.jsonl").read_text(encoding="utf-8").splitlines()
    edited = json.dumps({**json.loads(first), "seed": 1234})
    Path("pack.jsonl").write_text("\n".join([edited, *others]), encoding="utf-8")
    assert "sources.pack.content" in refusal("--resume")
    simulate(*run, "--force")


def test_resume_finds_its_folder_and_notices_lost_rows(simulate, disk_fills):
    disk_fills(5)
    simulate("mine.yaml", status=2)
    shutil.copytree("reports/0001", "cut")
    os.truncate(f"cut/{UNFINISHED}/draft/games.csv", 10)
    assert "lost rows" in simulate("mine.yaml", "--resume", "--out", "cut", status=2).stderr
    simulate("mine.yaml", "--resume")
    assert [path.parent.name for path in Path("reports").glob("*/summary.json")] == ["0001"]


def test_a_run_is_not_resumed_with_other_columns(simulate, contents, disk_fills, monkeypatch):
    disk_fills(5)
    simulate("mine.yaml", "--out", "run", status=2)
    stopped = contents("run")
    monkeypatch.setattr(checkpoints, "COLUMN_NAMES", (*checkpoints.COLUMN_NAMES, "actions"))
    assert "other columns" in simulate("mine.yaml", "--out", "run", "--resume", status=2).stderr
    assert contents("run") == stopped
