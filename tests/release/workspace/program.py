"""A program that uses every public name of kaligen. Run it in this folder."""

import dataclasses
import hashlib
import tempfile
from pathlib import Path

import gymnasium

import kaligen
from kaligen import Game, Level, Rules, Target

RULES = (
    "spawn_rate weights target4 target6 group4 group6 move_cost special_threshold special_clears "
    "max_moves"
)
LEVEL = "board targets name seed spawns theme origin measured meta width height"
STEP = "action path cleared removed spawned spawn_cleared points link"
GAME = "board status score moves targets targets_left specials chain history"
SOLUTION = "verdict reason par optimal moves seed"


def show(label, thing, names):
    print(label)
    for name in names.split():
        print(f"  {name}: {getattr(thing, name)!r}")


def digest(content):
    return hashlib.sha256(content).hexdigest()[:16]


def attempt(label, function, *arguments, **keywords):
    try:
        function(*arguments, **keywords)
    except kaligen.KaligenError as error:
        kinds = (
            kaligen.InputError,
            kaligen.InvalidActionError,
            kaligen.IllegalActionError,
            kaligen.PlayerError,
            ValueError,
        )
        print(label, "raises", [kind.__name__ for kind in kinds if isinstance(error, kind)])
    else:
        print(label, "is accepted")


def illegal(game, rng):
    return "a1-a1"


def profiles_and_levels():
    profile = kaligen.load_profile("configs/workshop.yaml", {"spawn.rate": 3.5})
    print(profile.name, profile.settings())
    print(profile.with_settings({"targets.count": [2, 3], "score.move": 90}).settings())
    print(kaligen.load_profile("easy").name, kaligen.load_profile("hard", settings={}).name)
    levels = kaligen.generate_levels(profile, count=4, seed=7)
    print([level.name for level in levels])
    print([(each.name, each.seed) for each in kaligen.generate_levels(profile, 4, 7, start=2)])
    show("generated", levels[0], LEVEL)
    show("its rules", levels[0].rules, RULES)
    for path in ("levels/mid.jsonl", "levels/ranked", "configs/boss.yaml"):
        loaded = kaligen.load_levels(path)
        show(f"first of {len(loaded)} in {path}", loaded[0], LEVEL)
    return profile, levels


def rules_and_games():
    by_place = Rules(1.5, (30, 25, 20, 15, 10), 901, 2002, 103, 254, 35, 406, 7, 48)
    by_name = Rules(
        max_moves=48,
        special_clears=7,
        special_threshold=406,
        move_cost=35,
        group6=254,
        group4=103,
        target6=2002,
        target4=901,
        weights=(30, 25, 20, 15, 10),
        spawn_rate=1.5,
    )
    show("default rules", Rules(), RULES)
    show("rules by place", by_place, RULES)
    print(by_place == by_name, hash(by_place) == hash(by_name), by_place == Rules())
    target = Target("a1", ("CH", "HC"))
    print(target == Target(at="a1", pattern=("CH", "HC")), list(target.squares()))
    level = Level(
        board=("CH..", "H..C", "....", "...."),
        targets=(target,),
        rules=dataclasses.replace(by_place, spawn_rate=2.5),
        name="tiny",
        seed=5,
        spawns="fixed",
        theme="tailoring",
        origin=None,
        measured=None,
        meta={"chapter": 1},
    )
    for thing, name in ((level, "seed"), (target, "at"), (by_place, "target4")):
        try:
            setattr(thing, name, 1)
        except dataclasses.FrozenInstanceError:
            print(type(thing).__name__, "is frozen")

    game = Game(level)
    print(game.level == level, game.locked(), game.destinations("d2"), game.legal_actions())
    same, other = game.copy(), game.copy(seed=9)
    for each in (same, other, Game(level, seed=9), Game(level, 10)):
        show("a move that spawns", each.play("d2-d4"), STEP)
    attempt("nonsense", game.play, "nonsense")
    attempt("an empty square", game.play, "a4-b4")
    step = game.play("d2-b2")
    show(f"the winning move: {isinstance(step, kaligen.Step)}", step, STEP)
    show("the game", game, GAME)
    print(game.result())
    attempt("a ragged board", lambda: Game(dataclasses.replace(level, board=("CH..", "H"))))
    attempt("an unknown setting", kaligen.load_profile, "normal", {"spawn.rat": 1})
    attempt("a missing file", kaligen.load_levels, "missing.jsonl")
    return level


