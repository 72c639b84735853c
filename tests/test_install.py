"""kaligen as users get it: from a wheel, away from the checkout."""

import zipfile

import pytest

from kaligen.cli import cli
from tests.support import ROOT, run_python

COMMANDS = cli.list_commands(None)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run_python("-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
    [wheel] = folder.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(folder / "site")
    return folder / "site"


def test_the_main_job_runs_from_a_wheel_in_any_folder_and_locale(installed, tmp_path):
    from kaligen.engine.jit.cache import cache_folders

    home = tmp_path / "mes niveaux d'\u00e9t\u00e9"
    home.mkdir()
    place = {
        "cwd": home,
        "PYTHONPATH": str(installed),
        "KALIGEN_CACHE_DIR": str(next(cache_folders())),
        "HOME": str(tmp_path / "no such home"),
        "LC_ALL": "C",
        "PYTHONCOERCECLOCALE": "0",
        "PYTHONUTF8": "0",
    }
    assert str(installed) in run_python("-c", "import kaligen; print(kaligen)", **place).stdout
    run_python("-m", "kaligen", "generate", "normal", "--count", 3, **place)
    run_python("-m", "kaligen", "simulate", "levels/normal", "--games", 5, "--out", "run", **place)
    assert "normal-0003" in (home / "run" / "report.html").read_text(encoding="utf-8")


def test_the_wheel_has_every_file_of_the_package(installed):
    def files(folder):
        found = (path for path in folder.rglob("*") if path.is_file())
        return {path.relative_to(folder) for path in found if "__pycache__" not in path.parts}

    assert files(ROOT / "kaligen") <= files(installed / "kaligen")
    assert files(ROOT / "configs") == files(installed / "kaligen" / "configs")


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_an_example_in_its_help(kaligen, command):
    assert f"  kaligen {command}" in kaligen(command, "--help").stdout


def test_the_shell_completes_commands():
    words = {"COMP_WORDS": "kaligen sim", "COMP_CWORD": "1", "_KALIGEN_COMPLETE": "bash_complete"}
    assert run_python("-m", "kaligen", **words).stdout.split() == ["plain,simulate"]


@pytest.mark.parametrize("flag", ["--out", "--seed"])
def test_an_unset_shell_variable_is_refused(kaligen, tmp_path, flag):
    assert "it is empty" in kaligen("generate", "normal", flag, "", status=2).stderr
    assert not list(tmp_path.iterdir())
