"""Finding the warnings that go with a win rate. `report.warnings` puts them in words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any, Literal, get_args

import numpy as np

from kaligen.figures import Scope
from kaligen.measure.differences import independent_difference
from kaligen.measure.intervals import CONFIDENCE, Estimate, binomial_rate, normal_quantile
from kaligen.measure.performance import Performance
from kaligen.measure.sampler import Sample
from kaligen.measure.tally import Tally
from kaligen.players import Player
from kaligen.players.player import MAX_SKILL
from kaligen.players.roster import SKILLS

FEW_GAMES = 30
FEW_LEVELS = 30
MANY_TIMEOUTS = 0.05
WIDE_INTERVAL = 0.2
FALSE_REVERSALS = 0.01
"""The greatest chance that luck alone shows any weaker player above a stronger one."""
LEAST_LEVEL_REVERSAL = 0.15
LEAST_LEVEL_STALLS = 0.15

WarningKind = Literal[
    "few games",
    "one level",
    "few levels",
    "wide interval",
    "many timeouts",
    "no progress",
    "no progress on levels",
    "weaker player wins",
    "weaker player wins on levels",
]
Counted = Tally | Sample | Performance


@dataclass(frozen=True)
class Reading:
    """One player's games, whose win rate a command reports or acts on."""

    games: Counted
    player: str | Player
    where: str = ""
    """A source, a level or a point of a sweep. Only readings of the same place are compared."""
    scope: Scope = "these_levels"
    """What the win rate stands for. It is read only if `games` is a Tally."""
    level_names: Sequence[str] = ()
    """Give these if the command reports single levels, so that each level is checked too."""


@dataclass(frozen=True)
class FigureWarning:
    """One reason to distrust one player's win rate in one place."""

    kind: WarningKind
    player: str
    where: str
    value: float
    """The number that raised the warning. Depending on `kind`, it is the games per level, the
    number of levels, the interval's width, the share of games that timed out or stalled, or the
    weaker player's lead. If the warning names `levels`, it is the worst level's number."""
    win_rate: Estimate
    stronger: str = ""
    """The player that should have won more often."""
    levels: tuple[str, ...] = ()
    """The levels that it is about, the worst first."""

    def to_data(self) -> dict[str, Any]:
        data = {"kind": self.kind, "player": self.player, "where": self.where, "value": self.value}
        more = {"stronger": self.stronger, "levels": list(self.levels)}
        return data | {key: value for key, value in more.items() if value}


def find_warnings(readings: Iterable[Reading]) -> list[FigureWarning]:
    """Every warning about these win rates, in the order of WarningKind."""
    readings = list(map(_plain, readings))
    found = [warning for reading in readings for warning in _about(reading)]
    return sorted(
        [*found, *_reversals(readings)], key=lambda it: get_args(WarningKind).index(it.kind)
    )


def is_dithering(games: Counted) -> bool:
    """Whether many games stalled and make up at least half of the losses.

    A low win rate then shows that the bot goes round in circles, not that the level is hard.
    """
    games = games.tally if isinstance(games, Sample) else games
    wins = games.win_rate.value if isinstance(games, Performance) else games.mean_rate("won")
    return bool(_mostly_stalls(games.stall_rate or 0, wins, MANY_TIMEOUTS))


def _mostly_stalls(stalls: Any, wins: Any, least: float) -> Any:
    return (stalls >= least) & (2 * stalls >= 1 - wins - 1e-12)


def _plain(reading: Reading) -> Reading:
    """The same reading, with a Player replaced by its name and a Sample by its tally."""
    if isinstance(reading.player, Player):
        reading = replace(reading, player=reading.player.name)
    if isinstance(reading.games, Sample):
        # A profile's sample has a fresh level for each game, so its games are independent.
        reading = replace(reading, games=reading.games.tally, scope="these_levels")
    return reading


def _win_rate(games: Counted, scope: Scope) -> Estimate:
    if isinstance(games, Performance):
        return games.win_rate
    assert isinstance(games, Tally)
    played = games.levels["games"]
    if not played.any():
        return Estimate(0)
    if played.min() == played.max():
        return games.estimate("win_rate", scope)
    tries = round(np.count_nonzero(played) ** 2 / (1 / played[played > 0]).sum())
    return binomial_rate(round(games.mean_rate("won") * tries), tries)


