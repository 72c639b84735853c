"""A small seeded run of each command. `recorded/` holds what each prints and writes.

After a deliberate change of results, record it again and read the diff:

    python -m tests.release.signature [CASE...]
"""

import os
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from tests.release.transcript import HERE, WORKSPACE, Edit, transcript

STORED = HERE / "recorded"

WORKSHOP = "configs/workshop.yaml"
EVERY_RULE = "configs/every-rule.yaml"
PACK = "levels/mid.jsonl"
TEXT = "--no-plots --out out"
BARE = "--no-plots --no-solve --table none"
RECORD = "check configs/gate.yaml --update-baseline"
SCHEMAS = (
    "level",
    "replay",
    "profile",
    "player",
    "gate",
    "baseline",
    "plan",
    "solution",
    "audience",
)

CASES = {
    "generate": [
        *(f"generate {name} --count 2 --seed 7 --out {name}.jsonl" for name in ("easy", "master")),
        "generate normal --count 1 --seed words --set targets.count=2:4 --json",
        "generate hard --set board.width=12 --out one.yaml",
        f"generate {EVERY_RULE} --count 4 --out pack.jsonl",
        f"generate {WORKSHOP} --dates 2027-02-27:2027-03-01 --solvable --out daily.jsonl",
        "generate normal --set board.width=4 --set board.height=4 --set targets.count=9",
    ],
    "generate-filters": [
        f"generate {WORKSHOP} --count 3 --win-rate 0.3:0.6 --solvable --out band.jsonl",
        f"generate {EVERY_RULE} --count 2 --win-rate 0.8:1 --player greedy --out top.jsonl --json",
        f"generate {WORKSHOP} --count 1 --win-rate 0.3 --player novice --out point.jsonl",
    ],
    "pack": [
        f"pack {PACK} configs/boss.yaml --out all.jsonl",
        "pack levels/ranked --level story-03 --out one.yaml",
        Edit("one.yaml", "max_moves: 60", "max_moves: 15"),
        "validate one.yaml",
        "pack one.yaml --remeasure --out one.yaml --force",
        "pack levels/ranked --set spawn.weights.C=48 --remeasure --player novice --out ranks.jsonl",
        f"pack {PACK} --level 1 --set spawn.embellishment_chance=0.2 --out folder --json",
    ],
    "validate": [
        f"validate configs levels/ranked {PACK} attempts.csv",
        Edit(WORKSHOP, "density: 6%", "density: 6"),
        Edit("configs/boss.yaml", "at: e4", "at: f6"),
        Edit(EVERY_RULE, "target4: 900", "target4: -1, target5: 3"),
        Edit("configs/hoarder.yaml", "skill: 0.8", "skill: 8"),
        f"validate {WORKSHOP} {EVERY_RULE} configs/boss.yaml configs/hoarder.yaml",
        f"validate {WORKSHOP} {PACK} --json",
    ],
    "show": [
        "show normal --count 2 --seed 3",
        f"show {EVERY_RULE} --level 5",
        "show levels/ranked --level 1 --out board.svg",
        "show configs/boss.yaml --out board.png",
    ],
    "simulate-profiles": [
        f"simulate easy {EVERY_RULE} --players novice,greedy --count 4 --games 3 --seed 5 {TEXT}",
    ],
    "simulate-pack": [
        f"simulate {PACK} --players random,skill=0.45,rusher,tidier,farmer,configs/hoarder.yaml "
        f"--games 4 {TEXT}",
        f"simulate {PACK} --players planner --level 1 --games 2 --no-solve --table parquet "
        "--no-plots --out planned",
    ],
    "simulate-few-levels-many-games": [
        f"simulate {WORKSHOP} {PACK} --players casual --count 3 --games 1500 {BARE} --out out",
    ],
    "simulate-many-levels-one-game": [
        f"simulate {WORKSHOP} --players random,casual --count 120 --games 1 {BARE} --out out",
    ],
    "simulate-least-samples": [
        f"simulate {WORKSHOP} --players casual --count 1 --games 1 {BARE} --out a/out",
        f"simulate {WORKSHOP} --players casual --count 1 --games 5 {BARE} --out b/out",
        f"simulate {PACK} --players casual --games 1 {BARE} --out c/out",
        f"simulate easy --players random,greedy --count 5 --games 10 {BARE} --out d/out",
    ],
    "simulate-changes": [
        f"simulate {WORKSHOP} --players casual --count 12 --games 6 {BARE}",
        f"simulate {WORKSHOP} --players casual --count 12 --games 6 {BARE} --set spawn.rate=5",
    ],
    "simulate-skill-curve": [
        f"simulate {WORKSHOP} --players casual --count 3 --games 2 --set max_moves=6 "
        f"--skill-curve {BARE} --out out",
    ],
    "report": [
        f"simulate {PACK} --players novice,casual --games 8 {BARE} --out out --json",
        "report out",
    ],
    "replay": [
        "replay levels/story/replays.jsonl --level 3",
        "replay games.jsonl --level 1 --out game.html",
        Edit("games.jsonl", '"targets_left":0', '"targets_left":1'),
        "replay games.jsonl --json",
    ],
    "solve": [
        f"solve {WORKSHOP} configs/boss.yaml --count 3 --budget 30000 --out out",
        f"solve {EVERY_RULE} --count 2 --budget 5000 --game-seed 4 --out seeded --json",
        "solve configs/boss.yaml --set max_moves=1 --out impossible",
        "solve hard --count 1 --budget 5 --out unknown",
        "solve games.jsonl --level 2 --from-move 2 --budget 20000 --out rest",
    ],
    "sweep": [
        f"sweep {WORKSHOP} --vary spawn.rate=1:6 --steps 5 --count 300 {TEXT}",
    ],
    "sweep-small-samples": [
        f"sweep {WORKSHOP} --vary spawn.rate=2:5 --steps 2 --count 12 {TEXT}",
        f"sweep {WORKSHOP} --vary max_moves=4:5 --count 3 --games 200 --no-plots --out few",
    ],
    "sweep-two-settings": [
        f"sweep {WORKSHOP} --vary targets.count=1:9 --vary knots.density=0:0.1 --steps 2 "
        f"--players novice,greedy --count 20 --games 3 {TEXT}",
    ],
    "tune": [
        f"tune {WORKSHOP} --win-rate 0.5 --vary spawn.rate=1:6 --count 1000 --out even.yaml "
        "--report out --no-plots",
    ],
    "tune-two-aims": [
        f"tune {WORKSHOP} --win-rate 0.4:0.6 --moves 18:26 --vary spawn.rate=1:6 "
        "--vary targets.count=1:4 --count 600 --out long.yaml --report out --no-plots",
    ],
    "tune-out-of-reach": [
        f"tune {WORKSHOP} --win-rate 0.05 --vary spawn.rate=1:2 --count 200 --out never.yaml "
        "--report out --no-plots",
    ],
    "one-level": [
        f"sweep {PACK} --level 1 --vary spawn.rate=2:5 --steps 2 --games 50 {TEXT}",
        f"analyze {PACK} --level 1 --only losses --only scoring --games 40 --quick --out why",
    ],
    "analyze-profile": [
        f"analyze {WORKSHOP} --only mechanics --only variety --only limits --count 60 --games 5 "
        + TEXT,
    ],
    "analyze-pack": [
        "analyze levels/ranked --only mechanics --only variety --only limits --games 150 "
        f"--percentiles 20,50,80,95 {TEXT}",
    ],
    "analyze-small-samples": [
        f"analyze {WORKSHOP} --only mechanics --count 15 --games 1 {TEXT}",
        f"analyze {PACK} --only mechanics --level 1 --games 6 --player greedy --no-plots --out one",
    ],
    "compare-paired": [
        f"compare {WORKSHOP} normal --players casual,random --count 30 --games 1 {TEXT}",
        f"compare {WORKSHOP} {EVERY_RULE} --players casual --count 100 --games 4 --no-plots "
        "--out more",
    ],
    "compare-unpaired": [
        f"compare {WORKSHOP} normal --players casual --count 29 --games 2 {TEXT}",
        f"compare {WORKSHOP} {PACK} --players greedy --count 1 --games 5 --no-plots --out mixed",
    ],
    "compare-packs": [
        f"pack {PACK} --set spawn.rate=5 --out harder.jsonl",
        f"compare {PACK} harder.jsonl --players casual,greedy --games 150 {TEXT}",
    ],
    "check-pass": [
        "check configs/gate.yaml",
        RECORD,
        f"check configs/gate.yaml --junit junit.xml {TEXT}",
    ],
    "check-fail": [
        Edit("configs/gate.yaml", ", ../levels/story/levels.jsonl]", "]"),
        Edit("configs/gate.yaml", "- {source: ../levels/story", "# {source: ../levels/story"),
        RECORD,
        Edit(WORKSHOP, "[2.5, 3.5]", "[4, 5]"),
        Edit(WORKSHOP, "density: 6%", "density: 9%"),
        f"pack {PACK} --set max_moves=9 --remeasure --out {PACK} --force",
        f"check configs/gate.yaml {TEXT}",
    ],
    "check-order-and-budget": [
        Edit(WORKSHOP, "extends: normal", "extends: normal@1"),
        "check configs/order.yaml --update-baseline",
        "check configs/order.yaml --seed 5 --json",
        Edit("configs/order.yaml", "seed: 2", "seed: 2\nbudget: 1000"),
        Edit("configs/order.yaml", "margin: 0.05", "margin: 0.2"),
        "check configs/order.yaml",
    ],
    "campaign": [
        f"campaign configs/story.yaml --seed 11 {TEXT}",
        f"campaign configs/story.yaml --seed 11 --redo 3 {TEXT} --json",
    ],
    "calibrate": [
        f"calibrate attempts.csv --levels {PACK} --games 60 {TEXT}",
        "calibrate games.jsonl --games 30 --no-plots --out replayed",
        Edit("attempts.csv", "1,40,24", "1,400,399"),
        Edit("attempts.csv", "2,25,13", "2,400,40"),
        f"calibrate attempts.csv --levels {PACK} --games 60 --json",
    ],
    "funnel": [f"funnel {PACK} --games 100 {TEXT}"],
    "layouts-and-lessons": [
        "generate normal --set board.layout=chair --set board.symmetry=mirror --count 2 "
        "--out a.jsonl",
        "generate lesson --needs knot --count 1 --out lesson.yaml",
        "solve lesson.yaml --without knot --out out",
        "pack lesson.yaml a.jsonl --ship --out shipped.json",
    ],
    "conformance": ["conformance --out kit", "conformance --check kit"],
    "init": ["init new --git-url https://example.com/team/kaligen.git --revision v1"],
    "schema": [f"schema {kind}" for kind in SCHEMAS],
}

