"""A reader that stops early, such as `head`, changes nothing but what is shown."""

import io
import os
import subprocess
import sys

import pytest

from kaligen.cli.console import sturdy
from tests.support import child_environment


def into_closed_pipe(command, folder, *, errors_too):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        return subprocess.run(
            [sys.executable, "-m", "kaligen", *command.split()],
            cwd=folder,
            env=child_environment(),
            stdout=pipe,
            stderr=pipe if errors_too else subprocess.PIPE,
        )


@pytest.mark.parametrize(("command", "status"), [("--help", 0), ("validate bad.yaml", 2)])
def test_the_exit_status_is_kept(tmp_path, command, status):
    (tmp_path / "bad.yaml").write_text("no_such_key: 1\n", encoding="utf-8")
    done = into_closed_pipe(command, tmp_path, errors_too=False)
    assert done.returncode == status
    assert b"pipe" not in done.stderr.lower()


def test_a_run_goes_on_after_a_warning_that_no_one_reads(tmp_path):
    command = "simulate normal --quick --count 2 --games 2 --resume --out run"
    assert into_closed_pipe(command, tmp_path, errors_too=True).returncode == 0
    assert (tmp_path / "run" / "summary.json").is_file()


def test_a_pipe_that_claims_to_be_seekable_as_on_windows_is_guarded_too():
    class WindowsPipe(io.TextIOWrapper):
        def seekable(self):
            return True

    reading, writing = os.pipe()
    os.close(reading)
    with WindowsPipe(os.fdopen(writing, "wb"), encoding="utf-8") as pipe:
        guarded = sturdy(pipe)
        print("to no one", file=guarded, flush=True)
        assert guarded is not pipe
