"""The type of the figures that a level stores under `measured`."""

from typing import TypedDict, cast

from kaligen.engine.level import Level


class HeldFigure(TypedDict):
    """A band that a level was held to, and the figure with its interval, or None if it is empty."""

    player: str
    figure: str
    band: list[float]
    value: float | None
    low: float | None
    high: float | None
    games: int
    player_hash: str


class MeasuredFigures(TypedDict, total=False):
    """What kaligen stores under a level's `measured`. docs/formats.md describes each key."""

    par: int
    optimal: bool
    solution: str
    win_rate: float
    win_rate_low: float
    win_rate_high: float
    games: int
    player: str
    player_hash: str
    ranks: list[int]
    rank_percentiles: list[float]
    rank_players: list[str]
    rank_player_hashes: list[str]
    rank_step: int
    confirmed: list[float]
    expect: list[HeldFigure]
    wanted: float | None
    eased: dict[str, float | None]
    content: str


def figures_of(level: Level) -> MeasuredFigures:
    """A copy of the level's figures, with any keys that a user added.

    Reading a file checks only par, win_rate, player, ranks and content. In a level that was not
    just measured, a user may have typed anything under the other keys.
    """
    return cast(MeasuredFigures, dict(level.measured or {}))
