import atexit
import os
import signal
import subprocess
import sys

import psutil
import pytest

from kaligen.workers.forks import forked

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


def test_the_work_is_done_in_a_copy_only_if_that_is_wanted():
    with forked(os.getpid) as there, forked(os.getpid, wanted=False) as here:
        assert there() != here() == os.getpid()


def test_an_error_is_raised_as_if_there_were_no_copy():
    with forked(lambda: 1 / 0) as result, pytest.raises(ZeroDivisionError):
        result()


def test_work_whose_copy_is_killed_is_done_all_the_same():
    own = os.getpid()
    with forked(lambda: os.getpid() == own or os.kill(os.getpid(), signal.SIGKILL)) as result:
        assert result() is True


def test_so_is_work_for_which_no_copy_can_be_made(monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refuse)
    with forked(os.getpid) as result:
        assert result() == os.getpid()


def test_a_copy_runs_its_own_exit_handlers_and_not_its_parent_s(tmp_path):
    own, parents = (tmp_path / "own").touch, (tmp_path / "parent's").touch
    atexit.register(parents)
    with forked(lambda: bool(atexit.register(own))) as result:
        assert result()
    atexit.unregister(parents)
    assert list(tmp_path.iterdir()) == [tmp_path / "own"]


def test_a_copy_that_is_no_longer_wanted_is_ended():
    before = set(psutil.Process().children())
    with forked(signal.pause):
        (copy,) = set(psutil.Process().children()) - before
    assert not copy.is_running()


def test_a_copy_does_not_outlive_its_parent():
    script = """
import os, signal
from kaligen.workers.forks import forked
with forked(lambda: (os.write(1, b"begun\\n"), signal.pause())) as result:
    result()
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"begun\n"
        parent.kill()
        # The pipe stays open for as long as the copy lives.
        assert parent.communicate(timeout=60)[0] == b""
