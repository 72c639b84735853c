"""The kit agrees with the naive twin, catches each bug planted in it, and covers the rules."""

import json
import re
from dataclasses import replace

import pytest

from kaligen.engine.level import RULE_SETTINGS
from kaligen.formats.replay import replay_from_data, replay_to_data
from kaligen.ship.conformance.comparison import first_difference
from kaligen.ship.conformance.kit import rule_cases
from tests.conformance import port
from tests.conformance.bugs import BUGS
from tests.support import ROOT

# Words of each sentence and table row of docs/rules.md, and the case that shows it.
SHOWN_BY = {
    "A board has 4 to 16 columns": "the-largest-board",
    "*Reading order*": "pieces-spawn",
    "| cutting |": "a-group-of-four",
    "| shaping |": "a-knot-clears-with-its-kind",
    "| sanding |": "a-chain-multiplies",
    "| polishing |": "an-embellishment-fits-a-group",
    "| fits any kind |": "a-plain-knot-fits-any-kind",
    "is an empty square": "a-move-costs-points",
    "Pieces move; knots never do": "knots-never-move",
    "An embellishment is a piece": "an-embellishment-is-a-piece",
    "is a **gap**": "a-gap-blocks-paths",
    "It is never empty": "nothing-spawns-on-a-gap",
    "a window that holds it is never complete": "a-gap-is-in-no-group",
    "A level has 1 to 16": "the-largest-board",
    "Each covers 4 or 6 squares": "a-target-of-any-shape",
    "Until something stands on it": "a-target-square-is-empty",
    "A piece is **locked**": "a-target-wants-the-right-kinds",
    "Locking does not stop it": "a-locked-piece-can-move",
    "Knots do not lock": "knots-do-not-lock",
    "| A target |": "a-target-of-four",
    "| A window (any 2x2 block) |": "knots-alone-never-clear",
    "One complete window": "a-group-of-six",
    "Windows are judged one by one": "windows-are-judged-one-by-one",
    "Clearing finds everything": "clearing-finds-all-first",
    "A cleared target is finished": "a-finished-target-leaves-ordinary-squares",
    "takes the piece on": "a-path-may-wind",
    "It counts as a move": "a-move-costs-points",
    "Then the board is cleared": "a-group-of-four",
    "**If something cleared**": "a-free-move-spawns-nothing",
    "Free moves in a row": "a-chain-multiplies",
    "Link k scores": "a-flat-chain",
    "Each link from the second on": "a-link-bonus",
    "| a target of 4, of 6 |": "a-target-of-six",
    "| one window, two |": "a-group-of-six",
    "A chain earns one special move": "one-special-move-from-the-second-link",
    "Special moves add up": "special-moves-add-up",
    "There are none when": "special-moves-turned-off",
    "**If nothing cleared**": "a-quiet-move-ends-the-chain",
    "spends one special move": "a-special-move-without-a-loose-piece",
    "It removes `special.clears`": "the-special-move-spares-locked-pieces",
    "It is not counted as a move": "the-special-move-keeps-the-chain",
    "The game keeps a credit": "the-credit-is-exact",
    "Each move that clears nothing adds": "a-fractional-rate",
    "Pieces land one at a time": "spawns-land-on-any-empty-square",
    "Those that find the board full": "spawns-without-room-are-dropped",
    "After the last": "the-board-clears-once-after-the-last-spawn",
    "A target finished that way": "a-spawn-finishes-a-target",
    "If an action leaves targets": "a-refill-may-repeat",
    "The credit and the chain are not touched": "a-refill-keeps-the-chain",
    "The first of these that applies": "stuck-comes-before-timeout",
    "Only `playing`": "a-move-after-a-timeout",
    "| `won` |": "a-win",
    "| `stuck` |": "stuck-from-the-start",
    "| `timeout` |": "a-timeout",
    "| `playing` |": "a-special-move-keeps-a-game-going",
    "A win, whether by a move or by a spawn": "a-win-by-a-spawn",
    "Neither counts towards a special move": "a-win-earns-no-special-move",
    "All chance in a game": "pieces-spawn",
    "Its state starts at": "the-games-seed-starts-the-stream",
    "A draw is": "pieces-spawn",
    "| piece that lands |": "weights-pick-the-letter",
    "| piece that a special move removes": "the-last-removal-takes-a-draw",
    "Nothing else draws from it": "spawns-without-room-are-dropped",
}
ABOUT_LEVEL_FILES = "No level may start with anything complete."


@pytest.fixture(scope="module")
def lines():
    cases = [case for cases in rule_cases() for case in cases]
    found = {case.level.name: json.loads(json.dumps(replay_to_data(case))) for case in cases}
    assert len(found) == len(cases)
    return found


def test_the_twin_agrees_with_every_trace(lines):
    twin = port.engine()
    assert [name for name, line in lines.items() if port.run(twin, line) != line] == []


def test_only_the_last_action_of_an_illegal_case_is_refused():
    kit = rule_cases()
    assert {len(case.moves) - len(case.trace) for case in kit.cases} == {0}
    assert {len(case.moves) - len(case.trace) for case in kit.illegal} == {1}


def test_each_planted_bug_is_caught_by_the_case_named_for_its_rule(lines):
    assert len({bug[1:] for bug in BUGS}) == len(BUGS) >= 100
    for name, old, new in BUGS:
        theirs = replay_from_data(port.run(port.engine(old, new), lines[name]))
        difference = first_difference(theirs)
        assert difference and difference.rule == lines[name]["meta"]["rule"], (name, new)


def sentences_of_the_rules():
    text = (ROOT / "docs" / "rules.md").read_text(encoding="utf-8")
    text = text[text.index("## The board") : text.index("## The numbers")]
    for paragraph in re.sub(r"(?ms)^```.*?^```|^#[^\n]*", "", text).split("\n\n"):
        if paragraph.strip().startswith("|"):
            yield from paragraph.strip().splitlines()[2:]
        elif paragraph.strip():
            yield from re.split(r"(?<=\.) ", " ".join(paragraph.split()))


def test_every_sentence_of_the_rules_has_a_case(lines):
    """For a new rule, add a case to kaligen/ship/conformance/cases.yaml and name it above."""
    sentences = [each for each in sentences_of_the_rules() if each != ABOUT_LEVEL_FILES]
    assert [each for each in sentences if not any(words in each for words in SHOWN_BY)] == []
    assert len(sentences) == len(SHOWN_BY)
    assert set(SHOWN_BY.values()) <= lines.keys()


@pytest.mark.parametrize("rule", RULE_SETTINGS.values(), ids=RULE_SETTINGS)
def test_a_port_that_ignores_a_setting_is_caught(rule):
    def matters(case):
        level = replace(case.level, rules=replace(case.level.rules, **{rule.name: rule.default}))
        return level != case.level and first_difference(replace(case, level=level))

    assert any(map(matters, rule_cases().cases))
