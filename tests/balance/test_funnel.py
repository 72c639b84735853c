import csv
import html
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import kaligen as api
from kaligen.balance.funnel.file import Audience, audience_text, load_audience
from kaligen.balance.funnel.intervals import estimate, replicates
from kaligen.balance.funnel.members import PASSED, Members
from kaligen.balance.funnel.method import run_funnel
from kaligen.balance.funnel.request import FunnelRequest
from kaligen.balance.funnel.sample import FunnelSample
from kaligen.formats.kinds import kind_of
from kaligen.formats.level_reading import load_levels
from kaligen.formats.level_settings import apply_settings
from kaligen.generate.sources import StoredSource
from kaligen.measure.counting import won
from kaligen.measure.ladder import LOWER_RUNGS, Curves, bot_at
from kaligen.measure.trials import Trial
from kaligen.store.levels import write_levels
from kaligen.workers import open_workers
from tests.formats.examples import SAMPLES
from tests.play.boards import AWKWARD_NAME, quick_win
from tests.support import CASES, ROOT, files_in

ONE_KIND = {"skill.spread": 0, "patience.spread": 0, "patience.median": 3, "learning": 0}


def audience(settings):
    return Audience().with_settings(settings)


@pytest.fixture(scope="module")
def pack():
    return StoredSource(name="pack", stored=tuple(load_levels(CASES / "medium.jsonl")[:4]))


@pytest.fixture(scope="module")
def workers():
    with open_workers(1) as opened:
        yield opened


def test_one_kind_of_member_follows_the_closed_form(pack, workers):
    request = FunnelRequest(pack, audience(ONE_KIND | {"boredom": 0.1}), games=300)
    result, sample = run_funnel(request, workers), request.sample()
    sample.extend(300, workers)
    rates = sample.samples[sample.rungs.index(0.6)].tally.level_means("won")
    assert 0 < rates.min() < 0.6
    reached = 1
    for level, rate in zip(result.levels, rates, strict=True):
        passed = reached * (1 - (1 - rate) ** 3)
        found = [each.value for each in (level.reached, level.passed, level.quit, level.win_rate)]
        assert found == pytest.approx([reached, passed, reached - passed, rate], abs=1e-6)
        for share, attempts in ((0.5, level.median_attempts), (0.9, level.p90_attempts)):
            assert attempts == next((n for n in (1, 2) if 1 - (1 - rate) ** n >= share), 3)
        reached = passed * 0.9
    leak = result.leaks[0]
    rate, finished = rates[leak.place], result.finished.value
    before, after = (1 - (1 - each) ** 3 for each in (rate, 2 * rate / (1 + rate)))
    assert leak.gain.value == pytest.approx(finished * (after / before - 1), abs=1e-5)
    assert leak.most_gain == pytest.approx(finished * (1 / before - 1), abs=1e-5)
    patient = next(it for it in result.scenarios if it[:2] == ("patience.median", 6))
    assert patient.finished == pytest.approx(np.prod(1 - (1 - rates) ** 6) * 0.9**3, abs=1e-6)


def test_it_agrees_with_playing_each_members_games(pack, workers):
    settings = {"skill.mean": 0.45, "skill.spread": 0.12, "learning": 0.05, "boredom": 0.05}
    result = run_funnel(
        FunnelRequest(pack, audience(settings | {"patience.median": 3}), games=2000), workers
    )
    random, records, members = np.random.RandomState(0), pack.records(), 700
    attempts, wins = [[] for _ in records], np.zeros(len(records))
    for member in range(members):
        skill, patience = random.normal(0.45, 0.12), max(round(3 * random.lognormal(0, 0.5)), 1)
        for index in range(len(records)):
            bot = bot_at(round(float(np.clip(skill + 0.05 * index, 0, 1)), 3))
            games = won(Trial(records[index : index + 1], bot, member, "own", patience).play()[0])
            attempts[index].append(games.argmax() + 1 if games.any() else patience)
            wins[index] += games.any()
            if not games.any() or random.uniform() < 0.05:
                break
    for level, tried, passed in zip(result.levels, attempts, wins, strict=True):
        assert level.reached.value == pytest.approx(len(tried) / members, abs=0.05)
        assert level.passed.value == pytest.approx(passed / members, abs=0.05)
        assert level.win_rate.value == pytest.approx(passed / sum(tried), abs=0.06)
        assert abs(level.p90_attempts - np.quantile(tried, 0.9)) <= 1
    assert result.finished.value < 0.6


