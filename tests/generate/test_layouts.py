import hashlib
import json
from collections import Counter
from dataclasses import replace
from itertools import combinations, product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kaligen.engine.checks import problems_of_each
from kaligen.engine.level import Rules
from kaligen.formats.layout import shipped_layouts
from kaligen.formats.level_data import level_to_data
from kaligen.formats.level_reading import load_levels
from kaligen.formats.profile import PROFILE_NAMES, Profile, load_profile
from kaligen.generate import check_profile, generate_levels
from kaligen.generate.feasibility import ImpossibleProfileError
from kaligen.generate.symmetry import canonical_key

KEYS = {
    **{key: f"board.{key}" for key in type(Profile().board).model_fields},
    **{key: f"targets.{key}" for key in ("count", "shape", "spacing", "kinds")},
    **{key: f"knots.{key}" for key in ("density", "on_targets", "plain_share")},
    "sixes": "targets.six_square_share",
}
DRAWN = "__....__ _11..22_ .11..22. ...kk... ..oooo.. _...E.._"
FLIPS = {"none": [], "mirror": [(0, 1)], "turn": [(1, 1)], "both": [(0, 1), (1, 0), (1, 1)]}


def profile(**given):
    return Profile().with_settings({KEYS.get(key, key): value for key, value in given.items()})


def places(rows, letters):
    return {(r, c) for r, row in enumerate(rows) for c, it in enumerate(row) if it in letters}


def targets(level):
    return {frozenset((r, c) for r, c, _ in target.squares()) for target in level.targets}


def flipped(level, squares, rows, columns):
    return frozenset(
        (level.height - 1 - r if rows else r, level.width - 1 - c if columns else c)
        for r, c in squares
    )


def sound_levels(made_by, count=20):
    """Levels of the profile, once they have been checked against all that it asks for."""
    levels = generate_levels(made_by, count)
    assert not any(problems_of_each(levels))
    board, flips = made_by.board, FLIPS[made_by.board.symmetry]
    layouts = dict(zip(board.layout.names(), board.layout, strict=True))
    for level in levels:
        blank = ["." * level.width] * level.height
        rows = layouts[level.origin["layout"]].rows if layouts else blank
        knots, covered = places(level.board, "chspx"), set().union(*targets(level))
        pieces = places(level.board, "CHSPE")
        assert (level.width, level.height) == (len(rows[0]), len(rows))
        assert places(level.board, "_") == places(rows, "_")
        assert places(rows, "o") <= places(level.board, ".")
        assert places(rows, "k") <= knots
        assert all(level.board[r][c] == rows[r][c] for r, c in places(rows, "CHSPEchspx"))
        drawn = {frozenset(places(rows, digit)) for digit in "0123456789"} - {frozenset()}
        assert drawn <= targets(level)
        assert made_by.knots.on_targets or not knots & covered
        for target in level.targets:
            assert all(level.board[r][c] not in kind + "E" for r, c, kind in target.squares())
        for one, other in combinations(targets(level), 2):
            apart = min(max(abs(a - c), abs(b - d)) for (a, b), (c, d) in product(one, other))
            assert apart > made_by.targets.spacing
        for flip in flips:
            assert flipped(level, knots, *flip) == knots
            assert {flipped(level, each, *flip) for each in targets(level)} == targets(level)

        def assert_count(found, low, high, letters, slack=0, rows=rows):
            least = len(places(rows, letters))
            assert max(low - slack, least) <= found <= max(high + slack, least * (1 + slack))

        fewest, most = (int(end * level.square_count + 0.5) for end in made_by.knots.density)
        embellishments = len(places(level.board, "E"))
        assert_count(len(knots), fewest, most, "chspxk", len(flips))
        assert_count(embellishments, *board.embellishments, "E")
        assert_count(
            len(pieces) - embellishments, *(n - embellishments for n in board.pieces), "CHSP"
        )
        low, high = made_by.targets.count
        assert low - len(flips) <= len(level.targets)
        assert len(level.targets) <= max(high + len(flips), len(drawn) * (1 + len(flips)))
    return levels


def test_what_is_drawn_counts_and_the_rest_is_added():
    made_by = profile(layout=DRAWN, symmetry="mirror", embellishments=1, count=2, spacing=1)
    levels = sound_levels(made_by, 60)
    for level in levels:
        assert len(level.targets) == 2
        assert places(level.board, "chspx") == {(3, 3), (3, 4)}  # 6% of 40 squares, not of 48
        assert places(level.board, "E") == {(5, 4)} and len(places(level.board, "CHSPE")) == 12
    assert {level.board[3][3] for level in levels} == set("chsp")
    assert any(level.board[3][3] != level.board[3][4] for level in levels)
    assert len({level.targets for level in levels}) == 60


def test_nothing_drawn_is_removed():
    for level in sound_levels(profile(layout=DRAWN, count=1, density=0, pieces=0)):
        assert [len(level.targets), len(places(level.board, "chspxE"))] == [2, 3]


