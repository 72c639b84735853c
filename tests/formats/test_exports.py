"""Shapes of analytics exports that could pass for something else."""

import gzip
import json
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from kaligen.balance.calibrate.analytics.frames import named_frames
from kaligen.balance.calibrate.analytics.level_names import LevelFinder
from kaligen.balance.calibrate.file import games_and_wins, read_attempts
from kaligen.formats.syntax import text

# A player, a level and whether it was won. Every table below holds these games.
GAMES = [("p", 1, 0), ("p", 1, 0), ("p", 1, 1), ("p", 2, 1), ("q", 1, 1), ("q", 2, 0)]
EXPECTED = [[4, 2], [2, 1]]


def export(header, *forms):
    """A row in each form for each game."""
    rows = [
        form.format(n=n, who=who, level=level, won=won, other=n % 3 + 1, end=end)
        for n, (who, level, won) in enumerate(GAMES)
        for end in [("Fail", "Complete")[won]]
        for form in forms
    ]
    return "\n".join([header, *rows, ""])


def read(tables, events=(), by=None, **columns):
    return read_attempts(tables, columns, LevelFinder(["a-1", "a-2", "a-3"], by), events)


def sums(found):
    return [each.tolist() for each in games_and_wins(found.sums)]


def totals(path, **columns):
    return [each.tolist() for each in games_and_wins(read_attempts(path, columns).sums)]


def test_attempts_that_number_a_player_s_games_are_not_summed(write, refusal):
    rows = [f"p{player},1,{game},{game == 3}" for player in range(20) for game in (1, 2, 3)]
    path = write("a.csv", "\n".join(["player_id,level,attempts,success", *rows]))
    assert "columns='outcome=success'" in refusal(read_attempts, path)
    assert totals(path, outcome="success") == [[60], [20]]


def test_a_start_is_no_loss_and_an_event_of_no_level_is_left_out(write):
    rows = ["session_start,,", *["level_start,1,0", "level_end,1,1"] * 2, "level_start,1,0"]
    path = write("a.csv", "\n".join(["event_name,level_name,success", *rows]))
    assert totals(path) == [[3], [2]] and read_attempts(path).left_out.no_outcome == 1


def test_a_world_is_not_taken_for_a_level(write, refusal):
    path = write("a.csv", "progression_01,progression_02,status\n1,1,Fail\n1,2,Fail\n2,1,Complete")
    assert "columns='level=" in refusal(read, path)
    assert totals(path, level="progression_02") == [[2, 1], [1, 0]]


@pytest.mark.parametrize(("wins", "is_read"), [(1, True), (9, False)])
def test_a_game_begun_before_midnight_may_be_a_level_s_only_one(write, refusal, wins, is_read):
    path = write("a.csv", f"player_id,level,num_attempts,num_success\na,1,5,1\na,2,0,{wins}\n")
    if is_read:
        assert totals(path) == [[5, 1], [1, 1]]
    else:
        assert "found 9 in all" in refusal(read_attempts, path)


