"""What `kaligen generate` is asked to do.

Measuring and solving are imported late, since plain generation needs neither.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from kaligen.balance.generation.weekdays import WEEKDAYS, names_weekdays, parse_weekday_rates
from kaligen.caller import caller
from kaligen.engine.level import MAX_MOVES
from kaligen.errors import ArgumentsError
from kaligen.formats.expect import parse_expect
from kaligen.formats.flags import parse_span
from kaligen.formats.limits import DEFAULT_COUNT
from kaligen.formats.problems import printable, refusal
from kaligen.formats.quoting import safe_file_name
from kaligen.formats.values import Span, Whole
from kaligen.generate.generator import unmet_settings
from kaligen.generate.loading import profile_source
from kaligen.generate.sources import ProfileSource
from kaligen.options import Options
from kaligen.store.levels import holds_one_level

if TYPE_CHECKING:
    from kaligen.balance.search.criteria import Criteria


@dataclass(frozen=True, kw_only=True)
class GenerateRequest:
    """The values of the command's own flags. `days` are the dates of `--dates`."""

    profile: str
    count: int | None
    out: Path | None
    solvable: bool
    needs: Sequence[str]
    without: Sequence[str]
    par: str | None
    win_rates: Sequence[str]
    expect: Sequence[str]
    player: str | None
    distinct: bool
    days: Sequence[date]
    vary: Sequence[str]

    def __post_init__(self) -> None:
        if self.player is not None and not (self.win_rates or self.expect):
            raise ArgumentsError("--player says whose --win-rate or --expect is meant; give one")
        if self.days and self.count is not None:
            raise ArgumentsError("--dates makes one level for each date; leave out --count")
        if not self.days and any(map(names_weekdays, self.win_rates)):
            raise ArgumentsError("a --win-rate for each weekday needs --dates; a band is LOW:HIGH")
        if not self.days and self.vary:
            raise ArgumentsError("--vary needs --dates. For a range, use --set KEY=LOW:HIGH")

    @property
    def has_filters(self) -> bool:
        is_solved = self.solvable or self.needs or self.without or self.par is not None
        return bool(is_solved or self.win_rates or self.expect)

    @property
    def fixes_spawns(self) -> bool:
        """Everyone must meet the same game in a daily puzzle, and a proof holds for one game."""
        return bool(self.days or self.needs)

    def load_source(self, options: Options) -> ProfileSource:
        """It warns of any setting that the generator cannot honour."""
        source = profile_source(self.profile, self._levels(), options.seed, options.overrides)
        for message in unmet_settings(source.profile, source.overrides):
            caller().warn(printable(message))
        if self.fixes_spawns and source.overrides.get("spawns") == "fresh":
            what = "a daily puzzle" if self.days else "a level that needs a mechanic"
            raise ArgumentsError(f"{what} has fixed spawns; leave out --set spawns=fresh")
        return source

    def out_for(self, source: ProfileSource) -> Path:
        return self.out or Path("levels") / safe_file_name(source.name)

    def criteria_by_weekday(self) -> dict[int, "Criteria"]:
        """Monday is 0. Without dates, all seven days have the same criteria."""
        from kaligen.balance.search.aim import Goal, goals_of
        from kaligen.balance.search.filters import filtering_by
        from kaligen.balance.search.stored import DEFAULT_PLAYER
        from kaligen.players import load_player

        criteria, bot = self._criteria(), load_player(self.player or DEFAULT_PLAYER)
        goals = goals_of(parse_expect(self.expect), bot)
        if not self.win_rates:
            return dict.fromkeys(range(len(WEEKDAYS)), filtering_by(criteria, bot, goals))
        rates = parse_weekday_rates(self.win_rates)
        if lacking := next((day for day in self.days if day.weekday() not in rates), None):
            raise refusal(
                f"--win-rate gives no rate for {WEEKDAYS[lacking.weekday()]}, such as {lacking}. "
                "Name that day, or add a plain --win-rate for the other days"
            )
        return {
            day: filtering_by(criteria, bot, [Goal(bot, "win_rate", rate), *goals])
            for day, rate in rates.items()
        }

    def _levels(self) -> int:
        if self.count is not None:
            return self.count
        return len(self.days) or (1 if self.out and holds_one_level(self.out) else DEFAULT_COUNT)

    def _criteria(self) -> "Criteria":
        from kaligen.balance.search.criteria import Criteria
        from kaligen.solve.mechanics import checked_mechanics

        par = None
        if self.par is not None:
            par = Span(*map(int, parse_span("par", self.par, Whole(1, MAX_MOVES))))
        needs, without = checked_mechanics(self.needs), checked_mechanics(self.without)
        return Criteria(self.solvable, None, needs, par, without)