def test_a_symmetry_completes_half_a_drawing():
    half = "11...... 11...... ...k.... ........ ........"
    (level,) = sound_levels(profile(layout=half, symmetry="turn", count=1, density=0), 1)
    assert [target.at for target in level.targets] == ["a1", "g4"]
    assert places(level.board, "chspx") == {(2, 3), (2, 4)}


@pytest.mark.parametrize(
    ("symmetry", "side", "sixes", "asked", "made"),
    [
        ("mirror", 8, 0, 3, 3),  # one lies on the axis
        ("mirror", 7, 0, 3, 2),  # where a 2x2 cannot
        ("mirror", 7, 0, 1, 2),
        ("mirror", 7, 0.01, 3, 3),  # but a 3x2 can
        ("turn", 8, 0, 3, 3),
        ("turn", 7, 0.5, 5, 4),
        ("both", 8, 0, 3, 3),
        ("both", 7, 0, 1, 4),
        ("both", 7, 0, 6, 4),
    ],
)
def test_the_nearest_count_of_targets(symmetry, side, sixes, asked, made):
    made_by = profile(symmetry=symmetry, width=side, height=side, sixes=sixes, count=asked)
    assert {len(level.targets) for level in sound_levels(made_by)} == {made}


@pytest.mark.parametrize(
    ("symmetry", "side", "made"),
    [
        ("mirror", 8, [0, 2, 2, 2, 4, 4, 6, 6]),
        ("turn", 7, [0, 1, 2, 3, 4, 5, 6, 7]),
        ("both", 8, [0, 0, 4, 4, 4, 4, 4, 8]),
    ],
)
def test_the_nearest_count_of_knots(symmetry, side, made):
    for asked, count in enumerate(made):
        made_by = profile(symmetry=symmetry, width=side, height=side, density=asked / side**2)
        assert {len(places(it.board, "chspx")) for it in sound_levels(made_by, 5)} == {count}


@pytest.mark.parametrize(
    "given",
    [
        {"count": 9, "spacing": 1},
        {"count": 16, "spacing": 1, "width": 11, "height": 11, "symmetry": "both"},
        {"count": 4, "spacing": 4},
        {"count": 8, "layout": "coaster", "shape": "free", "density": 0, "pieces": 8},
        {"layout": DRAWN, "symmetry": "mirror", "pieces": 34, "embellishments": 5, "count": 2},
        {"width": 5, "height": 5, "count": 1, "pieces": 22, "embellishments": 12},
    ],
)
def test_a_board_that_only_just_fits(given):
    assert {len(level.targets) for level in sound_levels(profile(**given))} == {given["count"]}


def test_spacing_keeps_the_share_of_six_squares():
    levels = generate_levels(profile(spacing=1, sixes=0.5), 400)
    sizes = Counter(len(target) for level in levels for target in targets(level))
    assert sizes[6] / sizes.total() == pytest.approx(0.5, abs=0.05)


@settings(max_examples=120)
@given(
    board=st.sampled_from(
        [DRAWN, "chair", "armchair", "octagon", "picture", "Cx... .H... 11..o 11..k"]
    )
    | st.tuples(st.integers(4, 11), st.integers(4, 9)),
    asked=st.fixed_dictionaries(
        {
            "symmetry": st.sampled_from(list(FLIPS)),
            "spacing": st.integers(0, 2),
            "count": st.sampled_from([1, 2, 3, [1, 5]]),
            "shape": st.sampled_from(["rectangle", "free"]),
            "sixes": st.sampled_from([0, 0.4, 1]),
            "pieces": st.sampled_from([3, [4, 14]]),
            "embellishments": st.sampled_from([0, [1, 3]]),
            "density": st.sampled_from([0, 0.1, [0, 0.25]]),
            "plain_share": st.sampled_from([0, 1]),
            "on_targets": st.booleans(),
        }
    ),
)
def test_a_profile_is_refused_at_once_or_makes_sound_levels(board, asked):
    size = {"layout": board} if isinstance(board, str) else {"width": board[0], "height": board[1]}
    made_by = profile(**size, **asked)
    try:
        check_profile(made_by)
    except ImpossibleProfileError as error:
        assert error.settings and all(f"{key} = " in str(error) for key in error.settings)
    else:
        sound_levels(made_by, 10)


@pytest.mark.parametrize(
    ("given", "cause", "keys"),
    [
        ({"count": 10, "spacing": 1}, "fit 10 targets", "count spacing"),
        ({"layout": "coaster", "count": 5, "spacing": 1}, "layout coaster", "layout count spacing"),
        ({"layout": ["frame", "tray"], "pieces": 40}, "layout tray", "layout pieces"),
        ({"layout": DRAWN, "spacing": 3}, "b2 and f2", "layout spacing"),
        (
            {"layout": "11.._ 11... ..... .....", "symmetry": "mirror"},
            "target at a1",
            "layout symmetry",
        ),
        ({"layout": "k.._ .... .... ....", "symmetry": "mirror"}, "d1", "layout symmetry"),
        ({"layout": DRAWN, "density": 0.8}, "knots outside", "layout density on_targets"),
        ({"layout": "CC.... Ex.... ...... ......"}, "complete on a1, b1, a2, b2", "layout"),
        ({"layout": "C_.. __.. .... ....", "pieces": [0, 3], "count": 1}, "can move", "layout"),
        ({"embellishments": 13}, "only 12 pieces", "embellishments pieces"),
        ({"embellishments": 45, "pieces": 45}, "locked", "embellishments count"),
    ],
)
def test_a_refusal_names_the_clash(given, cause, keys):
    with pytest.raises(ImpossibleProfileError, match=cause) as caught:
        check_profile(profile(**given))
    assert {KEYS[key] for key in keys.split()} <= set(caught.value.settings)


