"""The dates of an export, in each usual form."""

import numpy as np
import pyarrow as pa
import pytest

from kaligen.balance.calibrate.analytics.dates import in_one_order, read_days

DAY = 20_455  # 2 January 2026


def days(*texts):
    return in_one_order(read_days(pa.array(texts)))


@pytest.mark.parametrize("text", ["2026-01-02", "20260102", "20260102.0", "2026/1/2", "46024"])
def test_a_day(text):
    assert days(text) == [DAY]


@pytest.mark.parametrize(
    "text",
    [
        *("2026-01-02T18:00:00Z", "2026-01-02 18:00:00.000000 UTC", "2026-01-02 6:00 PM"),
        *("1767376800", "1767376800000", "1767376800000000", "1767376800000000000"),
        *("1.7673768e+15", "20260102180000", "46024.75"),
    ],
)
def test_a_moment(text):
    assert days(text) == pytest.approx([DAY + 0.75], abs=1e-6)


@pytest.mark.parametrize(
    "texts", [("2/1/2026", "13/1/2026"), ("1/2/26", "1/13/26"), ("02.01.2026", "03.01.2026")]
)
def test_the_other_dates_tell_which_is_the_month(texts):
    assert days(*texts)[0] == DAY


def test_what_is_no_date_is_unknown():
    assert np.isnan(days("", "soon", "12.5", "1970-01-01", "2026-13-01")).all()
