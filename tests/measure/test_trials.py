import pytest
from hypothesis import given
from hypothesis import strategies as st

from kaligen.errors import InputError
from kaligen.formats.profile import load_profile
from kaligen.generate import generate_levels
from kaligen.measure import batches
from kaligen.measure.counts import whole_sums
from kaligen.measure.trials import FreshLevels, Trial, measure_all, play_rows
from kaligen.players import load_player
from kaligen.simulate.frame import simulate_games
from kaligen.workers import open_workers


@given(st.integers(1, 9), st.integers(1, 9), st.integers(1, 30), st.integers(0, 81))
def test_blocks_hold_each_remaining_game_once_in_order(levels, games, size, done):
    blocks = list(batches.blocks(levels, games, size, done))
    held = [
        level * games + block.first_game + game
        for block in blocks
        for level in range(block.start, block.stop)
        for game in range(block.games)
    ]
    assert held == list(range(done, levels * games))
    assert all(block.size <= size for block in blocks)


def test_a_trial_is_the_same_however_it_is_given_or_cut(monkeypatch):
    profile, player = load_profile("normal"), load_player("random", None)
    levels = generate_levels(profile, 7, 3, purpose="test")
    whole, _ = Trial(levels, player, 3, "test", 12).play()
    monkeypatch.setattr(batches, "MOST_GAMES", 4)
    later = Trial(FreshLevels(profile, 5, start=2), player, 3, "test", 9, first_game=3)
    trials = [later, Trial(levels, player, 3, "test"), Trial(levels, player, 3, "other")]
    with open_workers(2) as workers:
        assert (play_rows(later, workers) == whole[2:, 3:]).all()
        sums = [
            whole_sums(t.moments["score"], "sum").tolist() for t in measure_all(trials, workers)
        ]
    assert sums[0] == whole["score"][2:, 3:].sum(axis=1).tolist()
    assert sums[1] == whole["score"][:, 0].tolist() != sums[2]


def test_the_data_frame_takes_a_name_a_profile_or_levels():
    profile = load_profile("normal")
    sources = ["normal", profile, generate_levels(profile, 3, 5)]
    frames = [simulate_games(source, ["random"], games=2, count=3, seed=5) for source in sources]
    assert len(frames[0]) == 6 and frames[0].equals(frames[1])
    assert frames[0].drop(columns="source").equals(frames[2].drop(columns="source"))


@pytest.mark.parametrize(
    "wrong", [{"games": 0}, {"jobs": -1}, {"games": 2.5}, {"players": []}, {"source": []}]
)
def test_the_data_frame_refuses_bad_arguments(wrong):
    with pytest.raises(InputError):
        simulate_games(**{"source": "normal", **wrong})


def test_a_long_batch_is_counted_in_parts_to_the_same_tally(monkeypatch):
    trial = Trial(FreshLevels(load_profile("normal"), 3), load_player("random", None), 0, "t", 9, 5)
    whole = trial.count()
    monkeypatch.setattr("kaligen.measure.trials.MOST_ROWS", 4)
    assert trial.count().levels.tobytes() == whole.levels.tobytes()


@pytest.mark.parametrize("size", [3, 8, 30])
@pytest.mark.parametrize(("done", "before"), [(0, 0), (13, 5)])
def test_spans_hold_each_game_once_and_end_with_groups_that_fit(size, done, before):
    spans = list(batches.spans(9, 7, size, done, 8, before))
    assert [game for span in spans for game in span] == list(range(done, 63))
    assert max(map(len, spans)) <= size
    assert size < 8 or not any((before + span.stop) % 8 for span in spans[:-1])
    for span in spans:
        assert sum(it.size for it in batches.blocks(9, 7, 20, span.start, span.stop)) == len(span)
