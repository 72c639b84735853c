from kaligen.formats.level_reading import load_levels
from tests.formats.examples import level_data, lines


def test_a_name_is_picked_however_its_accent_is_stored(kaligen, write):
    pack = write("a.jsonl", lines(level_data(), level_data(name="cafe\u0301", seed=5)))
    kaligen("pack", pack, "--level", "caf\u00e9", "--out", "one.jsonl")
    assert [level.name for level in load_levels("one.jsonl")] == ["cafe\u0301"]
