"""What every player must do."""

from dataclasses import replace

import numpy as np
import pytest

from kaligen import Game, IllegalActionError, Level, Rules, Target, load_levels
from kaligen.engine.game import snapshot_of
from kaligen.engine.records import encode_levels
from kaligen.players import load_player
from kaligen.players.games import STATUSES, choose_action, play_games, record_game
from kaligen.players.roster import BUILTIN_NAMES
from tests.support import CASES

KEY = 11
CRAMPED = Level(
    board=("CC.C", "C...", "SSC.", "S..S"),
    targets=(Target("c3", ("CH", "HC")),),
    rules=Rules(special_threshold=0, special_clears=2, max_moves=40),
)
GAPPED = Level(
    board=("_CC.._", "C..H._", ".__.S.", "..C.P.", "_S..H_"),
    targets=(Target("d3", ("CH", "SH")),),
    rules=Rules(special_threshold=0, max_moves=12),
)
LARGE = Level(
    board=("C..h" * 4, "." * 16, ".HS." * 4, *["." * 16] * 12, "P..x" * 4),
    targets=(Target("n15", ("CH", "HC")),),
    rules=Rules(max_moves=3),
)


@pytest.fixture(
    scope="module",
    params=[*BUILTIN_NAMES, "skill=0", "tests.players.mine:anything", "tests.players.mine:peeker"],
)
def player(request):
    return load_player(request.param)


@pytest.fixture(scope="module")
def levels():
    return [*load_levels(CASES / "heavy.jsonl")[:2], CRAMPED, GAPPED, LARGE]


@pytest.fixture(scope="module")
def positions(levels):
    """Games at each move of a few of greedy's, so with chains running and specials in hand."""
    games = []
    for level in levels[:3]:
        seed, moves = record_game(encode_levels([level]), load_player("greedy"), KEY, 0)
        game = Game(level, seed)
        for action in moves[:25]:
            games.append(game.copy())
            game.play(action)
    assert any(game.specials for game in games)
    return games


def test_its_games_are_legal_and_their_rows_true(player, levels):
    records = encode_levels(levels)
    rows = play_games(records, player, KEY, 0, 2)
    for (index, number), row in np.ndenumerate(rows):
        seed, moves = record_game(records[index], player, KEY, number)
        game = Game(levels[index], seed)
        steps = [game.play(action) for action in moves]
        links = [step.link for step in steps if step.action != "special"]
        chains = [link for link, after in zip(links, [*links[1:], 0], strict=True) if link > after]
        left = sum(len([*target.squares()]) for target in game.targets) - len(game.locked())
        assert (row["seed"], STATUSES[row["status"]]) == (seed, game.status)
        assert (row["score"], row["moves"]) == (game.score, game.moves)
        assert (row["targets_left"], row["squares_left"]) == (game.targets_left, left)
        assert np.bitwise_count(row["unfilled"]).sum() == left
        assert (
            row["specials_used"] == moves.count("special") == row["specials_earned"] - game.specials
        )
        assert row["chain_bonus"] == sum((step.link - 1) * step.points for step in steps)
        assert row["longest_chain"] == max(chains, default=0)
        assert row["chains"].tolist() == [sum(min(n, 8) == k for n in chains) for k in range(1, 9)]
        earned = row["target_points"] + row["group_points"] + row["chain_bonus"]
        assert earned - row["move_cost"] == game.score


def test_its_games_do_not_depend_on_the_batch(player, levels):
    records = encode_levels(levels[1:3])
    together = play_games(records, player, KEY, 0, 2)
    assert play_games(records[1:], player, KEY, 1, 1)[0, 0] == together[1, 1]


def test_it_plays_on_from_a_position(player, positions):
    large = Game(LARGE)
    large.play("a1-b1")
    with_special = next(game for game in positions if game.specials)
    for game in (with_special, large):
        (row,) = play_games(
            encode_levels([game.level]), player, KEY, 0, 1, start=snapshot_of(game)
        )[0]
        assert game.moves < row["moves"] <= game.level.rules.max_moves
        earned = row["target_points"] + row["group_points"] + row["chain_bonus"]
        assert game.score + earned - row["move_cost"] == row["score"]
    records, start = encode_levels([CRAMPED]), snapshot_of(Game(CRAMPED))
    from_start = play_games(records, player, KEY, 0, 2, start=start)
    assert np.array_equal(from_start, play_games(records, player, KEY, 0, 2))


def test_it_picks_a_legal_action_and_leaves_the_game_alone(player, positions):
    for game in positions:
        before = game._state.tobytes(), game.history
        assert choose_action(player, game, 1) in game.legal_actions()
        assert (game._state.tobytes(), game.history) == before


def test_the_same_seed_gives_the_same_choice_whatever_is_hidden(player, positions):
    for game in positions[::3]:
        other = Game(replace(game.level, seed=99, origin={"seed": 5}), 0)
        other._state = game.copy(12345)._state
        other._state["level"]["seed"], other._history = 99, list(game.history)
        assert choose_action(player, game, 2) == choose_action(player, other, 2)


def test_in_a_run_its_first_action_does_not_follow_the_spawns(player, levels):
    # The two deal differently, and give the player the same stream of its own.
    fresh, fixed = encode_levels([replace(levels[0], spawns=how) for how in ("fresh", "fixed")])
    if player.function and player.function.name == "peeker":
        player = load_player("tests.players.mine:anything")  # it may see which way is dealt
    games = [record_game(record, player, KEY, 0) for record in (fresh, fixed)]
    assert games[0][0] != games[1][0] == levels[0].seed
    assert games[0][1][0] == games[1][1][0]


def test_a_level_that_starts_stuck_takes_no_action(player):
    level = replace(CRAMPED, board=("Cx..", "x...", "....", "...."))
    row = play_games(encode_levels([level]), player, KEY, 0, 1)[0, 0]
    assert (STATUSES[row["status"]], row["moves"]) == ("stuck", 0)
    with pytest.raises(IllegalActionError, match="over"):
        choose_action(player, Game(level))
