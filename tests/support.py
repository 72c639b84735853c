"""What tests of several packages share."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from kaligen.cli import cli

ROOT = Path(__file__).resolve().parent.parent
CASES = ROOT / "tests" / "cases"
CRASH = "this is a fault in kaligen"
COMMAND = [sys.executable, "-m", "kaligen"]


def read_cases(name):
    lines = (CASES / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def run_in_process(*arguments, status=0):
    result = CliRunner().invoke(
        cli, [str(argument) for argument in arguments], prog_name="kaligen", catch_exceptions=False
    )
    assert result.exit_code == status and CRASH not in result.stderr, result.output
    return result


def child_environment(**variables):
    """The environment in which a child process imports this checkout's kaligen."""
    return {**os.environ, "PYTHONPATH": str(ROOT), **variables}


def run_python(*arguments, cwd=None, status=0, **variables):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env=child_environment(**variables),
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert done.returncode == status and CRASH not in done.stderr, done.stdout + done.stderr
    return done


def copy_of_package(folder):
    """The source, for a test to change. Run it with PYTHONPATH set to `folder`."""
    package = folder / "kaligen"
    # The bytecode saves each copy seconds. Its drafts and the kernels' may vanish meanwhile.
    skipped = shutil.ignore_patterns("kernels", "*.pyc.*")
    shutil.copytree(ROOT / "kaligen", package, ignore=skipped)
    shutil.copytree(ROOT / "configs", package / "configs")
    return package


def insert(path, before, line):
    text = path.read_text(encoding="utf-8")
    assert text.count(before) == 1
    path.write_text(text.replace(before, line + before), encoding="utf-8")


def files_in(folder):
    """The content of each file, by its path within the folder."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
