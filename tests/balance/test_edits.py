from dataclasses import replace

import pytest

from kaligen.balance.search.edits import Edit, apply_edits, paired_effects
from kaligen.engine.level import Level, Rules, Target
from kaligen.measure.trials import Trial
from kaligen.players import load_player
from kaligen.workers import LocalWorkers

LEVEL = Level(
    name="drawn",
    board=("CH..S", "S....", "..h.P", "_...."),
    targets=(Target("a1", ("CH", "SP")),),
    rules=Rules(spawn_rate=0, max_moves=20),
    measured={"par": 1},
    meta={"author": "me"},
)


def test_edits_add_remove_and_change():
    edits = {
        Edit("c1", "x"): "c1 gains a plain knot",
        Edit("c3", "."): "c3 loses a Shaping knot",
        Edit("e1", "E"): "e1 has an embellishment instead of a Sanding piece",
        Edit("b2", "C", "target"): "b2 asks for Cutting instead of Polishing",
    }
    assert apply_edits(LEVEL, edits) == replace(
        LEVEL,
        board=("CHx.E", "S....", "....P", "_...."),
        targets=(Target("a1", ("CH", "SC")),),
        measured=None,
    )
    assert {edit: edit.sentence(LEVEL) for edit in edits} == edits
    sewn = replace(LEVEL, theme="tailoring")
    assert Edit("c3", "E").sentence(sewn) == "c3 has a button instead of a Hemming tangle"


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (Edit("b2", "P"), "already complete"),
        (Edit("a4", "P"), "no square a4"),
        (Edit("f1", "P"), "no square f1"),
        (Edit("c1", "_"), "expected one of"),
        (Edit("c1", "P", "target"), "in no target"),
    ],
)
def test_an_edit_that_cannot_be_made_is_refused(refusal, edit, cause):
    assert cause in refusal(apply_edits, LEVEL, [edit])


def test_effects_are_paired():
    trial = Trial([LEVEL], load_player("casual"), 0, "test", 100)
    with LocalWorkers(1) as workers:
        variants = [LEVEL, apply_edits(LEVEL, [Edit("e3", ".")])]
        before, (same, hopeless) = paired_effects(trial, variants, workers)
    assert (same.wins == before).all()
    assert hopeless.change.value == -before.mean() < -0.8
    assert hopeless.change.is_significant
