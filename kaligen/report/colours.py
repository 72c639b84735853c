"""The colours of every report, from palettes that colour-blind readers can tell apart."""

import zlib
from collections.abc import Iterable

INK = "#26221d"
MUTED = "#6b645a"
GRID = "#e9e5de"
FAINT = "#b9b2a6"
GOOD = "#117733"
WARNING = "#b97a00"
BAD = "#b3261e"

# Okabe and Ito's palette, with a grey in place of its yellow, which is lost on white.
_PLAYERS = {
    "random": "#8c8c8c",
    "novice": "#56b4e9",
    "casual": "#e69f00",
    "greedy": "#0072b2",
    "planner": "#1f1f1f",
    "rusher": "#d55e00",
    "tidier": "#009e73",
    "farmer": "#cc79a7",
}

# Paul Tol's muted palette: for other players, and for series that are not players.
SERIES = ("#332288", "#44aa99", "#cc6677", "#999933", "#882255", "#117733", "#aa4499", "#ddcc77")
MARKERS = "osD^vP<X>*"


def player_colours(players: Iterable[str]) -> dict[str, str]:
    """Each player's colour. It depends only on the name, unless two of these players clash."""
    names = list(players)
    colours = {name: _PLAYERS[name] for name in names if name in _PLAYERS}
    for name in sorted(set(names) - set(colours)):
        first = zlib.crc32(name.encode("utf-8", "replace")) % len(SERIES)
        choices = [*SERIES[first:], *SERIES[:first], *_PLAYERS.values()]
        colours[name] = next((c for c in choices if c not in colours.values()), choices[0])
    return {name: colours[name] for name in names}


def player_colour(player: str) -> str:
    """The colour of the only player in a report."""
    return player_colours([player])[player]
