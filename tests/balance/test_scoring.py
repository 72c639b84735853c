import json
import random
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import spearmanr

from kaligen.balance.analyze.proof import prove_farming_loses
from kaligen.balance.analyze.rescoring import rescored, with_settings
from kaligen.balance.analyze.scoring import ScoreFigures
from kaligen.engine.game import Game
from kaligen.engine.level import Level, Rules, Target
from kaligen.engine.records import encode_levels
from kaligen.engine.state import STUCK, WON
from kaligen.formats.profile import load_profile
from kaligen.generate import generate_records
from kaligen.players import load_player
from kaligen.players.games import GAME_ROW, play_games

FLAT = Rules(move_cost=0, spare_move=100, chain="flat", link=120, group4=50, group6=100)
# Nothing that spawns fits the target, so that a game can go on and on.
ENDLESS = Level(
    board=("C....", ".....", ".....", "....."),
    targets=(Target("d3", ("PP", "PP")),),
    rules=replace(FLAT, weights=(1, 0, 0, 0, 0), max_moves=300),
)


def analyze(kaligen, *arguments):
    return json.loads(kaligen("analyze", *arguments, "--no-plots", "--json").stdout)


def as_flags(settings):
    return [f"--set={key}={value}" for key, value in settings.items()]


def bound_of(level):
    return prove_farming_loses(encode_levels([level])).closest


def test_the_figures_agree_with_their_definitions():
    luck, rows = np.random.RandomState(0), np.zeros((5, 60), GAME_ROW)
    rows["status"] = luck.choice([WON, STUCK], rows.shape)
    rows["moves"] = luck.randint(5, 15, rows.shape)
    rows["score"] = luck.randint(0, 20, rows.shape) - rows["moves"] + 9 * np.arange(5)[:, None]
    levels = [(level[level["status"] == WON], level[level["status"] != WON]) for level in rows]
    pairs = [b >= a for wins, losses in levels for a in wins["score"] for b in losses["score"]]
    correlations = [spearmanr(wins["score"], wins["moves"])[0] for wins, _ in levels]

    figures = ScoreFigures.of(rows)
    assert figures.below_zero == np.mean(rows["score"] < 0)
    assert figures.upsets == np.mean(pairs)
    assert figures.correlation == pytest.approx(np.mean(correlations))
    assert figures.failed == ["below_zero", "upsets", "correlation"]
    assert ScoreFigures.of(np.zeros((1, 5), GAME_ROW)) == ScoreFigures(0, None, None)


def test_rescoring_gives_what_playing_gives():
    records = generate_records(load_profile("hard"), 0, 0, 30, "test")
    changed = with_settings(records, {"score.move": 7, "score.win": 11, "score.spare_move": 13})
    before, after = (play_games(it, load_player("casual"), 1, 0, 2) for it in (records, changed))
    assert (rescored(before, changed) == after["score"]).all()


@pytest.mark.parametrize(
    ("source", "failed"),
    [
        (["normal@1"], ["below_zero", "upsets"]),
        (["hard", "--set=score.win=0", "--set=score.spare_move=0"], ["upsets", "correlation"]),
        (["normal@1", "--set=score.group4=0", "--set=score.group6=0"], ["below_zero", "upsets"]),
    ],
)
def test_following_the_advice_mends_a_scoring(kaligen, source, failed):
    usual = (*source, "--only", "scoring", "--quick")
    scoring = analyze(kaligen, *usual)["scoring"]
    assert set(failed) <= set(scoring["failed"])

    mended = analyze(kaligen, *usual, *as_flags(scoring["suggested_settings"]), "--seed", 1)
    assert (mended["scoring"]["failed"], mended["scoring"]["suggested_settings"]) == ([], None)


@pytest.mark.parametrize("profile", ["easy", "normal", "hard", "master"])
def test_the_built_in_profiles_are_fit_to_ship(kaligen, profile):
    found = analyze(kaligen, profile, "--only", "scoring", "--only", "farming", "--quick")
    scoring, rules = found["scoring"], load_profile(profile).rules()
    assert scoring["failed"] == []
    assert scoring["upsets"] is not None
    assert scoring["correlation"] is not None
    assert np.mean([*scoring["timeout_rates"].values()]) < 0.01
    assert rules.link > rules.spare_move
    assert scoring["proof"]["holds"]
    assert found["farming"]["verdict"] == "clean"