def test_every_shipped_layout_takes_every_builtin_profile():
    names = list(shipped_layouts())
    assert len({layout.rows for layout in shipped_layouts().values()}) == len(names) >= 12
    for name, symmetry in product(PROFILE_NAMES, ("none", "mirror")):
        keys = {"board.layout": names, "board.symmetry": symmetry}
        sound_levels(load_profile(name, keys), 30)
    sound_levels(profile(layout=names, count=4, spacing=1), 60)


def test_a_list_is_drawn_from_evenly_and_a_level_does_not_depend_on_the_batch():
    made_by = profile(layout=["chair", DRAWN, "tray"])
    levels = sound_levels(made_by, 150)
    uses = Counter(level.origin["layout"] for level in levels)
    assert uses.keys() == {"chair", "drawn-2", "tray"} and min(uses.values()) > 35
    assert generate_levels(made_by, 5, start=70) == levels[70:75]


def test_sizes_are_drawn_as_they_are_without_a_symmetry():
    plain = profile(width=[6, 9], height=[5, 7], count=2)
    mirrored = plain.with_settings({"board.symmetry": "mirror"})
    sizes = [[(it.width, it.height) for it in sound_levels(each, 60)] for each in (plain, mirrored)]
    assert sizes[0] == sizes[1]


@pytest.mark.parametrize("name", PROFILE_NAMES)
def test_boards_stay_when_only_rules_change(name):
    rules = ["score.win=7", "score.spare_move=5", "score.chain=flat", "score.link=3", "max_moves=9"]
    then, now = (generate_levels(load_profile(it, rules), 20) for it in (f"{name}@1", name))
    assert {(it.rules.win, it.rules.spare_move, it.rules.chain, it.rules.link) for it in then} == {
        (7, 5, "flat", 3)
    }
    released = generate_levels(load_profile(f"{name}@1"), 20)
    bare = [
        [replace(it, rules=Rules(), origin=None) for it in each] for each in (then, now, released)
    ]
    assert bare[0] == bare[1] == bare[2]


def test_designed_levels_never_change():
    drawings = [DRAWN, "_....._ ....... ....... ...x... ....... ....... _....._"]
    made_by = profile(
        layout=drawings,
        symmetry="mirror",
        spacing=1,
        count=[1, 4],
        embellishments=[0, 2],
        shape="free",
    )
    text = json.dumps([level_to_data(level) for level in sound_levels(made_by, 100)])
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "276bf1455d87cd26"


def test_gaps_count_in_the_symmetry_check():
    (level,) = generate_levels(
        profile(layout="_... .11. .11. C...", count=1, pieces=1, density=0), 1
    )
    filled = replace(level, board=("....", *level.board[1:]))
    target = replace(level.targets[0], pattern=tuple(row[::-1] for row in level.targets[0].pattern))
    mirrored = replace(level, board=tuple(row[::-1] for row in level.board), targets=(target,))
    assert canonical_key(mirrored) == canonical_key(level) != canonical_key(filled)


def test_a_border_of_gaps_makes_no_other_puzzle():
    keys = {"count": 1, "pieces": 1, "density": 0}
    (small,) = generate_levels(profile(layout="11.. 11.. .... ...C", **keys), 1)
    (framed,) = generate_levels(profile(layout="______ _11.._ _11.._ _...._ _...C_", **keys), 1)
    assert canonical_key(small) == canonical_key(framed)


def test_levels_stay_current_until_their_layout_file_is_edited(kaligen, write):
    write("game/top.txt", DRAWN.replace(" ", "\n"))
    write("game/mine.yaml", "board: {layout: top.txt}\ntargets: {count: 2}")
    kaligen("generate", "game/mine.yaml", "--set", "board.symmetry=mirror", "--out", "game/a.jsonl")
    assert load_levels(Path("game/a.jsonl"))[0].origin["layout"] == "top"
    assert "older" not in kaligen("show", "game/a.jsonl", "--level", 1).stderr
    write("game/top.txt", DRAWN.replace(" ", "\n").replace("o", "."))
    assert "older" in kaligen("show", "game/a.jsonl", "--level", 1).stderr


def test_levels_of_a_released_profile_are_told_its_name(kaligen):
    kaligen("generate", "normal@1", "--count", 2, "--set", "spawn.rate=2", "--out", "old.jsonl")
    assert "normal@1 still makes them" in kaligen("show", "old.jsonl").stderr
