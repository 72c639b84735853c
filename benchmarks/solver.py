"""The solver's pars and speed through the real command, and its proofs on small puzzles.

    python -m benchmarks.solver [--levels 100] [--puzzles 1000]

Each pack is measured as it is kept in tests/cases, and on fresh levels with its settings. Speed is
for one core with start-up included, beside the yardstick's greedy player on the same levels.
"""

import argparse
import json
import random
import tempfile
from collections import Counter
from pathlib import Path
from statistics import fmean, median

from benchmarks.commands import cost_of
from benchmarks.workloads import CASES, PACKS, profile_like
from benchmarks.yardstick import yardstick
from kaligen.engine.checks import level_problems
from kaligen.engine.level import Level, Rules, Target
from kaligen.engine.notation import square_name
from kaligen.formats.level_reading import load_levels
from kaligen.generate import generate_levels
from kaligen.solve.solver import solve_level
from kaligen.store.levels import write_levels


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def pack_row(name, levels, folder, program):
    pack = folder / "pack.jsonl"
    write_levels(levels, pack, True)
    cost = cost_of("solve", pack, "--jobs", 1, "--out", folder, "--force", cwd=folder)
    lines = read_lines(folder / "solutions.jsonl")
    pars = [line["par"] for line in lines if line["verdict"] == "solved"]
    games = yardstick.measure(program, read_lines(pack), "greedy", 20)["games_per_second"]
    return (
        f"| {name} | {len(pars)} of {len(lines)} | {fmean(pars):.2f} "
        f"| {fmean(line['nodes'] for line in lines):,.0f} | {len(lines) / cost.seconds:.0f} "
        f"| {games * cost.seconds / len(lines):.0f} |"
    )


def print_packs(count):
    print("| Levels | Solved | Mean par | Mean nodes | Levels a second | Yardstick games a level |")
    print("|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        program = yardstick.build(scratch)
        for pack in PACKS:
            kept = load_levels(CASES / f"{pack}.jsonl")[:count]
            solve_level(kept[0])  # so that compiling is not timed
            fresh = generate_levels(profile_like(pack), count, "solver")
            for name, levels in ((pack, kept), (f"fresh, like {pack}", fresh)):
                print(pack_row(name, levels, Path(scratch), program), flush=True)


def puzzle(chance):
    """Like those of tests/cases: 4x4 or 5x4, 5 to 8 pieces, 5 to 7 knots, and no spawns."""
    while True:
        columns, kinds = chance.choice([4, 5]), chance.choices("CHSP", k=4)
        at = square_name(chance.randrange(3), chance.randrange(columns - 1))
        target = Target(at, ("".join(kinds[:2]), "".join(kinds[2:])))
        squares = [(row, column) for row in range(4) for column in range(columns)]
        asked = [square[:2] for square in target.squares()]
        knots = chance.sample([s for s in squares if s not in asked], chance.randint(5, 7))
        pieces = kinds + chance.choices("CHSP", k=chance.randint(1, 4))
        places = chance.sample([s for s in squares if s not in knots], len(pieces))
        letters = {knot: chance.choice("chspx") for knot in knots}
        letters.update(zip(places, pieces, strict=True))
        text = "".join(letters.get(square, ".") for square in squares)
        board = tuple(text[start : start + columns] for start in range(0, len(text), columns))
        level = Level(board=board, targets=(target,), rules=Rules(0, special_clears=0))
        if not level_problems(level):
            return level


def print_puzzles(count):
    chance = random.Random(0)
    print("\n| Puzzles | Solved | Proved optimal | Impossible | Unknown | Median nodes | Most |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, levels in (
        ("puzzles", load_levels(CASES / "puzzles.jsonl")),
        ("fresh, like them", [puzzle(chance) for _ in range(count)]),
    ):
        solutions = [solve_level(level) for level in levels]
        verdicts = Counter(solution.verdict for solution in solutions)
        nodes = [solution.nodes for solution in solutions]
        print(
            f"| {name} | {verdicts['solved']} | {sum(each.optimal for each in solutions)} "
            f"| {verdicts['impossible']} | {verdicts['unknown']} "
            f"| {median(nodes):,.0f} | {max(nodes):,} |"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--levels", type=int, default=100, help="in each pack")
    parser.add_argument("--puzzles", type=int, default=1000)
    arguments = parser.parse_args()
    print_packs(arguments.levels)
    print_puzzles(arguments.puzzles)


if __name__ == "__main__":
    main()
