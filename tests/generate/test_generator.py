import hashlib
import json
import math
from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kaligen.engine.checks import problems_of_each
from kaligen.errors import InputError
from kaligen.formats.level_data import level_to_data
from kaligen.formats.profile import Profile
from kaligen.generate import check_profile, generate_levels, generate_records
from kaligen.generate.feasibility import ImpossibleProfileError
from kaligen.generate.shapes import shape_table
from kaligen.version import GENERATOR_VERSION
from tests.support import run_python

KEYS = {
    "width": "board.width",
    "height": "board.height",
    "pieces": "board.pieces",
    "targets": "targets.count",
    "sixes": "targets.six_square_share",
    "shape": "targets.shape",
    "kinds": "targets.kinds",
    "density": "knots.density",
    "plain": "knots.plain_share",
    "on_targets": "knots.on_targets",
    "rate": "spawn.rate",
}


def profile(weights=None, side=None, **given):
    if side:
        given |= {"width": side, "height": side}
    if weights:
        given["spawn.weights"] = dict(zip("CHSP", weights, strict=True))
    return Profile().with_settings({KEYS.get(key, key): value for key, value in given.items()})


def squares(level, letters):
    return {
        (row, column): letter
        for row, line in enumerate(level.board)
        for column, letter in enumerate(line)
        if letter in letters
    }


def asked(level):
    return {(row, column): kind for t in level.targets for row, column, kind in t.squares()}


def sizes(level):
    return [len(list(target.squares())) for target in level.targets]


def within(span, value):
    return span.low <= value <= span.high


def assert_as_asked(made_by, levels):
    assert not any(problems_of_each(levels))
    board, targets, knots = made_by.board, made_by.targets, made_by.knots
    in_play = {k for k, (_, w) in zip("CHSP", made_by.spawn.weights, strict=True) if w}
    for level in levels:
        pieces, knotted, asks = squares(level, "CHSPE"), squares(level, "chspx"), asked(level)
        fewest, most = (int(end * level.width * level.height + 0.5) for end in knots.density)
        assert within(board.width, level.width) and within(board.height, level.height)
        assert within(board.pieces, len(pieces)) and within(targets.count, len(level.targets))
        assert fewest <= len(knotted) <= most
        assert knots.on_targets or not knotted.keys() & asks.keys()
        assert not pieces.items() & asks.items()
        assert {*pieces.values(), *asks.values()} <= in_play
        assert {knot.upper() for knot in knotted.values()} <= in_play | {"X"}
        empty = squares(level, ".")
        assert any(
            {(r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)} & empty.keys() for r, c in pieces
        )
        for target in level.targets:
            letters = "".join(target.pattern)
            assert len(set(letters) - {"."}) <= targets.kinds.high
            if targets.shape == "rectangle":
                assert "." not in letters and min(len(target.pattern), len(target.pattern[0])) == 2
        if targets.six_square_share.low == 1 or targets.six_square_share.high == 0:
            assert set(sizes(level)) == {4 + 2 * targets.six_square_share.low}


GOLDEN = {
    "defaults": (profile(), "ba710de71f7db0c8"),
    "ranges": (
        profile(
            side=[6, 16],
            pieces=[3, 20],
            targets=[1, 4],
            sixes=[0.1, 0.9],
            kinds=[1, 4],
            density=[0, 0.2],
            plain=[0, 1],
            rate=[1, 4],
            shape="free",
            on_targets=True,
            weights=(3, 2, 0.5, 1),
        ),
        "011180a5e04dc6d2",
    ),
    "tiled": (profile(side=6, targets=6, sixes=1, shape="free", density=0), "01e26de0a13a4e06"),
    "crammed": (profile(pieces=31, density=0.5, plain=1), "72b358545e794d77"),
}


def digest(made_by):
    levels = [level_to_data(replace(x, origin=None)) for x in generate_levels(made_by, 50, "gold")]
    return hashlib.sha256(json.dumps(levels).encode()).hexdigest()[:16]


@pytest.mark.parametrize("name", GOLDEN)
def test_golden_hashes(name):
    """If these must change, raise GENERATOR_VERSION with them."""
    made_by, expected = GOLDEN[name]
    assert (GENERATOR_VERSION, digest(made_by)) == (1, expected)


def test_levels_do_not_depend_on_the_hash_seed(tmp_path):
    for hash_seed in ("1", "2"):
        arguments = ["generate", "normal", "--set", "targets.shape=free", "--out", "pack.jsonl"]
        # The second run would be refused if its output differed.
        run_python("-m", "kaligen", *arguments, cwd=tmp_path, PYTHONHASHSEED=hash_seed)


def test_a_level_depends_on_neither_the_count_nor_the_start():
    many = generate_levels(profile(), 20, 7)
    assert generate_levels(profile(), 3, "7", start=11) == many[11:14]
    assert many[11].name == "profile-0012" and many[11].origin["index"] == 12


@pytest.mark.parametrize("other", [{"seed": 8}, {"seed": 7, "purpose": "baseline"}])
def test_seeds_and_purposes_share_no_levels(other):
    usual, others = generate_levels(profile(), 200, 7), generate_levels(profile(), 200, **other)
    assert len({level.board for level in usual + others}) == 400
    assert len({level.seed for level in usual + others}) == 400


