"""Every line of play, move by move, with no bounds, no ordering and none of the solver's code."""

import random

import numpy as np

from kaligen.engine import playback, stepping
from kaligen.engine.checks import level_problems
from kaligen.engine.game import Game
from kaligen.engine.jit.compiler import entry
from kaligen.engine.level import Level, Rules, Target
from kaligen.engine.notation import square_name
from kaligen.engine.setup import width_for
from kaligen.engine.state import PLAYING, WON

TOO_LARGE = "too large"

_SHAPES = [
    *[("##", "##")] * 4,
    ("###", "###"),
    ("####",),
    ("#", "#", "#", "#"),
    ("###", ".#."),
    ("#.", "#.", "##"),
]


@entry
def _expand(width, games, codes, children, steps):
    """`steps` must be zeroed, or empty."""
    found = stepping.list_actions(width, games, codes)
    for index in range(found):
        children[index] = games[0]
        playback.advance(width, children[index:], codes[index : index + 1], steps[index:])
    return found


def _uses(mechanic, state, codes, steps):
    """Which of these actions use the mechanic, by the table in docs/solver.md."""
    if mechanic == "special":
        return codes < 0
    sources, destinations = np.divmod(codes.clip(0), 256)
    letters = np.tile(state["level"]["letters"].ravel(), (len(codes), 1))
    each = np.arange(len(codes))
    letters[each, destinations] = letters[each, sources]
    cleared = steps["cleared"].reshape(-1, 256) > 0
    found = {
        "group": steps["group"] > 0,
        "knot": (cleared & (letters >= ord("a"))).any(axis=1),
        "embellishment": (cleared & (letters == ord("E"))).any(axis=1),
        "unlock": state["locked"].ravel()[sources] > 0,
        "chain": steps["link"] >= 2,
    }
    return found[mechanic] & (codes >= 0)