ORDER_GATE = """\
sources: [easy@1, workshop.yaml]
players: [casual]
seed: 2
tolerance: {win_rate: 0.15, mean_score: 50%, score_p10: 3000, score_p90: 900}
ordered: {player: casual, margin: 0.05}
expect:
  - {source: workshop.yaml, mean_moves: [10, 20], timeout_rate: [0, 0.05], score_p75: [-900, 900]}
"""


def signature(case, folder):
    """Run one case in an empty folder, on copies of the workspace's inputs."""
    for name in ("configs", "levels"):
        shutil.copytree(WORKSPACE / name, folder / name)
    shutil.copy(WORKSPACE / "attempts.csv", folder)
    shutil.copy(WORKSPACE / "reports" / "recorded" / "replays.jsonl", folder / "games.jsonl")
    (folder / "configs" / "order.yaml").write_text(ORDER_GATE, encoding="utf-8")
    with chdir(folder):
        return transcript(CASES[case])


def record(cases):
    if unknown := set(cases) - set(CASES):
        sys.exit(f"No such case: {', '.join(sorted(unknown))}. There are: {', '.join(CASES)}")
    # The gates here must not write into the summary of a CI job.
    os.environ.pop("GITHUB_STEP_SUMMARY", None)
    STORED.mkdir(exist_ok=True)
    for case in cases or CASES:
        with tempfile.TemporaryDirectory() as folder:
            (STORED / f"{case}.txt").write_bytes(signature(case, Path(folder)).encode())
        print(f"Recorded {case}")


if __name__ == "__main__":
    record(sys.argv[1:])
