import numpy as np

from kaligen.engine.records import encode_levels
from kaligen.formats.profile import load_profile
from kaligen.generate import generate_levels
from kaligen.measure import batches
from kaligen.measure.counting import won
from kaligen.measure.sampler import Extension, Sample, extend_samples
from kaligen.measure.trials import FreshLevels, Trial
from kaligen.players import load_player
from kaligen.workers import open_workers

PROFILE = load_profile("normal")


def test_a_profile_extended_in_steps_plays_each_fresh_level_once(monkeypatch):
    monkeypatch.setattr(batches, "MOST_GAMES", 4)
    player = load_player("casual")
    sample = Sample(PROFILE, player, 3, "test", tracked=["groups"])
    with open_workers(2) as workers:
        extend_samples([Extension(sample, 5)], workers)
        extend_samples([Extension(sample, 25)], workers)
    rows, _ = Trial(FreshLevels(PROFILE, 30), player, 3, "test").play()
    assert sample.tally.levels[["games", "won"]].tolist() == [(30, won(rows).sum())]
    assert sample.tally.scores.numbers().tolist() == sorted(rows["score"].ravel())
    assert sample.tally.level_means("groups").tolist() == [rows["groups"].mean()]


def test_chosen_levels_go_on_from_their_own_last_game():
    player, records = load_player("casual"), encode_levels(generate_levels(PROFILE, 4))
    sample = Sample(records, player, 3, "test")
    with open_workers(2) as workers:
        extend_samples([Extension(sample, 3)], workers)
        extend_samples([Extension(sample, 7, np.array([1, 3]))], workers)
    scores = Trial(records, player, 3, "test", 10).play()[0]["score"]
    games = [3, 10, 3, 10]
    assert sample.tally.levels["games"].tolist() == games
    assert sample.tally.level_means("score").tolist() == [
        own[:count].mean() for own, count in zip(scores, games, strict=True)
    ]
