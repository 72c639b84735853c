"""What a comparison is asked to do."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kaligen.balance.compare.sides import Pair, Side
from kaligen.caller import argument
from kaligen.errors import ArgumentsError, InputError
from kaligen.figures import Scope
from kaligen.formats.problems import refusal, shown
from kaligen.options import AnyPath, Options
from kaligen.players import Player
from kaligen.players.hurry import is_tight
from kaligen.players.roster import is_builtin_player
from kaligen.simulate.request import DEFAULT_PLAYERS
from kaligen.simulate.stored_run import is_run


@dataclass(frozen=True)
class CompareRequest:
    pairs: Sequence[Pair]
    names: Sequence[str]
    """The names of the players whose results are compared."""
    players: Sequence[Player]
    """Who plays the sides that are not stored."""
    games: Mapping[Scope, int]
    """How many games each player gets on each level of such a side, by the side's scope."""

    def players_of(self, side: Side) -> dict[str, dict[str, Any]]:
        """Each player's description, by its name."""
        tight = side.source is not None and is_tight(side.source)
        return side.players or {
            player.name: player.describe(tight=tight) for player in self.players
        }

    def describe(self, side: Side) -> dict[str, Any]:
        levels, played = len(side.level_names), side.tallies.get(self.names[0])
        return {
            "given": side.label,
            "source": side.name,
            "scope": side.scope,
            "spawns": side.spawns,
            "seed": side.seed,
            "levels": levels,
            "games": levels * self.games[side.scope] if played is None else played.games,
            "versions": side.versions,
        }


def choose_players(
    pairs: Sequence[Pair], given: AnyPath | Iterable[AnyPath] | None, options: Options
) -> tuple[list[str], list[Player]]:
    """Give their names, and the players themselves if any side must be played."""
    sides = [side for pair in pairs for side in pair]
    stored = [side for side in sides if side.is_stored]
    must_play = len(stored) < len(sides)
    if given is not None or not stored:
        given = DEFAULT_PLAYERS if given is None else given
        return _given_players(given, stored, must_play, options)
    names = [name for name in stored[0].players if all(name in side.players for side in stored)]
    if not names:
        raise InputError("the two runs have no player in common")
    if not must_play:
        return names, []
    # A name in a stored run is data, so it never makes kaligen import a module or read a file.
    if foreign := [name for name in names if not is_builtin_player(name)]:
        raise InputError(
            f"the run's player {shown(foreign[0])} is not built in: "
            f"say who plays with {argument('players')}"
        )
    return names, options.players(names)


def refuse_run_folder(out: Path | None) -> None:
    if out and is_run(out):
        raise ArgumentsError(
            f"{argument('out')} is a run of simulate, whose own report would be lost"
        )


def _given_players(
    given: AnyPath | Iterable[AnyPath], stored: Sequence[Side], must_play: bool, options: Options
) -> tuple[list[str], list[Player]]:
    names: list[str] = []
    if isinstance(given, str):
        names = [name.strip() for name in given.split(",")]
    elif isinstance(given, Iterable):
        given = list(given)
        names = list(map(str, given))
    # Stored results need only the name of a player, whose file or module may be gone by now.
    if names and not must_play and all(name in side.players for side in stored for name in names):
        return list(dict.fromkeys(names)), []
    players = options.players(given)
    for side in stored:
        if missing := [player.name for player in players if player.name not in side.players]:
            has = f"{side.label} has no games of {missing[0]}, only of {', '.join(side.players)}"
            raise refusal(has)
    return [player.name for player in players], players