def _about(reading: Reading) -> Iterator[FigureWarning]:
    games, names = reading.games, reading.level_names
    assert not isinstance(games, Sample)
    if not games.games:
        return
    rate = _win_rate(games, reading.scope)

    def warning(kind: WarningKind, value: float, levels: tuple[str, ...] = ()) -> FigureWarning:
        return FigureWarning(kind, str(reading.player), reading.where, value, rate, levels=levels)

    if isinstance(games, Performance):
        sampled, timeouts = games.sampled_levels, games.timeout_rate
    else:
        sampled = len(games.levels) if reading.scope == "population" else None
        timeouts = games.mean_rate("timeout")
    small = []
    if names and isinstance(games, Tally) and (most := games.levels["games"].max()) < FEW_GAMES:
        small.append(warning("few games", int(most)))
    if sampled is not None and sampled < FEW_LEVELS:
        small.append(warning("one level" if sampled == 1 else "few levels", sampled))
    # Few games or levels already imply a wide interval, so it is not reported twice.
    if not small and rate.width > WIDE_INTERVAL:
        small.append(warning("wide interval", rate.width))
    yield from small

    if (stalls := games.stall_rate) is None:
        if timeouts >= MANY_TIMEOUTS:
            yield warning("many timeouts", timeouts)
        return
    if stalls >= MANY_TIMEOUTS:
        yield warning("no progress", stalls)
    if isinstance(games, Tally) and len(names) == len(games.levels) > 1:
        played = games.levels["games"]
        shares, wins = (games.levels[name] / played.clip(1) for name in ("stalled", "won"))
        stalling = _mostly_stalls(shares, wins, LEAST_LEVEL_STALLS) & (played >= FEW_GAMES)
        if stalling.any():
            worst = _worst_first(names, shares, stalling)
            yield warning("no progress on levels", float(shares[stalling].max()), worst)


def _worst_first(names: Sequence[str], sizes: Any, chosen: Any) -> tuple[str, ...]:
    order = np.argsort(-sizes, kind="stable")
    return tuple(names[index] for index in order[chosen[order]].tolist())


def skill_of(name: str) -> float | None:
    """A built-in player's place on the skill dial, or None if it has none.

    The name is enough to tell, because an edited copy of a built-in player gets another name.
    """
    key, _, value = name.partition("=")
    if key == "skill" and value.replace(".", "", 1).isdecimal():
        return float(value)
    return {"random": -1, **SKILLS, "greedy": 1, "expert": MAX_SKILL}.get(name)


def is_weaker(player: str, other: str) -> bool:
    """Whether both are built in, and the first is meant to win less often."""
    ours, theirs = skill_of(player), skill_of(other)
    if ours is None:
        return False
    # The planner counts as stronger than skill 1, but is not ranked against higher skills.
    return ours <= 1 if other == "planner" else theirs is not None and ours < theirs


def ladder_order(players: Iterable[str]) -> list[str]:
    """Those of the players whose strength has a known order, the weakest first."""
    players = list(players)
    skills = {name: skill for name in players if (skill := skill_of(name)) is not None}
    ladder = sorted(skills, key=skills.__getitem__)
    on_top = "planner" in players and all(is_weaker(name, "planner") for name in ladder)
    return ladder + ["planner"] * on_top


def _reversals(readings: list[Reading]) -> Iterator[FigureWarning]:
    places = defaultdict(list)
    for reading in readings:
        if not isinstance(reading.games, Sample) and reading.games.games:
            places[reading.where].append(reading)
    pairs = [
        (weak, strong)
        for together in places.values()
        for weak, strong in permutations(together, 2)
        if is_weaker(str(weak.player), str(strong.player))
    ]
    for weak, strong in pairs:
        # The allowed chance of a false alarm is shared among the pairs of players. Each pair
        # spends half of its part on the whole source, and half on single levels.
        chance = FALSE_REVERSALS / 2 / len(pairs)
        # The players met the same levels, so which levels were drawn cannot explain a lead.
        ours, theirs = (_win_rate(each.games, "these_levels") for each in (weak, strong))
        lead = independent_difference(theirs, ours)
        who = str(weak.player), weak.where
        stretch = normal_quantile(1 - 2 * chance) / normal_quantile(CONFIDENCE)
        if lead.low is not None and lead.value > stretch * (lead.value - lead.low):
            yield FigureWarning("weaker player wins", *who, lead.value, ours, str(strong.player))
        elif found := _level_reversals(weak, strong, chance):
            size, levels = found
            kind: WarningKind = "weaker player wins on levels"
            yield FigureWarning(kind, *who, size, ours, str(strong.player), levels)


def _level_reversals(
    weak: Reading, strong: Reading, chance: float
) -> tuple[float, tuple[str, ...]] | None:
    ours, theirs, names = weak.games, strong.games, weak.level_names
    if not isinstance(ours, Tally) or not isinstance(theirs, Tally):
        return None
    if not len(names) == len(ours.levels) == len(theirs.levels) > 1:
        return None
    if not (ours.levels["games"].all() and theirs.levels["games"].all()):
        return None
    confidence = 1 - 2 * chance / len(names)
    (rates, lows, _), (others, _, highs) = (it.level_win_rates(confidence) for it in (ours, theirs))
    leads = rates - others
    beyond = (leads >= LEAST_LEVEL_REVERSAL) & (leads > np.hypot(rates - lows, highs - others))
    if not beyond.any():
        return None
    return float(leads[beyond].max()), _worst_first(names, leads, beyond)
