import statistics
from collections import Counter

import numpy as np
import pytest

from kaligen.engine.level import MAX_MOVES, Level, Target
from kaligen.engine.records import encode_levels
from kaligen.figures import TOTALLED
from kaligen.measure.counting import count_games
from kaligen.measure.counts import whole_sums
from kaligen.measure.tally import HISTOGRAMS, Tally
from kaligen.players.games import GAME_ROW, STATUSES

WON, STUCK, TIMEOUT = (STATUSES.index(name) for name in ("won", "stuck", "timeout"))
BOARD = ("C" + "." * 15, *["." * 16] * 15)
RECORDS = encode_levels(
    [
        Level(board=BOARD, targets=(Target("o15", ("CH", "SP")),)),
        Level(board=BOARD, targets=(Target("b3", ("CCH", "SPP")),)),
    ]
)
SQUARES = [[(14, 14), (14, 15), (15, 14), (15, 15)], [(r, c) for r in (2, 3) for c in (1, 2, 3)]]


@pytest.fixture(params=[30, 2**53], ids=["ties", "limits"])
def rows(request):
    rng, rows = np.random.default_rng(0), np.zeros((2, 2500), GAME_ROW)
    rows["score"] = rng.integers(-request.param // 2, request.param, rows.shape)
    for name in TOTALLED:
        rows[name] = rng.integers(0, request.param, rows.shape)
    for name in ("specials_used", "chains", "squares_left"):
        rows[name] = rng.integers(0, 7, rows[name].shape)
    rows["moves"] = rng.integers(0, min(request.param, MAX_MOVES), rows.shape)
    rows["status"] = rng.choice([WON, STUCK, TIMEOUT], rows.shape)
    rows["unfilled"] = rng.integers(0, 2**16, rows["unfilled"].shape)
    return rows


def test_each_levels_counts_are_exact(rows):
    tally = count_games(rows, RECORDS, 10, tracked=["groups"])
    for level, games in enumerate(rows):
        counts, scores, won = tally.levels[level], games["score"].tolist(), games["status"] == WON
        endings = Counter(games["status"].tolist())
        assert [counts[name] for name in ("won", "stuck", "timeout")] == [
            endings[status] for status in (WON, STUCK, TIMEOUT)
        ]
        assert whole_sums(tally.moments["score"], "sum")[level] == sum(scores)
        assert tally.moments["score"][["least", "most"]][level].item() == (min(scores), max(scores))
        assert tally.level_variances("groups")[level] == statistics.variance(
            games["groups"].tolist()
        )
        assert whole_sums(tally.levels, "win_score")[level] == sum(games["score"][won].tolist())
        assert tally.level_variances("score")[level] == statistics.variance(scores)
        assert tally.level_variances("moves")[level] == statistics.variance(games["moves"].tolist())
        assert counts["best_win"] == 10 + np.where(won, games["score"], -(2**62)).argmax()
        assert counts["closest_loss"] == 10 + np.where(won, 99, games["squares_left"]).argmin()
        unfilled = [(games["unfilled"][~won, r] >> c & 1).sum() for r, c in SQUARES[level]]
        assert tally.unfilled[level, : len(unfilled)].tolist() == unfilled


def test_the_totals_and_histograms_are_exact(rows):
    tally, won = count_games(rows, RECORDS), rows["status"] == WON
    for name in TOTALLED:
        assert tally.totals[name] == sum(rows[name].ravel().tolist())
    assert tally.chains == rows["chains"].sum(axis=(0, 1)).tolist()
    expected = {
        "win_scores": rows["score"][won],
        "loss_scores": rows["score"][~won],
        "win_moves": rows["moves"][won],
        "stuck_moves": rows["moves"][rows["status"] == STUCK],
        "timeout_moves": rows["moves"][rows["status"] == TIMEOUT],
        "squares_left": rows["squares_left"][~won],
        "specials_used": rows["specials_used"].ravel(),
    }
    for name in HISTOGRAMS:
        histogram = getattr(tally, name)
        assert histogram.values.repeat(histogram.counts).tolist() == sorted(expected[name].tolist())
    moves, alive = tally.survival()
    assert alive[5] == pytest.approx((won | (rows["moves"] > moves[5])).mean())
    assert alive[-1] == pytest.approx(won.mean())


def test_batches_merge_to_the_whole(rows):
    whole, merged = count_games(rows, RECORDS), Tally.empty(2)
    for level in range(2):
        for start, stop in [(0, 1), (1, 700), (700, 2500)]:
            part = rows[level : level + 1, start:stop]
            merged.add(count_games(part, RECORDS[level : level + 1], start), level)
    assert merged.levels.tobytes() == whole.levels.tobytes()
    assert merged.moments["score"].tobytes() == whole.moments["score"].tobytes()
    assert merged.unfilled.tolist() == whole.unfilled.tolist()
    assert merged.totals == whole.totals
    assert merged.scores.counts.tolist() == whole.scores.counts.tolist()
