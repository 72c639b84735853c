"""Shapes of analytics exports that could pass for something else."""

import pytest

from kaligen.balance.calibrate.file import games_and_wins, read_attempts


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
    assert totals(path) == [[3], [2]] and read_attempts(path).blank == 1


def test_a_world_is_not_taken_for_a_level(write, refusal):
    path = write("a.csv", "progression_01,progression_02,status\n1,4,Fail\n1,5,Complete\n")
    assert "columns='level=" in refusal(read_attempts, path)
    assert totals(path, level="progression_02") == [[1, 1], [0, 1]]


@pytest.mark.parametrize(("wins", "is_read"), [(1, True), (9, False)])
def test_a_game_begun_before_midnight_may_be_a_level_s_only_one(write, refusal, wins, is_read):
    path = write("a.csv", f"player_id,level,num_attempts,num_success\na,1,5,1\na,2,0,{wins}\n")
    if is_read:
        assert totals(path) == [[5, 1], [1, 1]]
    else:
        assert "found 9 in all" in refusal(read_attempts, path)
