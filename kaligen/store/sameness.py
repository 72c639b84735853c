"""Whether two results hold the same data, whichever release of kaligen wrote each."""

import math
import re
from collections.abc import Collection
from typing import Any

_RULING_VERSIONS = {"engine", "generator"}  # under another, a request stands for other games
_SUPPLIED = {"title", "idea"}  # shipping writes out a lesson's defaults
_INTERVAL = re.compile(r"(.*_)?(low|high|interval)")
_ROUNDING = 1e-9  # sums taken in another order differ in their last digits


def is_same_request(earlier: Any, now: Any, key: str = "") -> bool:
    """Whether JSON data is equal, but for keys that it has gained and the versions of its parts.

    A newer player or solver may well give the same figures, so those are left to decide.
    """
    if isinstance(earlier, dict) and isinstance(now, dict):
        keys = earlier.keys() & _RULING_VERSIONS if key == "versions" else earlier.keys()
        return all(each in now and is_same_request(earlier[each], now[each], each) for each in keys)
    if isinstance(earlier, list) and isinstance(now, list):
        return len(earlier) == len(now) and all(map(is_same_request, earlier, now))
    return earlier == now or _is_version(key, earlier)


def is_same_result(earlier: Any, now: Any, remarks: Collection[str] = (), key: str = "") -> bool:
    """As `is_same_request`, but what is derived from the figures may differ too.

    That is their intervals, any sentence, and the keys in `remarks`.
    """
    if key in ("request", "versions"):
        return is_same_request(earlier, now, key)
    if key in ("warnings", *remarks) or _INTERVAL.fullmatch(key) or _is_version(key, earlier):
        return True
    if isinstance(earlier, dict) and isinstance(now, dict):
        return all(
            each in now and is_same_result(earlier[each], now[each], remarks, each)
            for each in earlier
        )
    if isinstance(earlier, list) and isinstance(now, list):
        pairs = zip(earlier, now, strict=False)
        return len(earlier) == len(now) and all(is_same_result(*it, remarks) for it in pairs)
    if isinstance(earlier, float) and isinstance(now, float):
        return math.isclose(earlier, now, rel_tol=_ROUNDING, abs_tol=_ROUNDING)
    return earlier == now or all(isinstance(it, str) and " " in it for it in (earlier, now))


def is_same_level(earlier: Any, now: Any, key: str = "") -> bool:
    """Whether levels' data is equal, but for the notes that kaligen has added to it."""
    if isinstance(earlier, list) and isinstance(now, list):
        return len(earlier) == len(now) and all(map(is_same_level, earlier, now))
    if key == "meta" or not (isinstance(earlier, dict) and isinstance(now, dict)):
        return bool(earlier == now)
    if key in ("origin", "measured"):
        # The first release's daily puzzles held their seed, which is now kept secret.
        keys = earlier.keys() if "seed" in now else earlier.keys() - {"seed"}
        return all(each in now and earlier[each] == now[each] for each in keys)
    return earlier.keys() == now.keys() - (_SUPPLIED - earlier.keys()) and all(
        is_same_level(earlier[each], now[each], each) for each in earlier
    )


def is_same_solution(earlier: Any, now: Any) -> bool:
    asked = ("from_move", "without")  # these are left out unless they were given
    return is_same_request(earlier, now) and all(earlier.get(it) == now.get(it) for it in asked)


def _is_version(key: str, value: object) -> bool:
    """Of a part of kaligen. That of a user's own player is a hash of its code."""
    return key in ("version", "solver") and isinstance(value, int)
