import pytest

from kaligen.balance.campaign.file import load_plan
from kaligen.errors import InputError
from tests.support import ROOT


@pytest.fixture
def plan(tmp_path):
    def read(text):
        (tmp_path / "plan.yaml").write_text(text, encoding="utf-8")
        return load_plan(tmp_path / "plan.yaml")

    return read


def test_the_frozen_sample_opens():
    plan = load_plan(ROOT / "tests" / "samples" / "plan" / "plan.yaml")
    assert (plan.name, plan.seed, plan.rank_percentiles) == ("sampler", "spring", (20, 60, 95))
    assert [plan.wanted(slot) for slot in (1, 6, 11, 12, 30)] == [0.95, 0.775, 0.6, 0.58, 0.22]
    assert (plan.band(1), plan.band(11)) == ((0.9, 1), (0.55, 0.65))
    assert plan.settings_for(5) == {"spawns": "fixed", "targets.count": 1, "knots.density": 0}
    assert [vary.key for vary in plan.vary_for(5)] == ["spawn.rate"]
    assert len(plan.vary_for(6)) == 3 and plan.pins[17].name == "drawn.yaml"


@pytest.mark.parametrize(
    ("text", "curve"),
    [
        ("levels: 5\ncurve: [0.9, 0.5, 0.7]", (0.9, 0.7, 0.5, 0.6, 0.7)),
        ("levels: 2\ncurve: [0.9, 0.5, 0.7]", (0.9, 0.7)),
        ("levels: 1\ncurve: [0.9, 0.5]", (0.9,)),
        ("levels: 2\ncurve: 60%", (0.6, 0.6)),
        ("levels: 5\ncurve: {4: 0.4, 2: 80%}", (0.8, 0.8, 0.6, 0.4, 0.4)),
    ],
)
def test_curves(plan, text, curve):
    assert plan(text).curve == curve


def test_settings_may_be_nested_and_spelt_loosely(plan):
    tidy = plan("curve: 0.5\nvary: {spawn.rate: [1, 5], knots.plain_share: [0, 0.5]}")
    assert plan("Curve: 0,5\nVARY:\n  Knots: {plain-share: 0:50%}\n  Spawn.Rate: [1, 5]") == tidy


def test_later_stages_and_then_overrides_win(plan):
    stages = "[{levels: [1, 4], set: {spawn.rate: 1}}, {levels: 3, set: {spawn.rate: 2}}]"
    read = plan(f"levels: 5\ncurve: 0.5\nstages: {stages}")
    assert [read.settings_for(slot).get("spawn.rate") for slot in read.slots] == [1, 1, 2, 1, None]
    assert read.with_settings(["spawn.rate=4"]).settings_for(3) == {"spawn.rate": 4}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("curve: [95, 60]", "Did you mean 95%"),
        ("curve: []", "win rates"),
        ("curve: {1: 0.9, 6: 0.5}", "slot 6"),
        ("curve: {1: 0.9, 01: 0.5}", "duplicate"),
        ("tolerance: 0", "0.005"),
        ("tolerence: 0.1", "Did you mean tolerance"),
        ("profile: nromal", "Did you mean normal"),
        ("vary: {spawn.rat: [1, 2]}", "Did you mean spawn.rate"),
        ("vary: {spawn.rate: [5, 1]}", "swapped"),
        ("vary: {theme: [1, 2]}", "not a number"),
        ("stages: [{levels: [4, 6], set: {}}]", "slot 6"),
        ("stages: [{levels: 1, set: {knots.density: 6}}]", "6%"),
        ("pin: {6: boss.yaml}", "slot 6"),
        ("pin: {2: boss.yaml}", "boss.yaml"),
        ("ranks: [50, 20]", "rising"),
        ("rank_step: 0", "from 1 to"),
        ("attempts_tolerance: 20", "20%"),
        ("attempts_tolerance: 1%\ncurve: 0.1", "slot 1.*too narrow"),
        ("stages: [{levels: 1}]", "asks for nothing"),
        ("stages: [{levels: 1, needs: knots}]", "Did you mean knot"),
        ("stages: [{levels: 1, layout: round-tabel}]", "round-table"),
        ("stages: [{levels: 1, layout: frame, set: {board.layout: frame}}]", "duplicate"),
        ("stages: [{levels: 1, symmetry: left}]", "mirror"),
        ("stages: [{levels: 1, par: [5, 2]}]", "swapped"),
        ("stages: [{levels: 1, profile: leson}]", "lesson"),
        ("stages: [{levels: 1, set: {max_moves: 3}, vary: {max_moves: [1, 5]}}]", "set and varied"),
        ("format: kali-plan/2", "newer"),
    ],
)
def test_a_fault_is_refused_with_its_line(plan, line, message):
    with pytest.raises(InputError, match=f"plan.yaml, line 2.*{message}"):
        plan(f"levels: 5\n{line}\n" + ("" if "curve" in line else "curve: 0.5"))