def made_up_rates(skills, levels):
    return expit(8.6 * (np.asarray(skills) - 0.6) + np.linspace(1.5, -0.5, levels)[:, None])


def test_the_kinds_stand_for_the_whole_population():
    random, members = np.random.RandomState(1), Members.of(Audience())
    skills = random.normal(0.6, 0.085, 100_000)
    patience = np.maximum(np.round(8 * random.lognormal(0, 0.5, len(skills))), 1)
    truth = (1 - (1 - made_up_rates(skills, 20)) ** patience).prod(axis=0).mean() * 0.998**19
    rates = Curves(LOWER_RUNGS, made_up_rates(LOWER_RUNGS, 20)).at(members.skills.values)
    *_, last = members.visits(rates[:, None])
    assert last.shares()[0, PASSED] == pytest.approx(truth, abs=0.003)


@pytest.mark.parametrize(("levels", "games"), [(1, 30), (12, 40), (12, 1000)])
def test_intervals_cover_the_bots_luck(levels, games):
    random, rates = np.random.RandomState(2), made_up_rates([0.55], levels)
    truth, covered, widths, values = np.prod(1 - (1 - rates) ** 4), 0, [], []
    for _ in range(300):
        table = replicates(random.binomial(games, rates), np.full(rates.shape, games))
        found = estimate((1 - (1 - table) ** 4).prod(axis=(1, 2)))
        covered += found.low <= truth <= found.high
        widths.append(found.width)
        values.append(found.value)
    assert covered >= 280
    assert games < 1000 or np.mean(widths) < 5 * np.std(values)


def test_a_sample_narrows_as_it_grows_and_spares_the_costly_skills(pack, workers):
    sample = FunnelSample(pack, audience({"patience.median": 2}), levels=2)
    sample.extend(100, workers)
    first = estimate(sample.shares()[:, PASSED])
    sample.extend(900, workers)
    passed = sample.shares()[:, PASSED]
    assert estimate(passed).width < first.width / 2
    assert sample.shares(levels=1)[0, PASSED] > sample.shares(levels=2)[0, PASSED] == passed[0]
    assert estimate(passed, 0.9999).width > 1.5 * estimate(passed).width
    assert max(FunnelRequest(pack, Audience()).sample().rungs) == 1
    assert FunnelSample(pack, audience({"skill.mean": 1.8})).rungs == (1.5, 1.75, 2)


def test_the_command_writes_its_table_and_names_a_wall(kaligen):
    easy = quick_win(name=AWKWARD_NAME)
    (hard,) = load_levels(CASES / "medium.jsonl")[:1]
    wall = replace(apply_settings(hard, {"max_moves": 1}), name="wall")
    write_levels([easy, wall, hard], Path("pack.jsonl"), False)
    said = kaligen("funnel", "pack.jsonl", "--games", 60, "--jobs", 1, "--out", "out").stdout
    assert "wall (level 2) loses the most" in said and "No bot of their skill ever won it" in said
    assert "not people's" in said and "mostly guessed" in said
    with Path("out/funnel.csv").open(encoding="utf-8") as file:
        _, blocked, beyond = csv.DictReader(file)
    assert list(blocked)[:4] == ["level", "reached", "passed", "quit"]
    assert float(blocked["passed"]) == 0 < float(blocked["passed_high"])
    assert (blocked["median_attempts"], beyond["win_rate"], beyond["reached"]) == ("8", "", "0.0")
    assert len(list(Path("out/plots").iterdir())) == 4
    kaligen("validate", "out/funnel.json")
    again = ["funnel", "pack.jsonl", "--games", 60, "--jobs", 2, "--no-plots", "--json"]
    found = json.loads(kaligen(*again).stdout)
    assert found.pop("report") and found == json.loads(Path("out/funnel.json").read_bytes())
    assert "--force" in kaligen(*again, "--seed", 1, "--out", "out", status=2).stderr


