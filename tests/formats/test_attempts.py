"""Tables as analytics tools export them, and which level each row means."""

import tracemalloc

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from kaligen.balance.calibrate.analytics import player_sums
from kaligen.balance.calibrate.analytics.columns import parse_columns
from kaligen.balance.calibrate.analytics.level_names import LevelFinder
from kaligen.balance.calibrate.file import games_and_wins, read_attempts
from kaligen.formats.syntax import text


def totals(path, columns=""):
    found = read_attempts(path, parse_columns([columns] if columns else []))
    return np.transpose(games_and_wins(found.sums)).tolist()


@pytest.mark.parametrize(
    ("table", "columns"),
    [
        ("player_id,dt,level,num_attempts,num_success\np,1,a,3,0\np,2,a,0,1\nq,1,b,1,1", ""),
        ("Level Name;Starts;Completes;Fails\na;3;1;1\nb;1;1;0", ""),
        ("stage,wins,losses\na,1,2\nb,1,0", ""),
        ("level,tries,fails\na,3,2\nb,1,0", ""),
        ("level,attempts,success\na,3,TRUE\nb,1,true", ""),
        ("level_name,success\na,false\na,0\na,True\nb,1\nb,", ""),
        ("level,status\na,Start\na,Fail\na,Start\na,Start\na,Complete\nb,Complete", ""),
        ("level,attempt,result\na,1,lost\na,2,quit\na,3,won\nb,1,level_complete", ""),
        ("level,attempts,status\na,1,Fail\na,2,Fail\na,3,Complete\nb,1,Complete", "outcome=status"),
        ('level,"x, y",n,k\n7,a,3,1\n7,b,1,1', "level=x, y,attempts=n,wins=k"),
        ("level,ok\na,0\na,0\na,1\nb,1", "wins=ok"),
        ("level,attempts,wins,player,player\na,3,1,,\nb,1,1,,", ""),
    ],
)
def test_each_form_gives_the_same_sums(write, table, columns):
    assert totals(write("t.csv", table), columns) == [[3, 1], [1, 1]]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ('a,"1,200",300|b,"1,000","1,000"', [[1200, 300], [1000, 1000]]),
        ('a,"1,200,000",7', [[1_200_000, 7]]),
        ("a;1.200;300|b;1.000;4", [[1200, 300], [1000, 4]]),
        ("a;1,000;600", [[1000, 600]]),
        ("a;1'200;1 000", [[1200, 1000]]),
    ],
)
def test_thousands_in_a_column_of_whole_numbers(write, rows, expected):
    header = "level;attempts;wins" if ";" in rows else "level,attempts,wins"
    assert totals(write("t.csv", "\n".join([header, *rows.split("|")]))) == expected


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("level;attempts;wins\na;40,000;24,000", "line 2: attempts: found 40,000, which is ambig"),
        ('level,attempts,wins\na,9,"0,000"\nb,9,"2,000"', "line 3: wins: found 2,000, which is am"),
        ("level,attempts,wins\na,40.000,2", "ambiguous"),
        ("level,attempts,wins\na,1.125,0", "allowed: a whole number"),
        ("level,attempts,wins\na,0,1\na,2,2", 'found 3 in all for level "a"'),
        ("level,attempts,losses\na,1,2", "found -1 in all"),
        ("level,attempts,status\na,2,Fail", "add columns='outcome=status'"),
        ("level,success\na,1\na,17", 'line 3: success: found "17"; allowed: true or false'),
        ("levl,attempts,wins\na,1,1", "columns='level=levl'"),
        ("level,wins\na,1", "found no column attempts"),
        ("level,attempts,wins,Wins\na,1,1,1", "wins: duplicate column"),
    ],
)
def test_what_is_unclear_is_refused(write, refusal, table, message):
    assert message in refusal(totals, write("t.csv", table))


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ("level", "write columns='level=NAME"),
        ("levels=a", "Did you mean level?"),
        ("wins=a,wins=b", "given twice"),
        ("wins=a,attempts=a", "for two things"),
        ("outcome=a,wins=b", "either outcome"),
        ("player=usr", 'found no column "usr", for player. Did you mean user?'),
    ],
)
def test_faulty_columns_are_refused(write, refusal, columns, message):
    assert message in refusal(totals, write("t.csv", "user,level,success\n1,a,1"), columns)


