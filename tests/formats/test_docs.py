import re

from kaligen.formats.level import load_levels
from kaligen.formats.profile import Profile, load_profile
from tests.support import ROOT

PROFILES = (ROOT / "docs" / "profiles.md").read_text(encoding="utf-8")
FORMATS = (ROOT / "docs" / "formats.md").read_text(encoding="utf-8")


def first_example(page):
    return re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1]


def test_the_documented_defaults_are_the_real_ones():
    documented = dict(re.findall(r"^\| `([\w.]+)` \| `?([a-z\d.]+)`? \|", PROFILES, re.MULTILINE))
    assert documented == {key: str(value).lower() for key, value in Profile().settings().items()}


def test_the_examples_load(write):
    assert load_profile(write("p.yaml", first_example(PROFILES))).knots.density == (0.08, 0.08)
    assert load_levels(write("l.yaml", first_example(FORMATS)))[0].name == "first-steps"
