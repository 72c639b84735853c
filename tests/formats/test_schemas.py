import json

import jsonschema
import pytest
import yaml

from kaligen.formats.kinds import KINDS, kind_of
from tests.formats.examples import DRAWN, FULL, PROFILE, SAMPLES, WON, edited
from tests.support import ROOT


def validator(kind):
    schema = json.loads((ROOT / "schemas" / f"{kind}.schema.json").read_text(encoding="utf-8"))
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


def test_the_copies_are_current(kaligen, tmp_path):
    def parsed(folder):
        return {path.name: json.loads(path.read_bytes()) for path in folder.glob("*.json")}

    kaligen("schema", "--out", "schemas")
    fresh = parsed(tmp_path / "schemas")
    assert parsed(ROOT / "schemas") == fresh, "run: kaligen schema --out schemas --force"
    assert json.loads(kaligen("schema", "Level").stdout) == fresh["level.schema.json"]


def test_an_unknown_kind(kaligen):
    assert "Did you mean profile?" in kaligen("schema", "profiles", status=2).stderr


def test_our_own_files_fit_their_schemas():
    paths = [
        path
        for folder in (ROOT / "configs", ROOT / "levels", SAMPLES)
        for path in folder.rglob("*")
        if path.suffix in (".yaml", ".json") and kind_of(path) in KINDS
    ]
    validators = {kind: validator(kind) for kind in KINDS}
    assert {"profile", "level", "replay"} <= set(map(kind_of, paths))
    for path in paths:
        # Through JSON, as an editor sees it: every key is text.
        data = json.loads(json.dumps(yaml.safe_load(path.read_text(encoding="utf-8"))))
        validators[kind_of(path)].validate(data)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("profile", edited(PROFILE, "density", "densty")),
        ("profile", edited(PROFILE, "0.08", "8")),
        ("profile", edited(PROFILE, "[2, 3]", "[2, 17]")),
        ("profile", edited(PROFILE, "free", "round")),
        ("level", edited(DRAWN, "h . .", "q . .")),
        ("level", edited(FULL, "e4", "z9")),
        ("level", edited(FULL, "level/1", "level/3")),
        ("replay", edited(WON, '"won"', '"lost"')),
    ],
)
def test_a_schema_finds_mistakes(kind, text):
    assert not validator(kind).is_valid(yaml.safe_load(text))


def test_a_schema_can_be_written_to_a_file(kaligen, tmp_path):
    kaligen("schema", "--out", "l.json", status=2)
    kaligen("schema", "level", "--out", "l.json")
    assert (tmp_path / "l.json").read_text(encoding="utf-8") == kaligen("schema", "level").stdout
