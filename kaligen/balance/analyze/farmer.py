"""Fitting a player that scores all it can in a drawn-out game, on games that are never reused."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from kaligen.balance.analyze.rescoring import (
    SPARE_MOVE,
    WIN,
    ScoreSettings,
    values_of,
    win_bonuses,
    with_settings,
)
from kaligen.engine.level import Level
from kaligen.engine.records import LevelRecords, decode_level
from kaligen.engine.rules import win_bonus
from kaligen.engine.seeds import Seed
from kaligen.formats.player import MAX_PLAYER_WEIGHT
from kaligen.generate import generate_records
from kaligen.generate.generator import level_name
from kaligen.generate.sources import Source
from kaligen.measure.counting import won
from kaligen.measure.trials import Trial, play_all
from kaligen.players import Player, load_player
from kaligen.players.fitting import fit_weights
from kaligen.players.games import GameRows
from kaligen.players.policies import Weights
from kaligen.progress import Progress
from kaligen.workers import Workers

LONGEST_GAME = 1000
"""A farmer could play for ever, so its games are cut at this many moves."""

DRAWN_OUT = 2.0
"""The farmer must take this many times a quick player's moves. Left free, it would learn to win
quickly and well, which is no exploit."""

_FITTED = (
    *("points", "linger", "win", "chain", "group", "free_move", "triple", "ready_group", "pair"),
    *("space", "spawn", "locked", "focus", "ready_target", "target", "slack"),
)
_POPULATION = 14
_FEWEST_GAMES = 8
# The fit may start from any pair of these. Keenness is the weight `points` times the prize, and
# the weight `linger` is given as a share of that.
_KEENNESS = (20_000, 80_000, 300_000)
_LINGER_SHARES = (0.001, 0.002, 0.003, 1)
_LEAST_LINGER = 80
# A fit seldom finds this style unaided: it keeps a target one move from done, and completes it
# late in a chain. The numbers are rounded from a fit on `easy`.
_CHAIN_SAVER = {
    "space": 60,
    "target": -200,
    "locked": 780,
    "focus": -25,
    "ready_target": 2000,
    "pair": 220,
    "triple": 200,
    "ready_group": 280,
    "group": 150,
    "chain": 440,
    "free_move": -150,
    "spawn": -120,
}
# Where winning pays a bonus, the farmer must win this share of what the quick player does.
_LEAST_WINS = 0.5
_POINTS_UNIT = 10  # the weight `points` is for this many points
_FIRST_GUESS = 150  # the moves in a game, before any has been played


@dataclass(frozen=True, eq=False)
class GameSet:
    records: LevelRecords
    indexes: Sequence[int]
    """The index of each level in its source."""
    games: int
    seed: Seed
    purpose: str

    @cached_property
    def shortened(self) -> LevelRecords:
        """The levels, limited to LONGEST_GAME moves. A win still earns the moves cut off."""
        records = self.records.copy()
        rules: Any = records["rules"].view(np.recarray)
        limit = np.minimum(rules.max_moves, LONGEST_GAME)
        rules.win, rules.max_moves = win_bonus(rules, limit), limit
        return records

    def trial(self, player: Player) -> Trial:
        return Trial(self.shortened, player, self.seed, self.purpose, self.games)


class GameSupply:
    """A profile gives new levels each time. Stored levels come round again, with new games."""

    def __init__(self, source: Source, records: LevelRecords, seed: Seed) -> None:
        self._source, self._records, self._seed = source, records, seed
        self._drawn = 0

    @property
    def prize(self) -> float:
        """The most that a target or a group is worth, on average over the levels."""
        rules = self._records["rules"]
        points = [rules[name] for name in ("target4", "target6", "group4", "group6")]
        return float((np.max(points, axis=0) + rules["link"]).mean())

    @property
    def win(self) -> float:
        return float(values_of(self._records, WIN).mean())

    def draw(self, games: int, settings: ScoreSettings) -> GameSet:
        """About that many games, with these settings in place of the levels' own."""
        self._drawn += 1
        purpose = f"farming {self._drawn}"
        indexes: Sequence[int] = range(games)
        if profile := self._source.profile:
            records = generate_records(profile, self._seed, 0, games, purpose)
        else:
            stored = len(self._records)
            count = min(games, stored)
            indexes = [(n * stored // count + self._drawn) % stored for n in range(count)]
            records = self._records[indexes]
        records = with_settings(records, settings)
        return GameSet(records, indexes, games // len(records), self._seed, purpose)

    def level(self, game_set: GameSet, place: int) -> Level:
        """The level at that place in a set, which must have been drawn with no settings."""
        index = game_set.indexes[place]
        if not (profile := self._source.profile):
            return self._source.levels(index, index + 1)[0]
        name = level_name(f"{profile.name}-farming", index + 1)
        return decode_level(game_set.records[place], name=name, theme=profile.theme)


@dataclass(frozen=True)
class Effort:
    generations: int
    moves: int
    """How many moves each candidate plays. Counting games would make long ones too costly."""
    judged_games: int


@dataclass
class FarmerFitter:
    supply: GameSupply
    quick: Player
    effort: Effort
    seed: Seed
    workers: Workers
    progress: Progress
    found: list[Weights] = field(default_factory=list)
    game_length: float = _FIRST_GUESS
    """The mean moves of the latest candidates."""

    def fit(self, settings: ScoreSettings) -> Player:
        """The best farmer that can be found, with these settings in place of the levels' own."""
        farmer = load_player("farmer")

        def merits(candidates: Sequence[Weights], scale: int = 1) -> list[float]:
            players = [farmer.with_weights(weights) for weights in candidates]
            games = max(round(scale * self.effort.moves / self.game_length), _FEWEST_GAMES)
            game_set = self.supply.draw(games, settings)
            quick, *played = play_all(map(game_set.trial, [self.quick, *players]), self.workers)
            self.game_length = max(float(np.mean([rows["moves"] for rows in played])), 1)
            self.progress.advance()
            return [_merit(rows, quick, game_set.shortened) for rows in played]

        def best(candidates: Sequence[Weights], scale: int) -> Weights:
            return candidates[int(np.argmax(merits(candidates, scale)))]

        cost = "".join(f", {key} {value}" for key, value in settings.items())
        # A later fit starts from the earlier ones, and has less far to go.
        generations = self.effort.generations * (1 if self.found else 2)
        self.progress.start(f"Fitting a farmer{cost}", generations + 2)
        self.game_length = max(self.game_length, _FIRST_GUESS)
        start = best([*self.found, *_starts(farmer, self.supply.prize, self.supply.win)], 2)
        fitted = fit_weights(
            start,
            lambda candidates, _: merits(candidates),
            _FITTED,
            seed=self.seed,
            generations=generations,
            population=_POPULATION,
            boldness=0.7,
        )
        self.found.append(best([fitted, start], 6))
        return farmer.with_weights(self.found[-1])


def _starts(farmer: Player, prize: float, win_points: float) -> Iterator[Weights]:
    """The weights from which a fit may start.

    There are several because ways to farm differ widely, from saving up one big chain to playing
    until the limit. `prize` is the points for the best thing that a move can complete.
    """
    assert farmer.weights
    yield farmer.weights
    styles = (farmer.weights, farmer.weights._replace(**_CHAIN_SAVER))
    for weights, keenness in product(styles, _KEENNESS):
        points = min(max(round(keenness / max(prize, 1)), 1), MAX_PLAYER_WEIGHT)
        # The bonus for a win can be had later too, so it is no reason to finish now.
        win = -min(round(points * win_points / _POINTS_UNIT), MAX_PLAYER_WEIGHT)
        for share in _LINGER_SHARES:
            linger = min(round(_LEAST_LINGER + share * points * prize), MAX_PLAYER_WEIGHT)
            yield weights._replace(points=points, win=win, linger=linger, slack=0)


def _merit(rows: GameRows, quick: GameRows, records: LevelRecords) -> float:
    """The mean score, less fines for games that are too short and for too few wins.

    Each fine outweighs what the farmer could gain that way. Lost games are paid the bonuses of a
    win here, or the luck of a few losses would drown the differences in farming.
    """
    bonuses = win_bonuses(rows, records)
    score = float((rows["score"] - rows["win_bonus"] + bonuses).mean())
    quick_moves = max(float(quick["moves"].mean()), 1)
    too_few = max(DRAWN_OUT * quick_moves - float(rows["moves"].mean()), 0)
    spent = 2 * quick["move_cost"] + values_of(records, SPARE_MOVE)[:, None] * quick["moves"]
    stakes = float((quick["score"] - quick["win_bonus"] + spent).mean()) / quick_moves
    lacking_wins = max(_LEAST_WINS * float(won(quick).mean()) - float(won(rows).mean()), 0)
    return score - too_few * max(stakes, 1) - lacking_wins * float(bonuses.mean())
