"""What a search must reach, and how far a result is from it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from kaligen import wording
from kaligen.errors import AimNotMetError
from kaligen.figures import FEEL, FIGURES, Scope, columns_behind
from kaligen.formats.expect import Expect
from kaligen.formats.limits import NARROWEST_TOLERANCE
from kaligen.formats.problems import printable, refusal, shown
from kaligen.formats.values import Span
from kaligen.measure.intervals import CONFIDENCE, Estimate, Floats, normal_quantile
from kaligen.measure.tally import Tally
from kaligen.measure.warnings import is_dithering
from kaligen.players import Player, load_player

Games: TypeAlias = Mapping[str, Tally]
"""Each player's games on one level or profile, by the player's name."""

RATE_TOLERANCE = 0.02
MEAN_TOLERANCE = 0.05  # as a share of the mean that was asked for
# A small sample widens the tolerance to this many standard errors, or luck would decide.
_ERRORS = 4
# A figure of the wins or of the losses is taken to rest on this share of the games.
_AMONG = 1 / 4
# To a search, a figure with no games behind it lies this many tolerances outside its band.
_EMPTY_MISS = 5
# Scores pass through zero, so their scale is even up to about the points for one target.
_SCORE_UNIT = 1000
_HEADLINE = ("win_rate", "mean_moves")


@dataclass(frozen=True)
class Goal:
    """A band for one figure of one player, or a point with a tolerance."""

    player: Player
    figure: str
    asked: Span[float]
    count: float = math.inf
    """How many games will judge the result. Few games widen the tolerance."""

    @property
    def is_point(self) -> bool:
        return self.asked.low == self.asked.high

    @property
    def is_rate(self) -> bool:
        return FIGURES[self.figure].kind == "rate"

    @property
    def limits(self) -> Span[float]:
        """The values that the figure cannot leave."""
        is_score = FIGURES[self.figure].of == "score"
        return Span(-math.inf if is_score else 0, 1 if self.is_rate else math.inf)

    @property
    def tolerance(self) -> float:
        """How far a point may be missed. It is also the unit in which misses are compared."""
        noise = _ERRORS / math.sqrt(self.count * (_AMONG if self.figure in FEEL else 1))
        if self.is_rate:
            return max(RATE_TOLERANCE, round(noise / 2, 3))
        low, high = map(abs, self.asked)
        size = low if self.figure in _HEADLINE else min(low, high) or max(low, high)
        # The standard deviation of a game's count is about as large as its mean.
        return max(MEAN_TOLERANCE, round(noise, 2)) * max(size, 1)

    def band(self, slack: float = 1) -> Span[float]:
        """The values allowed. A `slack` below 1 narrows the band, and 0 leaves only its centre."""
        (low, high), (least, most) = self.asked, self.limits
        if self.is_point:
            room = slack * self.tolerance
            return Span(max(low - room, least), min(high + room, most))
        margin = (1 - slack) * min(self.tolerance, (high - low) / 2)
        return Span(low + margin * (low > least), high - margin * (high < most))

    def stored_band(self) -> list[float]:
        """`band`, without the noise in a float's last digits."""
        return [round(end, 9) for end in self.band()]

    def side(self, value: float) -> int:
        """1 above the centre of the band, -1 below it, and otherwise 0."""
        low, high = self.band(0)
        return (value > high) - (value < low)

    def miss(self, values: ArrayLike, slack: float = 1) -> Floats:
        """How far each value lies outside the band, in tolerances."""
        low, high = self.band(slack)
        outside = np.abs(np.clip(values, low, high) - np.asarray(values))
        missed: Floats = np.round(outside / self.tolerance, 9)
        return missed

    def estimate(
        self, games: Games, scope: Scope = "these_levels", confidence: float = CONFIDENCE
    ) -> Estimate | None:
        """None if no game is behind the figure."""
        tally, percent = games[self.player.name], FIGURES[self.figure].percent
        if not percent:
            return tally.figure(self.figure, scope, confidence)
        reach = normal_quantile(confidence) * math.sqrt(percent * (100 - percent) / tally.games)
        ends = percent, max(percent - reach, 0), min(percent + reach, 100)
        return Estimate(*(float(tally.scores.percentile(each) or 0) for each in ends))

    def to_scale(self, values: ArrayLike) -> Floats:
        """A mean or a percentile on a scale where its noise hardly depends on its size."""
        sizes = np.abs(values) / self._unit
        scaled: Floats = np.sign(values) * np.log1p(sizes)
        return scaled

    def from_scale(self, scaled: Floats) -> Floats:
        if self.limits.low == 0:
            return np.expm1(scaled)
        values: Floats = np.sign(scaled) * np.expm1(np.abs(scaled)) * self._unit
        return values

    @property
    def _unit(self) -> int:
        return _SCORE_UNIT if self.limits.low else 1

    @property
    def name(self) -> str:
        return f"{self.player.name}'s {self.figure}"

    def __str__(self) -> str:
        return f"{self.name} of {self.spell_band()}"

    def spell_band(self) -> str:
        return " to ".join(map(self.spell, self.band()))

    def spell(self, value: float) -> str:
        return f"{round(100 * value, 2):g}%" if self.is_rate else f"{round(value, 2):,.10g}"

    def spell_estimate(self, estimate: Estimate | None) -> str:
        if estimate is None:
            return f"empty, with no {FIGURES[self.figure].among}"
        return wording.figure(self.figure, estimate)