def test_parquet_keeps_its_types_meaning(tmp_path, refusal):
    path = tmp_path / "events.parquet"
    table = {
        "level": [1, 1, 2],
        "success": [True, False, None],
        "user_id": [b"\xff", b"\xfe", None],
    }
    pq.write_table(pa.table(table), path)
    found = read_attempts(path)
    assert (totals(path), found.left_out.no_outcome, len(found.by_player.players)) == (
        [[2, 1], [0, 0]],
        1,
        2,
    )
    pq.write_table(pa.table({"level": ["a", "a"], "attempts": [2.0, 1.125], "wins": [1, 1]}), path)
    assert "line 2: attempts: found" in refusal(totals, path)
    path.write_bytes(path.read_bytes()[:-9])
    assert "not a Parquet table" in refusal(totals, path)


def test_a_long_table_is_streamed_and_its_players_sampled_fairly(write, monkeypatch):
    monkeypatch.setattr(player_sums, "MOST_PAIRS", 500)
    monkeypatch.setattr(text, "MEGABYTE", 5000)
    rows = [f"p{n % 3000},{n % 7},{n % 2},{'x' * 100}" for n in range(20_000)]
    paths = [
        write(f"{step}.csv", "\n".join(["user,level,success,note", *rows[::step]]))
        for step in (1, -1)
    ]
    finder = LevelFinder(list("0123456"))
    forwards = read_attempts(paths[0], finder=finder)
    tracemalloc.start()
    backwards = read_attempts(paths[1], finder=finder)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < paths[1].stat().st_size / 3
    assert [each.sum() for each in games_and_wins(forwards.sums)] == [20_000, 10_000]
    ours, theirs = forwards.by_player, backwards.by_player
    assert (ours.players == theirs.players).all() and (ours.sums == theirs.sums).all()
    assert 200 < len(ours.players) <= 500
    assert games_and_wins(ours.sums)[0].sum() * ours.one_in == pytest.approx(20_000, rel=0.4)


@pytest.mark.parametrize(
    ("names", "cells", "by", "expected"),
    [
        ("tutorial 001 002", "001 tutorial 3", None, [1, 0, 2]),
        ("tutorial 001 002", "1 2", "name", [1, 2]),
        ("tutorial 001 002", "1 2", "number", [0, 1]),
        ("001 002 boss", "1 2 3", None, [0, 1, 2]),
        ("007 008", "7 8", None, [0, 1]),
        ("tutorial 1 2", "1 2", None, [1, 2]),
        ("pack-0002 pack-0003", "2", None, [1]),
        ("caf\u00e9", "cafe\u0301", None, [0]),
    ],
)
def test_a_level_is_found_by_name_or_number(names, cells, by, expected):
    assert list(map(LevelFinder(names.split(), by).place, cells.split())) == expected


@pytest.mark.parametrize(
    ("names", "cells", "message"),
    [
        ("tutorial 001 002", "1", "ambiguous: level number 1 is tutorial.*001.*level_by='name'"),
        ("tutorial 001 002", "2.0", "ambiguous"),
        ("tutorial 1 2", "2 3", "ambiguous"),
        ("a 1.10 1.100", "1.1", "names several levels"),
        ("a a", "a", "names several levels"),
        ("2027-01-30 2027-01-31", "1/31/2027", "Did you mean 2027-01-31. A spreadsheet"),
    ],
)
def test_a_level_that_could_be_either_is_refused(names, cells, message):
    with pytest.raises(ValueError, match=message):
        list(map(LevelFinder(names.split()).place, cells.split()))