def solving(level):
    solution = kaligen.solve_level(level, budget=50_000)
    show(f"solved: {isinstance(solution, kaligen.Solution)}", solution, SOLUTION)
    show("first win", kaligen.solve_level(level, seed=3, first_win=True), SOLUTION)
    show("no budget", kaligen.solve_level(level, budget=3), SOLUTION)
    game = Game(level)
    for action in solution.moves:
        game.play(action)
    print(game)


def writing(levels):
    with tempfile.TemporaryDirectory() as scratch:
        for name, some in (
            ("pack.jsonl", levels),
            ("folder", levels),
            ("one.json", levels[-1:]),
            ("one.yaml", levels[-1:]),
        ):
            path = Path(scratch, name)
            print(name, kaligen.write_levels(some, path))
            for file in sorted(path.iterdir()) if path.is_dir() else [path]:
                if file.name != "manifest.json" and not file.name.startswith(".kaligen"):
                    print(" ", file.name, digest(file.read_bytes()))
            print(" ", sorted(level.name for level in kaligen.load_levels(path)))
            attempt("  the same again", kaligen.write_levels, some, str(path))
            attempt("  others", kaligen.write_levels, levels[:1], path)
            print(" ", kaligen.write_levels(levels[:1], path, force=True))
            print(" ", [level.name for level in kaligen.load_levels(path)])


def simulating(profile, levels):
    frames = (
        kaligen.simulate_games("normal", count=1, games=1),
        kaligen.simulate_games(profile, "casual,greedy", games=2, count=2, seed=4, jobs=1),
        kaligen.simulate_games(levels, players="configs/hoarder.yaml", games=1, scheduler=None),
        kaligen.simulate_games("levels/mid.jsonl", "novice", games=1, settings={"spawn.rate": 2}),
        kaligen.simulate_games(levels[0], "own_player:choose", games=2),
    )
    for frame in frames:
        print(frame.to_csv(index=False, lineterminator="\n"))
    print("whole numbers:", list(frames[0].select_dtypes("int64")))
    attempt("an illegal player", kaligen.simulate_games, levels[0], "program:illegal", games=1)


def learning(levels):
    for options in (
        {"source": "easy", "settings": {"spawn.rate": 2}, "reward": "score"},
        {"source": levels},
    ):
        env = gymnasium.make("kaligen:Kali-v0", render_mode="ansi", **options)
        observation, info = env.reset(seed=1)
        print(env.action_space.n, observation["board"].shape, observation["board"].dtype)
        for turn in range(6):
            legal = info["action_mask"].nonzero()[0]
            action = int(legal[turn * 37 % len(legal)])
            text = env.unwrapped.action_text(action)
            assert env.unwrapped.action_number(text) == action
            assert env.unwrapped.action_masks().sum() == len(legal)
            observation, reward, terminated, truncated, info = env.step(action)
            print(text, reward, terminated, truncated, observation["counters"].tolist())
            print(" ", digest(observation["board"].tobytes()))
            print(" ", [info[key] for key in ("level", "status", "score", "moves")])
            if terminated:
                break
        print(env.render())
        env.reset()
        print("illegal:", env.step(0)[4]["illegal"])


if __name__ == "__main__":
    profile, levels = profiles_and_levels()
    tiny = rules_and_games()
    solving(levels[0])
    writing([*levels, tiny])
    simulating(profile, levels)
    learning(levels)
