import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from kaligen.errors import InputError
from tests.support import run_in_process

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# A test's gate must not write into the summary of the CI job that runs the tests.
os.environ.pop("GITHUB_STEP_SUMMARY", None)
# A shell's background job ignores Ctrl-C, and so would each process that a test starts.
if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def kaligen(tmp_path, monkeypatch):
    """Run a command in an empty folder, and check its exit status: kaligen("show", status=2)."""
    monkeypatch.chdir(tmp_path)
    return run_in_process


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a file into an empty working folder, and give its relative path."""
    monkeypatch.chdir(tmp_path)

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode("utf-8") if isinstance(content, str) else content)
        return path.relative_to(tmp_path)

    return write_file


@pytest.fixture
def refusal():
    """The message with which a call is refused."""

    def message(function, *arguments, **keywords):
        with pytest.raises(InputError) as caught:
            function(*arguments, **keywords)
        return str(caught.value)

    return message
