from dataclasses import replace

import numpy as np
import pytest

from kaligen.engine.level import Level, Rules, Target
from kaligen.engine.records import decode_level, encode_levels
from kaligen.formats.profile import Profile
from kaligen.generate import generate_levels
from kaligen.generate.symmetry import canonical_key

PROFILE = Profile().with_settings({"board.width": 6, "targets.shape": "free"})
BLANK = ("C...", "....", "....", "....")


def turned(level, turns, mirror):
    records = encode_levels([level])
    for name in ("letters", "asks", "target"):
        grid = records[name][0, : level.height, : level.width].copy()
        grid = np.rot90(grid.T if mirror else grid, turns)
        records[name] = 0
        records[name][0, : grid.shape[0], : grid.shape[1]] = grid
    records["height"], records["width"] = grid.shape
    return decode_level(records[0])


def renamed(level, kinds):
    table = str.maketrans("CHSPchsp", kinds + kinds.lower())
    targets = [
        Target(t.at, tuple(row.translate(table) for row in t.pattern)) for t in level.targets
    ]
    board = tuple(row.translate(table) for row in level.board)
    return replace(level, board=board, targets=tuple(reversed(targets)))


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_turning_mirroring_and_renaming_keep_the_key(turns, mirror):
    for level in generate_levels(PROFILE, 20):
        twin = replace(renamed(turned(level, turns, mirror), "SCPH"), rules=Rules(1), seed=5)
        assert canonical_key(twin) == canonical_key(level)


def test_different_levels_have_different_keys():
    assert len({canonical_key(level) for level in generate_levels(PROFILE, 300)}) == 300


def test_the_borders_between_targets_count():
    squares = (Target("a3", ("HH", "HH")), Target("c3", ("HH", "HH")))
    bars = (Target("a3", ("HHHH",)), Target("a4", ("HHHH",)))
    assert len({canonical_key(Level(board=BLANK, targets=each)) for each in (squares, bars)}) == 2


def test_a_kind_is_renamed_everywhere_or_nowhere():
    levels = [Level(board=BLANK, targets=(Target("a4", (kind * 4,)),)) for kind in "CHS"]
    same_as_piece, other, another = map(canonical_key, levels)
    assert same_as_piece != other == another
