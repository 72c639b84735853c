"""A change to the rules must fail the gate, though the old rules are still in the compile cache."""

import shutil

from kaligen.engine.jit import cache
from tests.gate.workspace import record, write_gate, write_profile
from tests.support import copy_of_package, run_python

RULE = "credit = counters.credit + rules.spawn_rate"


def test_a_change_planted_in_the_engine_fails_the_gate(kaligen, tmp_path):
    write_profile(max_moves=100)
    write_gate(players=["random"], tolerance={"mean_moves": 10})
    record(kaligen)  # which also warms the cache
    copy, kernels = tmp_path / "copy", tmp_path / "kernels"
    package = copy_of_package(copy)
    for folder in filter(lambda folder: folder.is_dir(), cache.cache_folders()):
        shutil.copytree(folder, kernels, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.tmp"))

    def check_with_the_copy(status):
        variables = {"PYTHONPATH": str(copy), "KALIGEN_CACHE_DIR": str(kernels)}
        return run_python("-m", "kaligen", "check", "gate.yaml", status=status, **variables)

    assert "Compiling" not in check_with_the_copy(0).stderr
    rules = package / "engine" / "rules.py"
    source = rules.read_text(encoding="utf-8")
    assert source.count(RULE) == 1
    rules.write_text(source.replace(RULE, f"{RULE} * 3"), encoding="utf-8")
    output = check_with_the_copy(1).stdout
    assert "the engine, generator or player changed: the code of the engine differs." in output