@pytest.mark.parametrize(
    "change",
    [
        {"name": "other"},
        {"rate": [1, 5]},
        {"score.move": 1},
        {"spawn.embellishment_chance": 1},
        {"theme": "tailoring", "spawns": "fixed"},
    ],
)
def test_what_does_not_shape_the_board_leaves_it_alone(change):
    ranged = {"pieces": [5, 15], "targets": [1, 4], "density": [0, 0.2]}
    before, after = (generate_levels(profile(**ranged, **each), 50) for each in ({}, change))
    assert [(x.board, x.targets, x.seed) for x in before] == [
        (x.board, x.targets, x.seed) for x in after
    ]


def test_more_knots_leave_the_targets_and_most_else_where_they_were():
    before, after = (generate_levels(profile(density=each), 200) for each in (0.06, 0.08))
    for old, new in zip(before, after, strict=True):
        assert old.targets == new.targets
        assert squares(old, "chsp").items() < squares(new, "chsp").items()
        assert len(squares(old, "CHSP").keys() - squares(new, "CHSP").keys()) <= 1


def test_one_more_target_leaves_the_others():
    before, after = (generate_levels(profile(targets=each), 200) for each in (2, 3))
    assert [level.targets for level in before] == [level.targets[:2] for level in after]


def test_ranges_are_drawn_whole_and_independently():
    records = generate_records(profile(side=[6, 9], targets=[1, 4], rate=[1, 2]), 0, 0, 8000)
    drawn = Counter(zip(*(records[k].tolist() for k in ("width", "height", "target_count"))))  # noqa: B905
    assert set(drawn) == set(product(range(6, 10), range(6, 10), range(1, 5)))
    assert min(drawn.values()) > 85 and max(drawn.values()) < 170
    rates = records["rules"]["spawn_rate"]
    assert (rates.min(), rates.max()) == (1000, 2000)


def assert_share(hits, tries, share):
    assert abs(hits - share * tries) <= 4 * math.sqrt(tries * share * (1 - share))


def test_shares_and_weights_are_kept():
    made_by = profile(sixes=0.25, plain=0.3, density=0.1, weights=(5, 3, 2, 0), pieces=4, side=12)
    levels = generate_levels(made_by, 1000)
    assert_as_asked(made_by, levels)
    assert_share(sum(sizes(level).count(6) for level in levels), 3000, 0.25)
    letters = Counter("".join(row for level in levels for row in level.board))
    assert_share(letters["x"], 14_000, 0.3)
    assert_share(letters["C"], 4000, 0.5)
    assert_share(letters["S"], 4000, 0.2)


@pytest.mark.parametrize(("density", "knots"), [(0.125, 5), (0.124, 4), (0.01, 0), (0.375, 14)])
def test_knots_are_rounded_to_the_nearest_and_halves_up(density, knots):
    (level,) = generate_levels(profile(side=6, targets=1, density=density), 1)
    assert len(squares(level, "chsp")) == knots


def test_pieces_stand_on_targets_as_often_as_anywhere():
    levels = generate_levels(profile(sixes=0, targets=4, density=0, pieces=16), 1000)
    on_targets = sum(len(squares(x, "CHSP").keys() & asked(x).keys()) for x in levels)
    assert_share(on_targets, 16_000, 0.25)


def test_a_tight_board_keeps_its_large_targets_and_favours_no_side():
    levels = generate_levels(profile(side=7, targets=8, sixes=0.7, density=0), 1500)
    assert_share(sum(sizes(level).count(6) for level in levels), 12_000, 0.7)
    covered = Counter(square for level in levels for square in asked(level))
    for edge in (lambda i, end: (i, end), lambda i, end: (end, i)):
        near, far = (sum(covered[edge(i, end)] for i in range(7)) for end in (0, 6))
        assert_share(near, near + far, 0.5)


def test_free_shapes_are_all_the_polyominoes():
    shapes, fours = shape_table(True)
    assert (fours, len(shapes) - fours) == (19, 216)
    levels = generate_levels(profile(side=12, shape="free", sixes=0.9, kinds=1), 1500)
    outlines = {
        tuple("".join("." if c == "." else "#" for c in row) for row in target.pattern)
        for level in levels
        for target in level.targets
    }
    assert len(outlines) == 235


TIGHT = {
    "four on 6x6": profile(side=6, targets=4, sixes=0),
    "squares tile": profile(targets=16, sixes=0, density=0),
    "pinwheel": profile(side=7, targets=8, sixes=1, density=0.02),
    "free tiling": profile(width=8, height=12, targets=16, sixes=1, density=0, shape="free"),
    "smallest": profile(side=4, targets=4, sixes=0, pieces=15, density=0),
    "largest": profile(side=16, targets=16, pieces=240),
    "one empty square": profile(pieces=59),
    "one piece among knots": profile(pieces=1, density=0.96, on_targets=True),
    "plain knots": profile(pieces=31, density=0.5, plain=1),
    "one kind": profile(pieces=30, weights=(0, 0, 1, 0)),
    "one kind, full": profile(side=16, pieces=175, density=0, weights=(1, 0, 0, 0)),
    "two kinds, full": profile(pieces=62, targets=2, density=0, kinds=1, weights=(1, 1, 0, 0)),
    "a rare kind": profile(pieces=59, weights=(1e6, 1, 1, 1)),
}


