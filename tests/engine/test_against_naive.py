"""The engine and its naive twin, step by step, on boards of every size."""

import random
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from kaligen import Game, InputError
from kaligen.formats.level_reading import level_from_data
from kaligen.players import load_player
from kaligen.players.games import choose_action
from tests.engine.naive import NaiveGame, name

SHAPES = [
    ["##", "##"],
    ["###", "###"],
    ["##", "##", "##"],
    ["####"],
    [".#.", "###"],
    ["#.#", "###", "#.."],
]
SIDES = st.sampled_from([4, 5, 6, 8, 9, 16]) | st.integers(4, 16)


def made_up_level(width, height, rng):
    """Few kinds and many wild pieces, so that much gets cleared."""
    kinds = rng.choice(["C", "CH", "CH", "CHSP"])
    letters = kinds * 4 + "E" + kinds.lower() + "x"
    fill = rng.choice([0.05, 0.3, 0.6, 0.85])
    board = [
        "".join(rng.choice(letters) if rng.random() < fill else "." for _ in range(width))
        for _ in range(height)
    ]
    targets, taken = [], set()
    for _ in range(rng.randint(1, 6)):
        shape = rng.choice(SHAPES)
        # The far edges hold the top bit of each word.
        top = rng.choice([height - len(shape), rng.randint(0, height - len(shape))])
        left = rng.choice([width - len(shape[0]), rng.randint(0, width - len(shape[0]))])
        squares = {
            (top + r, left + c)
            for r, row in enumerate(shape)
            for c in range(len(row))
            if row[c] == "#"
        }
        if not squares & taken:
            taken |= squares
            pattern = ["".join(rng.choice(kinds) if m == "#" else m for m in row) for row in shape]
            targets.append({"at": name((top, left)), "pattern": pattern})
    gaps = rng.choice([0, 0, 0.1, 0.3])
    board = [
        "".join(
            "_" if (r, c) not in taken and rng.random() < gaps else letter
            for c, letter in enumerate(row)
        )
        for r, row in enumerate(board)
    ]
    points = ("target4", "target6", "group4", "group6", "move", "win", "spare_move", "link")
    rules = {
        "spawn": {
            "rate": rng.choice([0, 0.333, 1, 2.5, 4, 40]),
            "weights": {kind: rng.choice([1, 24, 10**8]) for kind in kinds}
            | {"E": rng.randint(0, 9)},
        },
        "score": {key: rng.choice([0, 7, 250, 10**9]) for key in points}
        | {"chain": rng.choice(["multiply", "flat"])},
        "special": {"threshold": rng.choice([0, 0, 600]), "clears": rng.choice([0, 1, 8, 300])},
        "max_moves": rng.choice([3, 15, 15]),
    }
    level = {"board": board, "targets": targets, "rules": rules}
    twin = NaiveGame(level, 0)
    if twin.clear()[2]:
        try:
            level_from_data(level)
        except InputError as error:
            assert "already complete" in str(error)
        else:
            raise AssertionError(f"a level that starts with something complete passed: {level}")
        twin.targets = NaiveGame(level, 0).targets
        level["board"] = twin.result()["board"]
    return level


def test_every_step_equals_the_naive_twin():
    seen = Counter()
    greedy = load_player("greedy")

    @settings(max_examples=150)
    @given(SIDES, SIDES, st.integers(0, 2**32 - 1))
    def compare(width, height, seed):
        rng = random.Random(f"{width} {height} {seed}")
        level = made_up_level(width, height, rng)
        game, twin = Game(level_from_data(level), seed), NaiveGame(level, seed)
        while True:
            actions = twin.legal_actions()
            assert game.legal_actions() == actions
            assert game.result() == twin.result()
            assert game.locked() == tuple(name(s) for s in twin.pieces() if twin.is_locked(s))
            if not actions:
                break
            # Random moves alone would hardly ever complete anything.
            action = rng.choice(actions) if rng.random() < 0.3 else choose_action(greedy, game)
            before, step = game.score, game.play(action)
            assert sum(step.scored.values()) == game.score - before
            twin.play(action)
            seen.update(
                special=bool(step.removed), chain=step.link > 1, by_spawn=bool(step.spawn_cleared)
            )
        seen[game.status] += 1

    compare()
    assert set(+seen) == {"won", "stuck", "timeout", "special", "chain", "by_spawn"}
