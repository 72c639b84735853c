import json
import re
import shutil
import subprocess
from pathlib import Path

import jsonschema
import pytest
import yaml

from kaligen.formats.profile import PROFILE_NAMES, load_profile

GATE = "my game/configs/balance.yaml"
WORKFLOW = Path("my game/.github/workflows/balance.yml")
SOURCE = ("--git-url", "https://example.com/team/kaligen.git", "--revision", "1e10")


def job():
    return yaml.safe_load(WORKFLOW.read_text(encoding="utf-8"))["jobs"]["check"]


def test_inside_a_repository_the_workflow_goes_to_its_root(kaligen):
    Path(".git").mkdir()
    kaligen("init", "tools/balance", *SOURCE)
    kaligen("init", "tools/balance", *SOURCE)
    assert not Path("tools/balance/.github").exists()
    text = Path(".github/workflows/kaligen-tools-balance.yml").read_text(encoding="utf-8")
    steps = {step.get("name"): step for step in yaml.safe_load(text)["jobs"]["check"]["steps"]}
    assert steps["Check the balance"]["working-directory"] == "tools/balance"
    assert steps["Keep the report"]["with"]["path"] == "tools/balance/reports/gate"


def test_init_then_a_baseline_then_an_edit_ends_in_a_failure(kaligen):
    assert f"kaligen check '{GATE}' --update-baseline" in kaligen("init", "my game").stdout
    kaligen("check", GATE, "--update-baseline")
    kaligen("check", GATE)
    profile = Path("my game/configs/normal.yaml")
    settings = yaml.safe_load(profile.read_text(encoding="utf-8"))
    settings["spawn"]["rate"] += 1
    profile.write_text(yaml.safe_dump(settings), encoding="utf-8")
    assert "Cause: spawn.rate" in kaligen("check", GATE, status=1).stdout


def test_the_profiles_spell_out_every_setting(kaligen):
    kaligen("init", "my game")
    for name in PROFILE_NAMES:
        path = Path(f"my game/configs/{name}.yaml")
        written = yaml.safe_load(path.read_text(encoding="utf-8"))
        assert load_profile(path) == load_profile(name) and "extends" not in written
        for key in load_profile(name).stored_settings():
            section = written
            for part in key.split("."):
                section = section[part]


def test_the_workflow_installs_what_it_is_given_and_caches_the_engine(kaligen):
    assert not kaligen("init", "my game", *SOURCE).stderr
    variables, steps = job()["env"], job()["steps"]
    assert (variables["KALIGEN_URL"], variables["KALIGEN_REVISION"]) == SOURCE[1::2]
    restore, save = (step for step in steps if step.get("uses", "").startswith("actions/cache"))
    assert variables["KALIGEN_CACHE_DIR"].endswith(f"/{restore['with']['path']}")
    assert save["with"]["path"] == restore["with"]["path"] and "!cancelled()" in save["if"]


def test_each_file_names_a_schema_that_is_there_and_fits_it(kaligen):
    kaligen("init")
    for path in Path("configs").iterdir():
        text = path.read_text(encoding="utf-8")
        schema = path.parent / re.search(r"yaml-language-server: \$schema=(.*)", text)[1]
        jsonschema.validate(yaml.safe_load(text), json.loads(schema.read_bytes()))
    kaligen("validate", "schemas")


def test_the_user_s_own_gitattributes_stays(kaligen):
    Path(".gitattributes").write_text("*.psd binary\n", encoding="utf-8")
    assert "eol=lf" in kaligen("init", "--force").stderr
    assert Path(".gitattributes").read_text(encoding="utf-8") == "*.psd binary\n"


def test_without_a_source_the_workflow_reads_repository_variables(kaligen):
    assert "KALIGEN_URL and KALIGEN_REVISION" in kaligen("init", "my game").stderr
    assert job()["env"]["KALIGEN_URL"] == "${{ vars.KALIGEN_URL }}"


def test_a_url_as_git_takes_it_becomes_one_that_pip_takes(kaligen):
    kaligen("init", "my game", "--git-url", "git@example.com:team/kaligen.git")
    assert job()["env"]["KALIGEN_URL"] == "ssh://git@example.com/team/kaligen.git"


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
@pytest.mark.parametrize("flags", [(), SOURCE])
def test_the_workflow_passes_actionlint(kaligen, flags):
    kaligen("init", "my game", *flags)
    done = subprocess.run(["actionlint", WORKFLOW], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    "flags",
    [
        ("--git-url", "kaligen"),
        ("--git-url", "https://example.com/${{ github.token }}"),
        ("--git-url", "https://name:word@example.com/kaligen.git"),
        ("--git-url", "https://example.com/kaligen.git@v1"),
        ("--revision", "v1\nrun: x"),
        ("--revision", ""),
    ],
)
def test_a_source_that_would_break_the_workflow_is_refused(kaligen, flags):
    assert flags[0] in kaligen("init", "my game", *flags, status=2).stderr
    assert not Path("my game").exists()


def test_an_empty_revision_is_told_where_to_find_one(kaligen):
    """That is what the guide's command gives when it is run outside a clone."""
    assert "git rev-parse HEAD" in kaligen("init", "--revision", "", status=2).stderr


def test_nothing_of_the_user_s_is_lost(kaligen):
    kaligen("init")
    kaligen("init")
    profile, copy = Path("configs/easy.yaml"), Path("configs/mine.yaml")
    original = profile.read_text(encoding="utf-8")
    for path in (profile, copy):
        path.write_text(f"{original}# edited\n", encoding="utf-8")
    assert "--force" in kaligen("init", status=2).stderr
    kaligen("init", "--force")
    assert profile.read_text(encoding="utf-8") == original and copy.exists()
    profile.write_text("name: written by hand\n", encoding="utf-8")
    assert "did not write it" in kaligen("init", "--force", status=2).stderr
