from itertools import permutations

import pytest

from kaligen.formats.level_reading import load_levels
from tests.formats.examples import level_data, lines


@pytest.mark.parametrize(("name", "pick"), [*permutations(["cafe\u0301", "caf\u00e9"])])
def test_a_name_is_picked_however_its_accent_is_stored(kaligen, write, name, pick):
    pack = write("a.jsonl", lines(level_data(name="tea"), level_data(name=name, seed=5)))
    kaligen("pack", pack, "--level", pick, "--out", "one.jsonl")
    assert [level.seed for level in load_levels("one.jsonl")] == [5]
    both = write("b.jsonl", lines(level_data(name=name, seed=5), level_data(name=pick, seed=6)))
    kaligen("pack", both, "--level", pick, "--out", "exact.jsonl")
    assert [level.seed for level in load_levels("exact.jsonl")] == [6]