def shortest_win(game, most_positions, without=()):
    """The move count of the shortest win, None if there is no win, or TOO_LARGE."""
    level = game.level
    width = width_for(level.width, level.height)
    codes = np.empty(stepping.MOST_LEGAL_ACTIONS, np.int32)
    children = np.zeros((level.width * level.height) ** 2 // 4 + 1, stepping.GAME_RECORD)
    steps = np.zeros(len(children) if without else 0, playback.STEP_RECORD)
    seen = set()
    moves, layer, next_layer = game.moves, [game._state], {}
    if game.status != "playing":
        return moves if game.status == "won" else None
    while layer:
        won = False
        for state in layer:  # which grows by what special moves lead to
            after = children[: _expand(width, state, codes, children, steps)]
            taken = steps[: len(after)]
            if without:
                barred = [_uses(each, state, codes[: len(after)], taken) for each in without]
                after = after[~np.any(barred, axis=0)]
                taken.view(np.uint8)[:] = 0
            won |= bool((after["status"] == WON).any())
            after = after[after["status"] == PLAYING]
            for index, (key, count) in enumerate(
                zip(_keys(after, level), after["moves"].tolist(), strict=True)
            ):
                if key in seen:
                    continue
                if count == moves:
                    seen.add(key)
                    layer.append(after[index : index + 1].copy())
                elif key not in next_layer:
                    next_layer[key] = after[index : index + 1].copy()
            if won:
                return moves + 1
            if len(seen) + len(next_layer) > most_positions:
                return TOO_LARGE
        layer = [state for key, state in next_layer.items() if key not in seen]
        seen.update(next_layer)
        moves, next_layer = moves + 1, {}
    return None


def _keys(states, level):
    area = level.width * level.height
    grids = [
        states["level"][name][:, : level.height, : level.width].reshape(-1, area)
        for name in ("letters", "asks")
    ]
    names = ("stream", "specials", "credit", "chain", "chain_total")
    numbers = np.stack([states[name] for name in names], axis=1).view(np.uint8)
    return [row.tobytes() for row in np.hstack([*grids, numbers])]


def small_level(number):
    """A crowded level with odd rules, so that its lines of play are few and varied."""
    chance = random.Random(number)
    while level_problems(level := _draft(chance)):
        pass
    return level


def tight_level(number):
    """A small level of two kinds with few moves, on which a group or a chain often decides."""
    chance = random.Random(f"tight {number}")
    while True:
        rows = [[*chance.choices("CHEchx_.", [9, 9, 1, 1, 1, 1, 1, 4], k=4)] for _ in range(4)]
        rules = Rules(
            spawn_rate=chance.choice([0, 0, 1, 2]),
            weights=(4, 4, 0, 0, 1),
            special_threshold=chance.choice([0, 250, 350]),
            special_clears=chance.choice([0, 2, 3]),
            max_moves=chance.choice([2, 3, 3, 4]),
            chain=chance.choice(["multiply", "flat"]),
            link=chance.choice([0, 150]),
        )
        target = _target(chance, 4, 4, "CH")
        level = Level(board=tuple(map("".join, rows)), targets=(target,), rules=rules, seed=number)
        if not level_problems(level):
            return level


def small_game(number):
    """A small level in mid-game: perhaps with special moves in hand, a chain or spawn credit."""
    chance = random.Random(-number)
    game = Game(small_level(number))
    rules, state = game.level.rules, game._state
    if rules.special_clears and chance.random() < 0.6:
        state["specials"], state["chain"] = chance.choice([(1, 0), (2, 0), (0, 1), (0, 1), (1, 2)])
        state["chain_total"] = state["chain"] * chance.choice([100, 250])
    if rules.spawn_rate % 1:
        state["credit"] = chance.choice([0, 500, 999])
    width = width_for(game.level.width, game.level.height)
    playback.advance(width, state, np.zeros(0, np.int32), playback.NO_STEPS)
    return game


def _draft(chance):
    columns, rows = chance.choice([(4, 4), (4, 4), (4, 4), (5, 4), (4, 5), (9, 4)])
    kinds = chance.sample("CHSP", chance.choice([1, 2, 2, 2, 3, 4]))
    squares = [(row, column) for row in range(rows) for column in range(columns)]
    targets = [_target(chance, columns, rows, kinds) for _ in range(chance.choice([1, 1, 2]))]
    asks = {(row, column): kind for target in targets for row, column, kind in target.squares()}
    knot_letters = chance.choice(["chspx", "chsp", "".join(kinds).lower() + "x"])
    knotted, vacant = chance.uniform(0.1, 0.6), chance.sample(squares, chance.randint(1, 5))
    gaps = chance.choice([0, 0, 0.3, 0.7])
    letters = {}
    for square in squares:
        if square in vacant:
            letters[square] = "."
        elif square in asks and chance.random() < 0.45:
            letters[square] = asks[square]
        elif chance.random() < (0.06 if square in asks else knotted + 0.3 * (columns > 8)):
            is_gap = square not in asks and chance.random() < gaps
            letters[square] = "_" if is_gap else chance.choice(knot_letters)
        else:
            letters[square] = "E" if chance.random() < 0.08 else chance.choice(kinds)
    weights = tuple(
        chance.choice([0, 1, 3]) * (kind in kinds or chance.random() < 0.3) for kind in "CHSPE"
    )
    rules = Rules(
        spawn_rate=chance.choice([0, 0, 0, 0.001, 0.3, 0.5, 1, 1.5, 2.7, 4]),
        weights=weights if any(weights) else (1, 0, 0, 0, 0),
        special_threshold=chance.choice([0, 0, 350, 600]),
        special_clears=chance.choice([0, 1, 2, 8, 8]),
        max_moves=chance.choice([1, 2, 3, 4, 5, 6, 8, 500, 500]),
        chain=chance.choice(["multiply", "flat"]),
        link=chance.choice([0, 0, 150, 400]),
    )
    board = tuple("".join(letters[row, column] for column in range(columns)) for row in range(rows))
    return Level(board=board, targets=tuple(targets), rules=rules, seed=chance.randrange(2**32))


def _target(chance, columns, rows, kinds):
    shape = chance.choice(_SHAPES)
    at = square_name(
        chance.randint(0, rows - len(shape)), chance.randint(0, columns - len(shape[0]))
    )
    pattern = (
        "".join(chance.choice(kinds) if mark == "#" else mark for mark in line) for line in shape
    )
    return Target(at, tuple(pattern))