@pytest.mark.parametrize("name", TIGHT)
def test_tight_profiles_work_for_every_seed(name):
    levels = [level for seed in range(30) for level in generate_levels(TIGHT[name], 5, seed)]
    assert_as_asked(TIGHT[name], levels)
    assert len({(level.board, level.targets) for level in levels}) == len(levels)


@pytest.mark.parametrize(("shape", "sixes"), [*product(["rectangle", "free"], [0, 0.5, 1])])
def test_every_board_holds_as_many_targets_as_its_limit_says(shape, sixes):
    for width, height in product(range(4, 17), repeat=2):
        if shape == "rectangle" and not sixes:
            most = (width // 2) * (height // 2)
        else:
            most = width * height // (6 if sixes else 4)
        if most > 20:
            continue
        fixed = {"width": width, "height": height, "shape": shape, "sixes": sixes, "density": 0}
        made_by = profile(**fixed, targets=min(most, 16), pieces=2)
        assert_as_asked(made_by, generate_levels(made_by, 4))
        if most < 16:
            with pytest.raises(ImpossibleProfileError, match=f"at most {most} targets"):
                check_profile(profile(**fixed, targets=most + 1))


@pytest.mark.parametrize(
    ("given", "clash"),
    [
        (
            {"side": 6, "targets": 9, "sixes": 1},
            "board.width targets.count targets.six_square_share",
        ),
        ({"side": 6, "targets": 7, "sixes": 0.001}, "targets.count targets.six_square_share"),
        ({"side": 6, "targets": [1, 7], "sixes": [0, 1]}, "targets.count"),
        ({"side": [4, 12], "targets": 3}, "board.width board.height targets.count"),
        ({"side": 5, "targets": 5, "sixes": 0}, "targets.count targets.shape"),
        ({"pieces": 60}, "board.pieces knots.density"),
        ({"pieces": [0, 5]}, "board.pieces"),
        ({"density": [0, 0.75], "pieces": 1}, "knots.density knots.on_targets targets.count"),
        ({"pieces": 50, "weights": (1, 0, 0, 0)}, "board.pieces spawn.weights"),
        ({"pieces": 44, "density": 0, "weights": (1, 0, 0, 0)}, "board.pieces spawn.weights"),
        ({"pieces": 63, "density": 0, "kinds": 1, "weights": (1, 1, 0, 0)}, "targets.kinds"),
    ],
)
def test_impossible_profiles_name_the_settings_that_clash(given, clash):
    with pytest.raises(ImpossibleProfileError) as refusal:
        generate_levels(profile(**given), 1)
    for key in clash.split():
        assert key in refusal.value.settings and f"{key} = " in str(refusal.value)


def test_a_refusal_by_arithmetic_compiles_nothing(tmp_path):
    arguments = ["generate", "normal", "--set", "board.pieces=64"]
    cache = tmp_path / "cache"
    done = run_python(
        "-m", "kaligen", *arguments, cwd=tmp_path, status=2, KALIGEN_CACHE_DIR=str(cache)
    )
    assert "board.pieces = 64" in done.stderr and "Compiling" not in done.stderr
    assert not list(tmp_path.iterdir())


def spans(values):
    return st.lists(values, min_size=2, max_size=2).map(sorted)


shares = st.sampled_from([0, 0.05, 0.3, 1])


@settings(max_examples=120)
@given(
    width=spans(st.integers(4, 16)),
    height=st.integers(4, 16),
    pieces=spans(st.integers(1, 30)),
    targets=spans(st.integers(1, 6)),
    sixes=spans(shares),
    kinds=spans(st.integers(1, 4)),
    density=spans(st.sampled_from([0, 0.05, 0.125, 0.25])),
    plain=spans(shares),
    shape=st.sampled_from(["rectangle", "free"]),
    on_targets=st.booleans(),
    weights=st.tuples(*[st.sampled_from([0, 1, 50])] * 4).filter(any),
)
def test_a_profile_is_refused_at_once_or_gives_what_it_asks(**drawn):
    made_by = profile(**drawn)
    try:
        check_profile(made_by)
    except ImpossibleProfileError as refusal:
        assert refusal.settings
    else:
        assert_as_asked(made_by, generate_levels(made_by, 20))


@pytest.mark.parametrize("arguments", [("normal",), (Profile(), -1), (Profile(), 2.5)])
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(InputError):
        generate_levels(*arguments)


def test_records_hold_nothing_beyond_the_board():
    records = generate_records(profile(side=[4, 16], targets=1, pieces=5), 0, 0, 200)
    area = records["width"].astype(int) * records["height"]
    assert np.array_equal(np.count_nonzero(records["letters"], axis=(1, 2)), area)
