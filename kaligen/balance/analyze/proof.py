"""Arithmetic that bounds what farming can earn when chains are flat.

Groups use up pieces, and only moves bring new ones. A free move spawns nothing, so with `r` for
the spawn rate, a group gives up its own pieces and `r` more. The *price* of a piece is the least
at which no group makes a profit. It is the largest of these, over groups of four and of six:

    (points + link) / (size + r)    for a later link of a chain
    points / (size - 1 + r)         for a first link, whose chain may empty the board for a refill

In n moves, groups and links therefore earn at most `n * r * price`, plus a head start that does
not grow with n: the price of the starting board and of some refills, and a link for each target.
A special move scores nothing, and removes at least as many pieces as its refill brings.
`score.win` is paid once.

Each move costs `score.move`, and takes `score.spare_move` off the most that the game can still
score. If those two exceed `r * price`, endless farming loses points, though a few groups from the
head start may still pay. A failed proof does not show that farming pays: the bound assumes that
every piece finds a place in a chain.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from kaligen.balance.analyze.features import is_among
from kaligen.balance.analyze.rescoring import CHAIN, SPARE_MOVE, ScoreSettings, round_points
from kaligen.engine.level import KNOTS, PIECES, Rules
from kaligen.engine.records import LevelRecords, decode_rules
from kaligen.engine.setting_types import RATE_UNIT


@dataclass(frozen=True)
class FarmingBound:
    """In any game of n moves, groups and links earn at most `head_start + n * income`."""

    income: Fraction
    head_start: int
    cost: int
    """What a move costs: `score.move`, and the spare move that it uses up."""

    @property
    def loss(self) -> Fraction:
        return self.cost - self.income


@dataclass(frozen=True)
class FarmingProof:
    bounds: list[FarmingBound]
    """There is one for each level whose chains are flat."""
    levels: int
    least_cost: int
    """The least cost of a move at which the proof would hold on every level, with flat chains."""
    settings: ScoreSettings | None
    """The settings that would make the proof hold: empty if it does, and None if none would."""

    @property
    def proved(self) -> int:
        """On how many levels endless farming must lose points."""
        return sum(bound.loss > 0 for bound in self.bounds)

    @property
    def holds(self) -> bool:
        return self.proved == self.levels

    @property
    def closest(self) -> FarmingBound | None:
        """The bound of the level on which farming does best."""
        return min(self.bounds, key=lambda it: (it.loss, -it.head_start), default=None)

    def to_data(self) -> dict[str, Any]:
        closest = self.closest
        return {
            "holds": self.holds,
            "levels": self.levels,
            "flat_levels": len(self.bounds),
            "proved_levels": self.proved,
            "income": closest and float(closest.income),
            "cost": closest and closest.cost,
            "head_start": closest and closest.head_start,
            "proving_settings": self.settings and dict(self.settings),
        }


def prove_farming_loses(records: LevelRecords) -> FarmingProof:
    pieces, knots = (
        is_among(records["letters"], wanted).sum(axis=(1, 2)).tolist() for wanted in (PIECES, KNOTS)
    )
    all_rules, bounds = _rules_of(records), []
    for index, rules in enumerate(all_rules):
        if rules.chain != "flat":
            continue
        # A knot can stand in for a piece, and three of them let a refilled piece make a group and
        # be refilled again. The first chain needs no move before it, so it gets one refill more.
        stock = pieces[index] + knots[index] + knots[index] // 3 + 1
        target_links = int(records["target_count"][index]) * rules.link
        head_start = math.ceil(stock * _piece_price(rules)) + target_links
        bounds.append(FarmingBound(_income(rules), head_start, rules.move_cost + rules.spare_move))
    least_cost = max(math.floor(_income(rules)) + 1 for rules in set(all_rules))
    return FarmingProof(bounds, len(records), least_cost, _proving_settings(set(all_rules)))


def _proving_settings(all_rules: set[Rules]) -> ScoreSettings | None:
    settings: dict[str, int | str] = {}
    if any(rules.chain != "flat" for rules in all_rules):
        settings[CHAIN] = "flat"
    lacking = {rules: math.floor(_income(rules)) + 1 - rules.move_cost for rules in all_rules}
    if any(rules.spare_move < least for rules, least in lacking.items()):
        if (spare_move := round_points(max(lacking.values()))) is None:
            return None
        settings[SPARE_MOVE] = spare_move
    return settings


def _rules_of(records: LevelRecords) -> list[Rules]:
    distinct, places = np.unique(records["rules"], return_inverse=True)
    rules = [decode_rules(each) for each in distinct]
    return [rules[place] for place in places.tolist()]


def _rate(rules: Rules) -> Fraction:
    return Fraction(round(rules.spawn_rate * RATE_UNIT), RATE_UNIT)


@lru_cache
def _income(rules: Rules) -> Fraction:
    return _rate(rules) * _piece_price(rules)


@lru_cache
def _piece_price(rules: Rules) -> Fraction:
    prices = []
    for size, points in ((4, rules.group4), (6, rules.group6)):
        prices.append((points + rules.link) / (size + _rate(rules)))
        prices.append(points / (size - 1 + _rate(rules)))
    return max(prices)