def test_a_tolerance_in_attempts_narrows_with_the_win_rate(plan):
    curve = "levels: 3\ncurve: [1, 0.6, 0.08]\nattempts_tolerance: 20%\n"
    relative, both = plan(curve), plan(curve + "tolerance: 0.05")
    assert [1 / end for end in relative.band(3)] == pytest.approx([15, 10])
    assert (relative.band(2), relative.band(1).high) == ((0.5, 0.75), 1)
    assert (both.band(1), both.band(2), both.band(3)) == ((0.95, 1), (0.55, 0.65), relative.band(3))
    # In the first release a percentage meant points, and so it still does.
    assert plan("curve: 0.5\ntolerance: 20%").band(1) == (0.3, 0.7)


def test_the_sample_with_chapters_opens():
    plan = load_plan(ROOT / "tests" / "samples" / "plan" / "chapters.yaml")
    assert (plan.rank_percentiles, plan.rank_step) == ((0, 50, 90), 100)
    assert [plan.wanted(slot) for slot in plan.slots] == [None, None, 0.9, 0.7, 0.5, 0.3]
    assert (plan.band(1), plan.curve_slots) == ((0, 1), [3, 4, 5, 6])
    assert [plan.chapter(slot) for slot in (1, 2, 3)] == ["Lessons", "Lessons", "Tables"]
    assert (plan.profile_for(2).name, plan.profile_for(3).name) == ("lesson", "normal")
    assert [plan.needs_for(slot) for slot in (1, 2, 3)] == [("group",), ("group", "knot"), ()]
    assert (plan.without_for(1), plan.without_for(2)) == ((), ("chain", "special"))
    assert (plan.par_for(1), plan.par_for(3)) == ((2, 4), None)
    assert (plan.settings_for(1), plan.vary_for(1)) == ({"spawns": "fixed"}, ())
    assert plan.settings_for(3) == {
        "board.layout": ["round-table", "frame"],
        "board.symmetry": "mirror",
    }
    ranges = [{it.key: it.high for it in plan.vary_for(slot)} for slot in (3, 6)]
    assert ranges == [{"spawn.rate": 5, "targets.count": 2}, {"spawn.rate": 5, "targets.count": 4}]


def test_a_later_stage_may_vary_what_an_earlier_one_holds(plan):
    stages = "[{levels: [1, 2], set: {spawn.rate: 1}}, {levels: 2, vary: {spawn.rate: [2, 3]}}]"
    read = plan(f"levels: 2\ncurve: 0.5\nstages: {stages}")
    assert (read.vary_for(1), read.settings_for(2), read.vary_for(2)[0].low) == ((), {}, 2)


def test_a_stages_layout_file_lies_beside_the_plan(plan, tmp_path):
    (tmp_path / "bowl.txt").write_text("....\n....\n....\n_.._\n", encoding="utf-8")
    for stage in ("layout: bowl.txt", "set: {board.layout: bowl.txt}"):
        read = plan(f"curve: 0.5\nstages: [{{levels: 1, {stage}}}]")
        assert read.profile.with_settings(read.settings_for(1)).board.layout[0].rows[3] == "_.._"