def test_the_sample_file_keeps_its_meaning(write):
    people = load_audience(SAMPLES / "audience" / "audience.yaml")
    assert list(people.settings().values()) == [0.55, 0.1, 6.5, 0.4, 0.002, 0.01]
    tiny = people.with_settings({"learning": 0.00001})
    text = audience_text(tiny, "Ours", dict.fromkeys(people.settings(), "a note"))
    assert load_audience(write("a.yaml", text)).settings() == tiny.settings()


@pytest.mark.parametrize(
    ("text", "kind"),
    [("skill: {mean: 1}", "audience"), ("boredom: 1%", "audience"), ("skill: 0.5", "player")],
)
def test_an_audience_is_told_from_a_player(write, text, kind):
    assert kind_of(write("a.yaml", text)) == kind


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("skill: {mean: 60}", "line 1: skill.mean: found 60; allowed: a number from 0 to 2"),
        ("patience: 8", "a mapping with the keys median, spread"),
        ("patience: {median: 0}", "patience.median: found 0"),
        ("bordom: 0.1\nlearning: 0", "Did you mean boredom?"),
        ("boredom: 2", "Did you mean 2%"),
    ],
)
def test_a_faulty_audience_is_refused(kaligen, write, text, message):
    file = write("a.yaml", text)
    assert message in kaligen("funnel", "easy", "--audience", file, status=2).stderr


def test_a_campaigns_pack_goes_by_its_folder(kaligen):
    pack = ROOT / "levels" / "campaign" / "levels.jsonl"
    said = kaligen("funnel", pack, "--level", "7,8", "--games", 20, "--no-plots").stdout
    assert "levels of campaign" in " ".join(said.split())


def test_the_function_gives_what_the_command_prints_and_writes(kaligen, workshop):
    flags = ("--count", 3, "--games", 30, "--no-plots", "--json")
    printed = json.loads(kaligen("funnel", workshop, *flags, "--out", "command").stdout)
    before = sorted(Path().rglob("*"))
    result = api.funnel(api.load_profile(workshop), count=3, games=30, out="function")
    assert sorted(Path().rglob("*")) == before

    assert result.data | {"report": printed["report"]} == printed
    pd.testing.assert_frame_equal(result.table, pd.read_csv("command/funnel.csv"))
    assert result.write(no_plots=True) == Path("function/report.md")
    assert files_in("function") == files_in("command")
    assert "Who is still playing" in html.unescape(result._repr_html_())
    assert "finish all 3 levels" in " ".join(repr(result).split())


def test_the_function_takes_levels_and_an_audience_in_place_of_paths(pack, write):
    def table(levels, people):
        return api.funnel(levels, audience=people, games=20).table

    write_levels(pack.levels(), Path("pack.jsonl"), False)
    stored = table("pack.jsonl", write("a.yaml", "{skill: {mean: 0.4}, patience: {median: 3}}"))
    assert stored.equals(table(pack.levels(), {"skill": {"mean": 0.4}, "patience.median": 3}))
    assert stored.equals(table(pack.levels(), {"skill.mean": 0.4, "patience.median": np.int64(3)}))
    assert not stored.equals(table(pack.levels(), None))


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"audience": {"bordom": 0.1}}, "audience: bordom: unknown key. Did you mean boredom?"),
        ({"audience": {"skill.mean": 60}}, "audience: skill.mean: found 60; allowed: a number"),
        ({"audience": 0.6}, "audience: found 0.6; allowed: a path, a mapping or the result of"),
        ({"audience": ""}, 'audience: found ""; allowed: a path'),
        ({"games": 0}, "games: found 0"),
        ({"count": "all"}, 'count: found "all"'),
    ],
)
def test_the_functions_errors_name_the_keyword(refusal, wrong, message):
    assert refusal(api.funnel, "easy", **wrong).startswith(message)


def test_a_profile_in_hand_gives_no_more_levels_than_its_file_would(refusal):
    messages = {refusal(api.funnel, it, count=10**7) for it in ("easy", api.load_profile("easy"))}
    assert messages == {"count: found 10000000; allowed: 1 to 1,000,000 levels"}
