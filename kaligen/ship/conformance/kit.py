"""The kit's replays: a case for each rule, and whole games on a user's levels."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from kaligen.engine.game import Game
from kaligen.engine.level import Level
from kaligen.engine.records import encode_levels
from kaligen.engine.seeds import Seed, seed_key
from kaligen.engine.state import STATUSES
from kaligen.errors import IllegalActionError
from kaligen.formats.limits import MAX_NAME_LENGTH
from kaligen.formats.replay import SOLVER, Replay, replay_from_data
from kaligen.formats.syntax.yaml_text import parse_yaml
from kaligen.players import load_player
from kaligen.players.games import play_games, record_game
from kaligen.solve.solver import solve_level

LONGEST_GAME = 1000
"""The most moves in a game. A trace holds a board for each, and more would show no other rule."""

_PLAYERS = ("casual", "greedy", "random")
_GAMES_PER_PLAYER = 20
_BUDGET = 2_000_000


class Kit(NamedTuple):
    cases: tuple[Replay, ...]
    illegal: tuple[Replay, ...]
    """The last action of each must be refused."""


class WrittenKit(NamedTuple):
    """How many replays of each sort a kit's folder got."""

    cases: int
    illegal: int
    won: int
    lost: int


@cache
def _entries() -> list[Mapping[str, Any]]:
    text = files(__package__).joinpath("cases.yaml").read_text(encoding="utf-8")
    ((entries, _),) = parse_yaml(text, "cases.yaml")
    return list(entries)


@cache
def rule_cases() -> Kit:
    cases = [("illegal" in entry, traced(read_case(entry))) for entry in _entries()]
    return Kit(*(tuple(case for flag, case in cases if flag == bad) for bad in (False, True)))


def new_cases() -> set[str]:
    """The names of the cases that a kit from an earlier release lacks."""
    return {entry["name"] for entry in _entries() if "new" in entry}


def read_case(entry: Mapping[str, Any]) -> Replay:
    board = entry["board"].split() if isinstance(entry["board"], str) else entry["board"]
    targets = entry.get("targets", {f"a{len(board)}": "SPSP"})
    level = {
        "name": entry["name"],
        "seed": entry.get("seed", 1),
        "board": board,
        "targets": [{"at": at, "pattern": pattern.split()} for at, pattern in targets.items()],
        "rules": {"spawn.rate": 0, **entry.get("rules", {})},
    }
    moves = f"{entry.get('moves', '')} {entry.get('illegal', '')}"
    data = {"level": level, "seed": entry.get("game_seed"), "moves": moves}
    return replace(replay_from_data(data), meta={"rule": str(entry["rule"])})


def traced(replay: Replay) -> Replay:
    """The replay with the position after each action, up to the first illegal action."""
    game, trace = Game(replay.level, replay.seed), []
    for action in replay.moves:
        try:
            game.play(action)
        except IllegalActionError:
            break
        trace.append(game.result())
    return replace(replay, result=game.result(), trace=tuple(trace))


def whole_games(seed: Seed, level: Level) -> list[Replay]:
    """A won game, a stuck one and one that timed out. An ending that is not found is left out."""
    found: dict[str, Replay] = {}
    for status, game_seed, moves, player in _endings(seed, level):
        ending = f"-{status}"
        bare = Level(
            name=level.name[: MAX_NAME_LENGTH - len(ending)] + ending,
            board=level.board,
            targets=level.targets,
            rules=level.rules,
            seed=level.seed,
            spawns=level.spawns,
            theme=level.theme,
        )
        found[status] = traced(Replay(bare, game_seed, tuple(moves), player=player))
    return [found[status] for status in STATUSES if status in found]


def _endings(seed: Seed, level: Level) -> Iterator[tuple[str, int, list[str], str]]:
    """The first game with each status: the status, the game's seed, its actions and its player."""
    # A bot that makes no progress must not play on for a million moves.
    limit = min(level.rules.max_moves, LONGEST_GAME)
    records = encode_levels([replace(level, rules=replace(level.rules, max_moves=limit))])
    wanted = {"won", "stuck", "timeout"} - ({"timeout"} if limit < level.rules.max_moves else set())
    key = seed_key(seed, "conformance")
    for player in map(load_player, _PLAYERS):
        (rows,) = play_games(records, player, key, 0, _GAMES_PER_PLAYER)
        for game, code in enumerate(rows["status"].tolist()):
            if (status := STATUSES[code]) in wanted:
                wanted.remove(status)
                yield status, *record_game(records[0], player, key, game), player.name
    if "won" in wanted:
        solution = solve_level(level, budget=_BUDGET, first_win=True)
        if solution.verdict == "solved":
            yield "won", solution.seed, list(solution.moves), SOLVER
