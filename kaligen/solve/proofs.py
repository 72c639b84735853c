"""Proofs that no play can win, which need no search and hold for every stream of spawns."""

from collections import Counter
from collections.abc import Collection, Iterable
from itertools import product
from typing import NamedTuple

from kaligen.engine.game import Game
from kaligen.engine.level import GAP, KINDS, KNOTS, PIECES, Mechanic
from kaligen.engine.notation import Place, places_around, square_name
from kaligen.solve.solution import LASTING_KNOT, MISSING_KIND, WALLED_OFF

_WILD_PIECE, _WILD_KNOT = PIECES[-1], KNOTS[-1]
_MOST_NAMED = 6

Region = frozenset[Place]


class Proof(NamedTuple):
    cause: str
    reason: str


def find_proof(game: Game, without: Collection[Mechanic] = ()) -> Proof | None:
    """Why a game that is being played can never be won, if the board alone shows it."""
    survey = _Survey(game, without)
    if lack := survey.lack(survey.letters):
        return Proof(MISSING_KIND, f"the targets ask for {lack}")
    walls = survey.lasting_knots()
    if stuck := sorted(walls.intersection(survey.asks)):
        return Proof(
            LASTING_KNOT,
            f"the knot on {square_name(*stuck[0])} stands on a target square, "
            "and no group that would clear it can ever be made",
        )
    for region in survey.regions(walls):
        if lack := survey.lack(region):
            return Proof(
                WALLED_OFF,
                f"{_barriers(survey, walls)} wall in {_names(region & survey.asks.keys())}, "
                f"where the targets ask for {lack}",
            )
    return None


class _Survey:
    def __init__(self, game: Game, without: Collection[Mechanic]) -> None:
        self.letters = {
            (row, column): letter
            for row, line in enumerate(game.board)
            for column, letter in enumerate(line)
            if letter != GAP
        }
        self.has_gaps = len(self.letters) < game.level.width * game.level.height
        self.targets = [
            {(row, column): kind for row, column, kind in target.squares()}
            for target in game.targets
        ]
        self.asks = {place: kind for target in self.targets for place, kind in target.items()}
        rules = game.level.rules
        weighted = zip(PIECES, rules.weights, strict=True)
        self.spawning = {piece for piece, weight in weighted if weight and rules.spawn_rate}
        corners = product(range(game.level.height - 1), range(game.level.width - 1))
        windows = ([*product((top, top + 1), (left, left + 1))] for top, left in corners)
        self.windows = [window for window in windows if all(map(self.letters.get, window))]
        # A spawn can use a mechanic that moves may not, so `without` helps only if nothing spawns.
        barred = set() if rules.spawn_rate else set(without)
        if barred & {"group", "knot"}:
            self.windows = []
        self.wild_pieces = () if "embellishment" in barred else (_WILD_PIECE,)

    def lack(self, places: Iterable[Place]) -> str | None:
        """In words, the pieces that the targets within `places` need and can never get there."""
        if _WILD_PIECE in self.spawning:
            return None
        asked = Counter(self.asks.get(place) for place in places)
        stock = Counter(self.letters[place] for place in places)
        short = [kind for kind in KINDS if kind not in self.spawning and asked[kind] > stock[kind]]
        wild = sum(stock[piece] for piece in self.wild_pieces)
        if sum(asked[kind] - stock[kind] for kind in short) <= wild:
            return None
        wanted = _listed([f"{asked[kind]} {kind}" for kind in short])
        held = _listed([f"{stock[kind] or 'no'} {kind}" for kind in (*short, *self.wild_pieces)])
        return f"{wanted}, but have {held} to draw on, and no more can ever spawn"

    def regions(self, walls: set[Place]) -> list[Region]:
        """The parts of the board that no piece can leave while the walls stand."""
        unvisited = self.letters.keys() - walls
        regions = []
        while unvisited:
            region = [min(unvisited)]
            unvisited.remove(region[0])
            for row, column in region:
                near = places_around(row, column)
                region += near & unvisited
                unvisited -= near
            regions.append(frozenset(region))
        return regions

    def lasting_knots(self) -> set[Place]:
        """Knots that no play clears.

        Start by assuming that every knot lasts. Drop each knot that a group could clear while the
        others stand, and repeat until none is dropped. None of the rest can ever be cleared: the
        first of them to go would need a group that can be made while they all stand.
        """
        walls = {place for place, letter in self.letters.items() if letter in KNOTS}
        while True:
            regions = self.regions(walls)
            region_of = {place: region for region in regions for place in region}
            stocks = {region: Counter(map(self.letters.get, region)) for region in regions}
            unfinishable = {
                place for target in self.targets if walls.intersection(target) for place in target
            }
            freed = {
                place
                for window in self.windows
                if 0 < len(walls.intersection(window)) < len(window)
                and any(
                    self._may_fill(window, kind, region_of, stocks, unfinishable) for kind in KINDS
                )
                for place in window
            }
            if walls.isdisjoint(freed):
                return walls
            walls -= freed

    def _may_fill(
        self,
        window: list[Place],
        kind: str,
        region_of: dict[Place, Region],
        stocks: dict[Region, Counter[str | None]],
        unfinishable: set[Place],
    ) -> bool:
        """False only if the window can never be a group of this kind while the walls stand."""
        needs: Counter[Region] = Counter()
        for place in window:
            if self.letters[place] in (kind.lower(), _WILD_KNOT):
                continue
            if place not in region_of:
                return False
            if place in unfinishable and self.asks[place] == kind:
                return False  # Whatever fits the group would be locked there.
            needs[region_of[place]] += 1
        return not self.spawning.isdisjoint((kind, _WILD_PIECE)) or all(
            sum(stocks[region][piece] for piece in (kind, *self.wild_pieces)) >= pieces
            for region, pieces in needs.items()
        )


def _barriers(survey: _Survey, walls: set[Place]) -> str:
    found = {"gaps": survey.has_gaps, "knots that can never be cleared": bool(walls)}
    return _listed([name for name, is_found in found.items() if is_found])


def _names(places: Iterable[Place]) -> str:
    names = [square_name(*place) for place in sorted(places)]
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1} more target squares"]
    return _listed(names)


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))
