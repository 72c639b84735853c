"""Whether a level of an earlier run still fits a slot."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from kaligen.balance.campaign.result import winning_replay
from kaligen.balance.criteria import WinRateAim
from kaligen.balance.level_search import LevelSearch
from kaligen.balance.measured import Measurement, player_hash, take
from kaligen.engine.level import Level
from kaligen.errors import InputError
from kaligen.formats.level_data import content_hash


def slot_of(level: Level) -> int | None:
    match = re.search(r"-([0-9]{1,4})$", level.name)
    return int(match[1]) if match else None


def obeys_settings(level: Level, search: LevelSearch) -> bool:
    """Whether the slot's search could draw the settings that the level was made with."""
    origin = level.origin or {}
    overrides = origin.get("set", {})
    with suppress(InputError):
        made_with = search.profile.with_settings(overrides if isinstance(overrides, dict) else {})
        if made_with.settings_hash == origin.get("settings"):
            had = made_with.settings()
            wanted = search.profile.with_settings(search.held).settings()
            for vary in search.vary:
                ends = had[vary.key] if isinstance(had[vary.key], list) else [had[vary.key]]
                if vary.low <= min(ends) and max(ends) <= vary.high:
                    wanted[vary.key] = had[vary.key]
            return had == wanted
    return False


def is_on_curve(level: Level, aim: WinRateAim) -> bool:
    """By its stored figures, which must be current."""
    figures = level.measured or {}
    return bool(
        "par" in figures
        and figures["ranks"]
        and aim.holds(figures["win_rate_low"], figures["win_rate_high"])
    )


def refreshed(task: tuple[Level, WinRateAim]) -> Level:
    """The level with current figures. It is measured again if that may bring it on the curve."""
    level, aim = task
    figures = level.measured or {}
    if _are_current(level, aim):
        low, high = aim.band
        could_fit = figures["games"] < aim.games and low <= figures["win_rate"] <= high
        if is_on_curve(level, aim) or not could_fit:
            return level
    return take(Measurement(level, True, aim.player, aim.games, aim.percentiles))[0]


def _are_current(level: Level, aim: WinRateAim) -> bool:
    figures: Mapping[str, Any] = level.measured or {}
    numbers = ("par", "win_rate", "win_rate_low", "win_rate_high", "games")
    if not (
        figures.get("content") == content_hash(level)
        and figures.get("player_hash") == player_hash(aim.player)
        and figures.get("rank_percentiles") == list(aim.percentiles or ())
        and "ranks" in figures
        and all(isinstance(figures.get(key), int | float) for key in numbers)
    ):
        return False
    with suppress(InputError):
        result = winning_replay(level).result or {}
        return (result["status"], result["moves"]) == ("won", figures["par"])
    return False
