import os

import pytest
from hypothesis import HealthCheck, settings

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


@pytest.fixture
def kaligen(tmp_path, monkeypatch):
    """Run a command in an empty folder, and check its exit status: kaligen("show", status=2)."""
    monkeypatch.chdir(tmp_path)
    return run_in_process
