"""The gate takes a stronger player's rank where a campaign puts it, and not elsewhere."""

import numpy as np
import pytest

from kaligen.balance.gate.stored_figures import _problems
from kaligen.balance.search.stored import StatedFigures, StatedRank
from kaligen.measure.histogram import Histogram
from kaligen.measure.ranks import thresholds_by_player
from kaligen.measure.tally import Tally

GREEDY = np.repeat([5900, 6000, 6100, 6200, 6300, 6400], [80, 70, 150, 630, 60, 10])


def is_contradicted(threshold, above, scores, step):
    tally = Tally.of_wins(len(scores), np.array([len(scores)]))
    tally.win_scores = Histogram.of(scores)
    stated = StatedFigures("greedy", None, 1000, [StatedRank(2, threshold, 80, above)], step, [])
    return bool(list(_problems(stated, tally, 0.999)))


@pytest.mark.parametrize("step", [1, 100])
@pytest.mark.parametrize(("casual", "expected"), [(6000, 6300), (6300, 6400)])
def test_a_rank_may_lie_past_tied_wins_or_past_the_rank_before(step, casual, expected):
    scores = {"casual": np.array([casual]), "greedy": GREEDY}
    assert thresholds_by_player(scores, list(scores), [50, 80], step) == [casual, expected]
    assert not is_contradicted(expected, casual, np.append(GREEDY, expected - 50), step)


@pytest.mark.parametrize("threshold", [6000, 6400, 60_000])
def test_a_rank_further_off_is_contradicted(threshold):
    assert is_contradicted(threshold, 5900, GREEDY, 100)
