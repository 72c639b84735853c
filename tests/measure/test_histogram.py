import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kaligen.measure import histogram
from kaligen.measure.histogram import Histogram

NUMBERS = st.lists(st.integers(-20, 20) | st.integers(-(2**53), 2**53), min_size=1, max_size=60)


@given(NUMBERS, st.sampled_from([0, 5, 25, 50, 90, 100]))
def test_percentiles_are_numpys(numbers, percent):
    expected = np.percentile(numbers, percent, method="inverted_cdf")
    assert Histogram.of(np.array(numbers)).percentile(percent) == expected


@given(NUMBERS, st.integers(-25, 25))
def test_mean_and_running_count(numbers, limit):
    counted = Histogram.of(np.array(numbers))
    assert counted.mean() == sum(numbers) / len(numbers)
    assert counted.at_most(np.array([limit])) == sum(number <= limit for number in numbers)


def test_nothing_has_no_figures():
    empty = Histogram.of(np.array([], int)) + Histogram()
    assert (empty.total, empty.mean(), empty.percentile(50)) == (0, None, None)


@pytest.mark.parametrize("parts", [2, 7, 300])
def test_too_many_values_are_rounded_the_same_however_they_arrive(monkeypatch, parts):
    monkeypatch.setattr(histogram, "MAX_VALUES", 500)
    numbers = np.random.default_rng(0).normal(0, 1e9, 5000).astype(int)
    whole = Histogram.of(numbers)
    merged = sum(map(Histogram.of, np.array_split(np.sort(numbers), parts)), Histogram())
    assert not whole.exact and len(whole.values) <= 500
    assert merged.values.tolist() == whole.values.tolist()
    assert merged.counts.tolist() == whole.counts.tolist()
    assert whole.percentile(90) == pytest.approx(np.percentile(numbers, 90), rel=0.07)