FIREBASE = (
    "event_name,user_id,level,success",
    "level_start,{who},{level},",
    "level_end,{who},{level},{won}",
)
UNITY = "EVENT_NAME,USER_ID,EVENT_LEVEL,EVENT_JSON"
EXPORTS = {
    "grouped": "level,status,count\n1,Fail,2\n1,Complete,2\n2,Fail,1\n2,Complete,1\n1,Start,4",
    "grouped by more": "level,land,won,n\n1,de,0,1\n1,fr,0,1\n1,de,1,2\n2,de,0,1\n2,de,1,1",
    "grouped as games": "level,status,games\n1,Fail,2\n1,Complete,2\n2,Fail,1\n2,Complete,1",
    "rolled up": "level,won,COUNT(*)\n1,0,2\n1,1,2\n1,NULL,4\n2,0,1\n2,1,1\nNULL,NULL,6",
    "total": "level,attempts,wins\n1,4,2\n2,2,1\nTotal,6,3\ntutorial,n/a,",
    "attempts": "user_id,level,attempts,result\np,1,3,won\np,2,1,won\nq,1,1,won\nq,2,1,quit",
    "numbered": "user,level,attempts,result\np,1,1,lost\np,1,2,lost\np,1,3,won\np,2,1,won\n"
    "q,1,1,won\nq,2,1,lost",
    "numbered from each win": "user,level,attempts,result\np,1,1,lost\np,1,2,won\np,1,1,lost\n"
    "p,1,2,won\np,2,1,won\nq,2,1,lost",
    "grouped by player": "user,level,status,games\np,1,Fail,2\np,1,Complete,2\np,2,Complete,1\n"
    "q,2,Fail,1",
    "adverts": export(*FIREBASE, "ad_reward,{who},{level},1", "level_up,{who},3,maybe"),
    "sessions": export("event,level", "gameStarted,1", "ad_complete,1", "level{end},{level}"),
    "own names": export("event,level,success", "kali_x,{level},{won}", "iap,{level},1"),
    "sent twice": export("$insert_id,level,won", *["e{n},{level},{won}"] * 2),
    "sent twice, no id": export(
        "event_timestamp,user,level,won", *["176737680000000{n},{who},{level},{won}"] * 2
    ),
    "id of a kind": export("event_id,user,level,won", "7,{who},{level},{won}"),
    "player's level": export("level,level_id,won", "{other},a-{level},{won}"),
    "no id of ours": export("level,level_id,won", "{level},90{level},{won}"),
    "GameAnalytics": export(
        "event_id,status,progression_1,progression_2", "{end}:{level},{end},{level},"
    ),
    "worlds": export("status,progression_01,progression_02", "{end},1,a-{level}"),
    "GameAnalytics, raw": export("data", '"{{""event_id"": ""{end}:w:a-{level}""}}"'),
    "events as a type": export("type,level,won", "level_end,{level},{won}", "ad_seen,1,1"),
    "a kind of level": export("type,name,level,won", "boss,Ad,{level},{won}"),
    "sent twice, bare id": export("id,level,won", *["{n},{level},{won}"] * 2),
    "numbered groups": "id,level,won,count\n1,1,0,2\n2,1,1,2\n3,2,0,1\n4,2,1,1\n5,2,Total,2",
    "note first": export("note,level,won", '"a\nb",{level},{won}'),
    "Unity": export(UNITY, 'level{end},{who},0,"{{""levelNumber"": {level},\n ""x"": [1]}}"'),
    "Amplitude": export(
        "event_type,user_properties,event_properties",
        'Level Ended,"{{""level"":3}}","{{""level"":""{level}"",""success"":{won}}}"',
    ),
    "flattened": export("Event Name,properties.level", "Level {end},{level}"),
    "decimals": export("level,success", "{level}.0,{won}.000000000"),
    "ragged": export("level,won,note", "{level},{won}", ",,,,", "# x", "Level,WON,note"),
    "quotes": export("note, level, won", ' "a, b", "{level}", {won},', '"big" 5" one,,'),
}  # fmt: skip


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize("block", [100, 1 << 20])
def test_each_export_gives_the_same_games(write, monkeypatch, name, block):
    monkeypatch.setattr(text, "MEGABYTE", block)
    found = read(write("a.csv", EXPORTS[name]))
    assert sums(found) == EXPECTED and not found.warnings


def test_what_is_left_out_is_named(write):
    table = EXPORTS["adverts"] + "level_end,p,tutorial,1\nlevel_end,p,,0\n"
    assert read(write("a.csv", table)).left_out.sentences() == [
        'Events taken: "level_end" (8 rows) and "level_start" (6 rows). '
        'Events left out: "ad_reward" (6 rows) and "level_up" (6 rows).',
        "Left out for having no level: 1 row.",
        'Left out for being none of the levels: "tutorial" (1 row).',
    ]
    assert sums(read(write("a.csv", table), ["Ad Reward"])) == [[4, 2], [4, 2]]


def test_exports_that_overlap_count_each_event_once(write):
    paths = [write(name, EXPORTS["sent twice"]) for name in ("a.csv", "b.csv")]
    found = read(paths)
    assert sums(found) == EXPECTED and found.left_out.repeated == 18


@pytest.mark.parametrize("user", ["", "(not set)", "0"])
def test_the_column_that_tells_players_apart_is_taken(write, user):
    table = export("user_id,user_pseudo_id,level,won", user + ",{who},{level},{won}")
    assert len(set(read(write("a.csv", table)).by_player.players)) == 2


@pytest.mark.parametrize(
    ("table", "advice"),
    [
        (export("level,won,game_count", "{level},{won},5"), "columns='count=game_count'"),
        (export("level,won,total", "{level},{won},{n}00"), "columns='count=total'"),
        (export("level,level_id,won", "{other},{level},{won}"), "columns='level=level'"),
    ],
)
def test_a_guess_draws_a_warning(write, table, advice):
    found = read(write("a.csv", table))
    assert sums(found) == EXPECTED and advice in found.warnings[0]


