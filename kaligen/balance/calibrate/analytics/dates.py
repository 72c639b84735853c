"""When each row of an export happened, in whichever form its tool writes that."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kaligen.measure.intervals import Floats

_DAY = 86_400
# The years 2000 to 2099. No two units of time since 1970 give the same number within them.
_EARLIEST, _LATEST = 10_957, 47_482
_UNITS = (_DAY, _DAY * 1e3, _DAY * 1e6, _DAY * 1e9)
_SPREADSHEET_1970 = 25_569
_NUMBER = r"^[0-9]{1,20}(\.[0-9]*)?([eE]\+?[0-9]{1,2})?$"
_COMPACT = r"^(20[0-9]{2})([0-9]{2})([0-9]{2})(?:\.0*$|$|T?([0-9]{2})([0-9]{2})([0-9]{2})Z?$)"
_WRITTEN = (
    r"^(?P<a>[0-9]{1,4})[-./] ?(?P<b>[0-9]{1,2})[-./] ?(?P<c>[0-9]{1,4})"
    r"(?:[, T]+(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2}))?"
    r"[.,0-9]*\PL?(?P<half>[AaPp]?))?"
)


def read_days(texts: pa.Array) -> Floats:
    """Days since 1970, in two columns: with 1/2/2027 read as day first, and as month first.

    It is NaN for what is no date, and infinite where only the other order gives a date.
    A time zone is ignored, since hours do not tell who has left.
    """
    texts = pc.replace_substring_regex(texts, _COMPACT, r"\1-\2-\3 \4:\5:\6")
    is_number = pc.match_substring_regex(texts, _NUMBER)
    numbers = _numbers(pc.if_else(is_number, texts, ""))
    counted = [numbers - _SPREADSHEET_1970, *(numbers / unit for unit in _UNITS)]
    days = np.fmax.reduce([_plausible(each) for each in counted])[:, None]
    days = np.fmax(days, _written(pc.if_else(is_number, "", texts)))
    return np.where(np.isnan(days) & ~np.isnan(days[:, ::-1]), np.inf, days)


def in_one_order(days: Floats) -> Floats:
    """The column of `read_days` in which most dates are possible, or else lie closest together."""

    def oddness(column: Floats) -> tuple[int, float]:
        known = column[np.isfinite(column)]
        return -len(known), np.ptp(known) if len(known) else 0

    return _plausible(min(days.T, key=oddness))


def _written(texts: pa.Array) -> Floats:
    parts = pc.extract_regex(texts, _WRITTEN)
    *fields, half = parts.flatten()
    a, b, c, hour, minute, second = map(_numbers, fields)
    noon = pc.utf8_lower(half).to_numpy(zero_copy_only=False)
    hour = np.select([noon == "a", noon == "p"], [hour % 12, hour % 12 + 12], hour)
    time = np.nansum([hour * 3600, minute * 60, second], axis=0) / _DAY
    year = np.where(c < 100, c + 2000, c)
    orders = [np.where(a > 31, _day(a, b, c), _day(year, *rest)) for rest in ((b, a), (a, b))]
    return _plausible(np.transpose(orders) + time[:, None])


def _day(year: Floats, month: Floats, day: Floats) -> Floats:
    is_date = (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    months = np.where(is_date, (year - 1970) * 12 + month - 1, 0).astype(np.int64)
    first = months.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)
    return np.where(is_date, first + day - 1, np.nan)


def _numbers(texts: pa.Array) -> Floats:
    filled = pc.if_else(pc.equal(texts, ""), None, texts)
    return np.asarray(filled.cast(pa.float64()).to_numpy(zero_copy_only=False))


def _plausible(days: Floats) -> Floats:
    return np.where((days >= _EARLIEST) & (days < _LATEST), days, np.nan)
