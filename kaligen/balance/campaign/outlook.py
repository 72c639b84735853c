"""How the audience of a plan's `funnel` fares on the levels in hand."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from kaligen.balance.campaign.funnel_aim import FunnelAim
from kaligen.balance.funnel.forecast import Forecast, Shares
from kaligen.balance.funnel.intervals import PLACES
from kaligen.balance.funnel.offsets import assumptions, offsets_for
from kaligen.engine.level import Level
from kaligen.formats.level_data import content_hash
from kaligen.measure.intervals import Floats
from kaligen.measure.ladder import bot_at
from kaligen.measure.trials import affordable
from kaligen.progress import Progress
from kaligen.workers import Workers

_GAMES_IN_ALL, _FEWEST_GAMES, _MOST_GAMES = 300_000, 1000, 8000
_SECONDS_A_LEVEL = 3


@dataclass(frozen=True)
class Outlook:
    """The forecast for a finished campaign."""

    aim: FunnelAim
    shares: Shares
    assumptions: list[str]

    @property
    def passed(self) -> float:
        return round(float(self.shares.passed[-1]), PLACES)

    def quit(self, slot: int) -> float:
        return round(float(self.shares.quit[slot - 1]), PLACES)

    @property
    def worst(self) -> int:
        return int(self.shares.quit.argmax()) + 1

    @property
    def over_the_cap(self) -> list[int]:
        return [slot for slot, share in enumerate(self.shares.quit, 1) if share > self.aim.cap]

    @property
    def is_met(self) -> bool:
        return self.passed >= self.aim.least and not self.over_the_cap

    def to_data(self) -> dict[str, Any]:
        figures = {"passed": self.passed, "quit": self.quit(self.worst)}
        return {"aim": self.aim.to_data(), "met": self.is_met, **figures}


class Forecaster:
    """It plays each level once and by itself, so that a rerun gives the same forecast."""

    def __init__(self, aim: FunnelAim, slots: int, workers: Workers, progress: Progress) -> None:
        self.aim, self.workers, self.progress = aim, workers, progress
        self._blank = Forecast.of(aim.audience, slots)
        games = min(max(_GAMES_IN_ALL // slots, _FEWEST_GAMES), _MOST_GAMES)
        self._games = affordable(games, bot_at(aim.audience.skill.mean), _SECONDS_A_LEVEL)
        self._odds: dict[tuple[int, str, str], Floats] = {}

    def of(self, levels: Mapping[int, Level]) -> Forecast:
        """`levels` go by slot. Every other slot is always won."""
        keys = {slot: (slot, it.name, content_hash(it)) for slot, it in levels.items()}
        if due := [slot for slot in levels if keys[slot] not in self._odds]:
            self.progress.start("Forecasting the funnel", len(due))
        for slot in due:
            alone = self._blank.with_levels({slot - 1: levels[slot]}, self._games, 0, self.workers)
            self._odds[keys[slot]] = alone.odds[slot - 1].copy()
            self.progress.advance()
        odds = self._blank.odds.copy()
        for slot, key in keys.items():
            odds[slot - 1] = self._odds[key]
        return replace(self._blank, odds=odds)

    def outlook(self, levels: Mapping[int, Level]) -> Outlook:
        audience, names = self.aim.audience, [level.name for level in levels.values()]
        offsets = offsets_for(audience, levels.values()) if audience.offsets else []
        return Outlook(self.aim, self.of(levels).shares(), list(assumptions(names, offsets)))