@pytest.mark.parametrize("name", ["size", "_col2", "0"])
def test_a_number_beside_groups_draws_a_warning_under_any_name(write, name):
    path = write("a.csv", EXPORTS["grouped"].replace("count", name))
    assert f"columns='count={name}'" in read(path).warnings[0]
    assert sums(read(path, count=name)) == EXPECTED


def test_an_export_with_no_losses_draws_a_warning(write):
    wins = "event,level\n" + "level_complete,1\n" * 2
    assert "every game counts as won" in read(write("a.csv", wins)).warnings[0]
    path = write("b.csv", wins + "level_start,1\nlevel_retry,1\n" * 2)
    advice = "level_complete,level_start,level_retry"
    assert advice in read(path).warnings[0]
    assert sums(read(path, advice.split(","))) == [[4], [2]]


@pytest.mark.parametrize("name", ["event_client_ts", "event_dt", "client_event_time"])
def test_vendors_dates_are_found(write, name):
    found = read(write("a.csv", export(f"user_id,level,won,{name}", "{who},1,1,2026-01-02")))
    assert {*found.by_player.days.flat} == {20455}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('level,won,note\n1,1,"a\nb"\n1,0,"5 inch\n1,1,\n', 'line 4: the quote before "5 inch"'),
        ('level,won,note\n1,0,"5 inch\n1,1\n1,1,"7 inch\n', "line 2: the quote"),
        ('level,won,note\n1,0,"5 inch\n1,1,\n1,1,7"\n', "line 2: the quote"),
        ('level,won,note\n1,0,"5, or so\n1,1,\n1,1,7"\n', "line 2: the quote"),
        ('event,data\nstart,"{""a"": 1}"\n', "columns='level=data.NAME'"),
        ('level,won,note\n1,0,"a\n\nb"\n\n1\n1,x,\n', 'line 7: won: found "x"'),
        ("level,won\n1,1\nb-1,1\nb-2,0", "(2 of 3 rows have no level)"),
        ("level,won\n0,1\n1,1\n2,0", "line 2: level: found 0, but levels are numbered from 1"),
        ("level,event\n1,ad_shown\n1,hello", "events='NAME,...'"),
    ],
)
def test_an_export_that_would_mislead_is_refused(write, refusal, table, message):
    assert message in refusal(read, write("a.csv", table))


def test_a_field_is_named_by_its_path(write):
    table = export(UNITY, 'level{end},{who},0,"{{""at"": {{""no"": {level}}}}}"')
    assert sums(read(write("a.csv", table), level="EVENT_JSON.at.no")) == EXPECTED


def firebase_events():
    def parameter(key, text=None, number=None):
        return {"key": key, "value": {"string_value": text, "int_value": number}}

    return [{"event_name": "first_open", "event_params": []}] + [
        {
            "event_name": "level_end",
            "event_params": [
                parameter("level_name", f"a-{level}"),
                parameter("success", None, won),
            ],
        }
        for _, level, won in GAMES
    ]


def test_nested_events_read_alike_in_every_format(write, tmp_path):
    events = firebase_events()
    pq.write_table(pa.Table.from_pylist(events), stored := tmp_path / "a.parquet")
    lines = "\n".join(map(json.dumps, events))
    wrapped = pd.DataFrame(events)
    wrapped["event_params"] = [json.dumps({"event_params": it}) for it in wrapped.event_params]
    for tables in (
        stored,
        write("a.json", lines),
        write("a.json.gz", gzip.compress(lines.encode())),
        write("a.csv.gz", gzip.compress(wrapped.to_csv().encode("utf-16"))),
        named_frames([pd.read_parquet(stored)]),
    ):
        assert sums(read(tables)) == EXPECTED


def test_parquet_s_decimals_and_maps(tmp_path):
    _, levels, wins = zip(*GAMES, strict=True)
    table = {
        "params": pa.array([[("level", it)] for it in levels], pa.map_(pa.string(), pa.int8())),
        "success": pa.array(map(Decimal, wins), pa.decimal128(38, 9)),
    }
    pq.write_table(pa.table(table), path := tmp_path / "a.parquet")
    assert sums(read(path)) == EXPECTED


def test_a_cut_off_archive_is_refused(write, refusal):
    path = write("a.csv.gz", gzip.compress(EXPORTS["adverts"].encode())[:-12])
    assert "a.csv.gz: cannot be read" in refusal(read, path)