def test_the_verdict_is_given_only_where_it_holds(kaligen):
    def text(*settings):
        flags = [f"--set={each}" for each in settings]
        return kaligen("analyze", "easy", "--only=scoring", "--quick", "--count=1", *flags).stdout

    assert "Endless farming loses points" in text()
    assert "does not rule out endless farming" in text("score.group4=500")
    assert "farming" not in text("score.chain=multiply")


def test_the_settings_that_the_proof_asks_for_make_it_hold():
    rich = replace(ENDLESS, rules=replace(FLAT, chain="multiply", group6=5000, move_cost=30))
    records = encode_levels([ENDLESS, rich])
    proof = prove_farming_loses(records)
    assert (proof.holds, proof.proved) == (False, 1)
    assert prove_farming_loses(with_settings(records, proof.settings)).holds


def test_no_long_game_earns_more_than_the_bound():
    luck, levels = random.Random(0), []
    boards = [
        ENDLESS.board,
        ("cc.cc", "c.C.c", "cC...", "cc..."),
        ("CCxC.", "C..C.", "_C...", "_...."),
    ]
    for _ in range(60):
        rules = replace(
            ENDLESS.rules,
            spawn_rate=luck.choice([0.5, 1, 2, 3, 6]),
            weights=luck.choice([(1, 0, 0, 0, 0), (3, 1, 0, 0, 0)]),
            group4=luck.choice([0, 50, 400]),
            group6=luck.choice([0, 100, 900]),
            link=luck.choice([0, 120, 500]),
            special_threshold=luck.choice([0, 10**6]),
            move_cost=luck.choice([0, 20]),
        )
        levels.append(replace(ENDLESS, board=luck.choice(boards), rules=rules))
    rows = play_games(encode_levels(levels), load_player("farmer"), 1, 0, 3)

    shares = []
    for level, games in zip(levels, rows, strict=True):
        bound = bound_of(level)
        allowed = bound.head_start + float(bound.income) * games["moves"]
        earned = games["score"] + games["move_cost"]
        assert (earned <= allowed).all()
        shares.append((earned / np.maximum(allowed, 1)).max())
    assert (rows["moves"] == 300).mean() > 0.5
    assert max(shares) > 0.7


def test_refills_are_minded_and_the_bound_is_reached():
    """Emptying the board with each group, a player needs only three spawned pieces for it."""
    rules = replace(ENDLESS.rules, spawn_rate=0.25, group4=130, group6=0, link=0, max_moves=520)
    game, window = Game(replace(ENDLESS, rules=rules), 1), {"a1", "b1", "a2", "b2"}
    while game.status == "playing":
        moves = [action.split("-") for action in game.legal_actions()]
        # Fill the window from its far corner, or else wait by moving a piece within it.
        best = min(moves, key=lambda it: (it[1] not in window, it[0] in window, it[1]))
        game.play("-".join(best))

    bound = bound_of(game.level)
    assert bound.income == 10
    # Without refills a group would take 17 moves, not 13.
    assert game.score > 0.9 * bound.income * 520 > 130 / 17 * 520
    assert game.score <= bound.head_start + bound.income * 520


def test_knots_are_minded():
    """With no spawns but refills, each three knots still make a group of one piece."""
    rules = replace(ENDLESS.rules, spawn_rate=0.001, group4=300, group6=0, link=0, max_moves=3)
    board = ("cc.cc", "c.C.c", ".....", "c....", "cc...")
    level = replace(ENDLESS, board=board, targets=(Target("d4", ("PP", "PP")),), rules=rules)
    game = Game(level, 0)
    for square in ("b2", "d2", "b4"):
        game.play(next(action for action in game.legal_actions() if action.endswith(square)))
    bare = replace(level, board=tuple(row.replace("c", ".") for row in board))
    assert bound_of(bare).head_start + 1 < game.score == 900 <= bound_of(level).head_start
