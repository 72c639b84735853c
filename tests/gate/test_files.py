"""Gate files: what they may say, and what is refused."""

import json
from pathlib import Path

import jsonschema
import pytest
import yaml

from kaligen.balance.gate.baseline import baseline_text, load_baseline
from kaligen.balance.gate.file import Tolerance, load_gate
from kaligen.formats.schema import schema_text
from tests.gate.workspace import check, record, write_gate, write_profile
from tests.support import ROOT

SAMPLES = ROOT / "tests" / "samples"


def gate_with(text):
    write_profile()
    Path("gate.yaml").write_text(f"sources: [game.yaml]\n{text}\n", encoding="utf-8")


def test_only_sources_is_required(kaligen):
    gate_with("")
    gate = load_gate("gate.yaml")
    assert gate.tolerances == {"win_rate": Tolerance(0.03)}
    assert gate.level_tolerances == {"win_rate": Tolerance(0.15)}
    assert gate.baseline == Path("gate.baseline.json")
    assert "ok, 1 gate" in kaligen("validate", "gate.yaml").stdout


def test_a_gate_as_people_write_it(kaligen):
    gate_with('Tolerance:\n  Win-Rate: "0,05"\n  mean moves: 7,5 %\n  MEAN_SCORE: 3e2\nbudget: 1e5')
    gate = load_gate("gate.yaml")
    assert gate.tolerances == {
        "win_rate": Tolerance(0.05),
        "mean_score": Tolerance(300),
        "mean_moves": Tolerance(0.075, relative=True),
    }
    assert gate.written.budget == 100_000


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("tolerance: {win_rate: 3%}", "ambiguous on a rate"),
        ("level_tolerance: {win_rate: 15%}", "Write 0.15"),
        ("tolerance: {win_rate: 3}", "Did you mean 0.03?"),
        ("tolerance: {win_rate: 0}", "above 0"),
        ("tolerance: {mean_score: -5}", "above 0"),
        ("tolerance: {mean_score: .nan}", "above 0"),
        ("tolerance: {win_rte: 0.1}", "Did you mean win_rate?"),
        ("tolerance: {}", "would check nothing"),
        ("players: []", "would check nothing"),
        ("players: [greedy, Greedy]", "given twice"),
        ("players: [gredy]", "Did you mean greedy?"),
        ("ordered: {margin: 0.1}", "two sources or more"),
        ("expect: [{source: gane.yaml, win_rate: [0, 0.5]}]", "Did you mean game.yaml?"),
        ("expect: [{source: game.yaml}]", "expects nothing"),
        ("expect: [{source: game.yaml, win_rate: 0.5}]", "a band"),
        ("expect: [{source: game.yaml, win_rate: [0, 1]}]", "checks nothing"),
        ("expect: [{source: game.yaml, win_rate: [0.8, 0.6]}]", "ends swapped"),
        ("expect: [{source: game.yaml, solved_share: [1, 1]}]", "needs a band"),
        ("expect: [{source: game.yaml, plan: none.yaml}]", "no such file"),
        ("baseline: game.yaml", "ends in .json"),
        ('solutions: "a\\0b"', "NUL"),
        ("budget: 0", "from 1"),
        ("format: kali-gate/2", "newer format"),
    ],
)
def test_a_faulty_gate_is_refused_with_its_line(kaligen, text, cause):
    gate_with(text)
    message = kaligen("check", "gate.yaml", status=2).stderr
    assert "gate.yaml, line 2" in message and cause in message


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["game.yaml"], "found a profile where a gate belongs"),
        (["gate.yaml", "--only", "game.yaml"], "--only goes with --update-baseline"),
        (["gate.yaml", "--update-baseline", "--only", "x"], "one of the gate's sources"),
    ],
)
def test_bad_arguments(kaligen, arguments, cause):
    gate_with("")
    assert cause in kaligen("check", *arguments, status=2).stderr


def test_paths_start_at_the_gate_and_survive_a_new_name_for_the_profile(kaligen, monkeypatch):
    write_profile("profiles/game.yaml")
    write_gate(sources=[".\\profiles\\game.yaml"], baseline="reports\\base.json")
    record(kaligen)
    write_profile("profiles/game.yaml", name="renamed")
    write_gate(sources=["profiles/game.yaml"], baseline="reports/base.json")
    assert check(kaligen)["checks"][0]["source"] == "renamed"
    monkeypatch.chdir("profiles")
    kaligen("check", "../gate.yaml")


def test_the_samples_open_and_fit_their_schemas():
    gate, baseline = SAMPLES / "gate" / "balance.yaml", SAMPLES / "baseline" / "baseline.json"
    assert load_gate(gate).tolerances["mean_moves"] == Tolerance(0.2, relative=True)
    stored = json.loads(baseline.read_text(encoding="utf-8"))
    assert json.loads(baseline_text(load_baseline(baseline))) == stored
    jsonschema.validate(stored, json.loads(schema_text("baseline")))
    schema = json.loads(schema_text("gate"))
    for path in (gate, ROOT / "configs" / "balance.yaml"):
        jsonschema.validate(yaml.safe_load(path.read_text(encoding="utf-8")), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"sources": ["normal"], "tolerance": {"win_rate": "3%"}}, schema)
