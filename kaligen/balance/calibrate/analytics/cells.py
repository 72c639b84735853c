"""What the cells of an analytics export mean: outcomes, counts and players."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kaligen.formats.problems import fold, shown
from kaligen.formats.syntax.tables import flags
from kaligen.formats.values import Whole

Outcome = tuple[int, int, int]
"""What one event adds to the starts, the ends and the wins."""

START, LOSS, WIN, BLANK = (1, 0, 0), (0, 1, 0), (0, 1, 1), (0, 0, 0)
NULLS = ("", "null", "NULL", "None", "nan", "NaN", "NA", "n/a", "N/A", "\\N", "(not set)", "(none)")
"""How tools write that a cell has no value."""

_YES, _NO = ("true", "yes", "y", "t"), ("false", "no", "n", "f")
VERBS = {
    **dict.fromkeys(("start", "started", "begin", "began", "begun"), START),
    **dict.fromkeys(("complete", "completed", "win", "won", "success", "pass", "passed"), WIN),
    **dict.fromkeys(("clear", "cleared", "victory", "solved", "succeeded"), WIN),
    **dict.fromkeys(("fail", "failed", "failure", "lose", "lost", "loss", "defeat"), LOSS),
    **dict.fromkeys(("quit", "abandon", "abandoned", "stuck", "timeout"), LOSS),
}
_OUTCOMES = VERBS | dict.fromkeys(_YES, WIN) | dict.fromkeys(_NO, LOSS)
_OUTCOMES |= dict.fromkeys(("total", "subtotal", "grandtotal"), BLANK)
_ZERO_OR_ONE = re.compile(r"([01])([.,]0+)?|(0)E-[0-9]+")
_NOBODY = pa.array([*NULLS, "undefined", "unknown", "00000000-0000-0000-0000-000000000000"])
_COUNT = Whole(0, 1_000_000_000)
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([,.'\u2019])[0-9]{3}(\1[0-9]{3})*")
_THREE_DECIMALS = re.compile(r"(0|[0-9]{4,})[,.]000")


def outcome_of(text: str | None) -> Outcome | None:
    if text is None or text in NULLS:
        return BLANK
    if number := _ZERO_OR_ONE.fullmatch(text):
        return WIN if number[1] == "1" else LOSS
    return _OUTCOMES.get(fold(text).removeprefix("level"))


def read_outcome(text: str | None) -> Outcome:
    if outcome := outcome_of(text):
        return outcome
    raise ValueError(
        f"found {shown(text)}; allowed: true or false, 1 or 0, or Start, Fail or Complete. "
        "A table of totals needs a column of attempts"
    )


def is_somebody(names: pa.Array) -> NDArray[np.bool_]:
    return ~flags(pc.is_in(names, _NOBODY))


def hashed(texts: pa.Array) -> NDArray[np.uint64]:
    """The same on every machine. Arrow has no such function."""
    from pandas.util import hash_array

    return hash_array(texts.to_numpy(zero_copy_only=False), categorize=False)


class CountColumn:
    """Reads a column of whole numbers, in which 1,200 can only be twelve hundred.

    1,000 could also be 1 with three decimals. So the reader notes the first such cell, and whether
    other cells have decimals, for a decision once the whole column is read.
    """

    def __init__(self, delimiter: str | None, *, takes_flags: bool = False) -> None:
        # These marks may group thousands. Where commas part the cells, a point marks decimals.
        # A table with no delimiter, such as Parquet, stores numbers and so has no such marks.
        self._marks = {None: "", ",": ",'\u2019"}.get(delimiter, ",.'\u2019")
        self._flags = dict.fromkeys(_YES, 1) | dict.fromkeys(_NO, 0) if takes_flags else {}
        self.ambiguous: str | None = None
        self.has_decimals = self.has_plain = False

    def read(self, text: str | None) -> int:
        cell = text or ""
        if cell.lower() in self._flags:
            return self._flags[cell.lower()]
        grouped = _GROUPED.fullmatch(cell)
        if grouped and grouped[1] in self._marks:
            text = cell.replace(grouped[1], "")
        elif not self._marks and cell.endswith(".000"):
            text = cell.removesuffix(".000")
        if text != cell and self._marks and re.fullmatch(r"[0-9]+[,.]000", cell):
            self.ambiguous = self.ambiguous or cell
        elif _THREE_DECIMALS.fullmatch(cell):
            self.has_decimals = True
        else:
            self.has_plain = True
        return int(_COUNT.read(text))
