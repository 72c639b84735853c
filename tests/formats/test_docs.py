import re

from kaligen.engine.level import RULE_SETTINGS
from kaligen.engine.setting_types import WeightsType
from kaligen.figures import COLUMN_NAMES, FIGURES
from kaligen.formats.level_reading import load_levels
from kaligen.formats.profile import Profile, load_profile
from kaligen.formats.rules import KIND_NAMES
from tests.support import ROOT

PROFILES = (ROOT / "docs" / "profiles.md").read_text(encoding="utf-8")
FORMATS = (ROOT / "docs" / "formats.md").read_text(encoding="utf-8")


def first_example(page):
    return re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1]


def test_the_documented_defaults_are_the_real_ones():
    documented = dict(re.findall(r"^\| `([\w.]+)` \| `?([a-z\d.]+)`? \|", PROFILES, re.MULTILINE))
    weight = re.search(r"`\.polishing` \| (\d+) \|", PROFILES)[1]
    documented |= {f"spawn.weights.{kind}": weight for kind in KIND_NAMES}
    own = {key: value for key, value in Profile().settings().items() if key not in RULE_SETTINGS}
    own["spawn.rate"] = Profile().settings()["spawn.rate"]
    assert documented == {key: str(value).lower() for key, value in own.items()}


def test_the_table_of_rules_is_that_of_the_declaration():
    rows = ["| Setting | Default | Allowed | Meaning |", "|---|---|---|---|"]
    for key, rule in RULE_SETTINGS.items():
        default, allowed = rule.type.to_data(rule.default), rule.type.allowed
        if isinstance(rule.type, WeightsType):
            default = ", ".join(map(str, rule.default))
            allowed += f": {rule.type.each.allowed}"
        allowed = re.sub(r"\d{5,}", lambda number: f"{int(number[0]):,}", allowed)
        rows.append(f"| `{key}` | {default} | {allowed} | {rule.meaning.rstrip('.')} |")
    table = "\n".join(rows)
    found = f"\n{table}\n\n" in (ROOT / "docs" / "rules.md").read_text(encoding="utf-8")
    assert found, f"docs/rules.md should have this table:\n\n{table}"


def test_the_examples_load(write):
    assert load_profile(write("p.yaml", first_example(PROFILES))).knots.density == (0.08, 0.08)
    assert load_levels(write("l.yaml", first_example(FORMATS)))[0].name == "first-steps"


def test_the_docs_name_every_figure_and_column():
    for page, names in (("gate.md", FIGURES), ("simulation.md", COLUMN_NAMES)):
        text = (ROOT / "docs" / page).read_text(encoding="utf-8")
        assert [name for name in names if f"`{name}`" not in text] == []