class Reached(NamedTuple):
    """The figures by which a search steers: for each goal a value, and the games behind it."""

    values: tuple[float, ...]
    games: tuple[int, ...]

    def pooled(self, other: "Reached") -> "Reached":
        both = list(zip(*self, *other, strict=True))
        return Reached(
            tuple((a * m + b * n) / (m + n) if m + n else a for a, m, b, n in both),
            tuple(m + n for _, m, _, n in both),
        )


@dataclass(frozen=True)
class Aim:
    """Goals that must all be met."""

    goals: tuple[Goal, ...]

    @classmethod
    def of(cls, player: Player, goals: Iterable[Goal]) -> Self:
        """The goals of `player` come first. Two for one figure are joined."""
        joined: dict[tuple[str, str], Goal] = {}
        for goal in goals:
            key = goal.player.name, goal.figure
            joined[key] = _overlap(joined[key], goal) if key in joined else goal

        def place(goal: Goal) -> tuple[bool, ...]:
            return goal.player.name != player.name, *(goal.figure != it for it in _HEADLINE)

        return cls(tuple(sorted(joined.values(), key=place)))

    @property
    def players(self) -> list[Player]:
        return list({goal.player.name: goal.player for goal in self.goals}.values())

    @property
    def tracked(self) -> list[str]:
        """The columns that a trial must count for these goals."""
        return columns_behind(goal.figure for goal in self.goals)

    @property
    def is_headline(self) -> bool:
        """Whether it asks for one player's win rate, and at most for the mean moves besides."""
        figures = tuple(goal.figure for goal in self.goals)
        return len(self.players) == 1 and figures == _HEADLINE[: len(figures)]

    def reached(self, games: Games) -> Reached:
        values, behind = zip(*(_reading(goal, games) for goal in self.goals), strict=True)
        return Reached(values, behind)

    def miss(self, values: Iterable[ArrayLike], slack: float = 1) -> Floats:
        """From a value for each goal, or an array of them."""
        pairs = zip(self.goals, values, strict=True)
        return reduce(np.hypot, (goal.miss(value, slack) for goal, value in pairs))

    def miss_of(self, reached: Reached, slack: float = 1) -> float:
        return float(self.miss(reached.values, slack))

    def to_data(self) -> dict[str, Any]:
        return {
            self.key_of(goal): {
                "asked": goal.asked.as_data(),
                "allowed": goal.stored_band(),
            }
            for goal in self.goals
        }

    def key_of(self, goal: Goal) -> str:
        """As `--expect` writes it. The first player's name is left out."""
        is_first = goal.player.name == self.goals[0].player.name
        return goal.figure if is_first else f"{goal.player.name}:{goal.figure}"


def goals_of(expects: Sequence[Expect], player: Player, folder: Path | None = None) -> list[Goal]:
    """`player` stands in where none is named, and players' files are found from `folder`."""
    players = load_others((each.player for each in expects), player, folder)
    return [Goal(who, it.figure, it.band) for who, it in zip(players, expects, strict=True)]


def load_others(specs: Iterable[str | None], own: Player, folder: Path | None) -> list[Player]:
    """The player for each spec, or `own` for None. Results tell players apart by name."""
    players, named = [], {own.name: own}
    for spec in specs:
        player = own if spec in (None, own.name) else load_player(str(spec), folder)
        if named.setdefault(player.name, player).describe() != player.describe():
            raise refusal(f"two different players have the name {shown(player.name)}")
        players.append(player)
    return players


def _overlap(one: Goal, other: Goal) -> Goal:
    lows, highs = zip(one.band(), other.band(), strict=True)
    low, high = max(lows), min(highs)
    if round(high - low, 9) < (NARROWEST_TOLERANCE if one.is_rate else 1e-9):
        message = f"two aims pull against each other, and leave no room: {one}, and {other}"
        raise AimNotMetError(printable(message))
    return replace(one, asked=Span(low, high))


def _reading(goal: Goal, games: Games) -> tuple[float, int]:
    tally, figure = games[goal.player.name], FIGURES[goal.figure]
    if goal.figure in FEEL:
        ratio = tally.ratio(goal.figure)
        if behind := int(ratio.games.sum()):
            return float(ratio.sums.sum()) / behind, behind
        (low, high), (least, most) = goal.band(), goal.limits
        away = _EMPTY_MISS * goal.tolerance
        return max(low - away, least) if low > least else min(high + away, most), 0
    if figure.percent:
        return float(tally.scores.percentile(figure.percent) or 0), tally.games
    value = tally.value(goal.figure)
    if goal.figure == "win_rate" and is_dithering(tally):
        # A bot's dithering is no difficulty, so stalls count as wins where they are most losses.
        value = min(value + (tally.stall_rate or 0), 1)
    return value, tally.games
