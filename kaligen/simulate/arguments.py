"""A run as the user asked for it, and the sizes that kaligen picks where the user gave none."""

from collections.abc import Sequence
from dataclasses import dataclass

from kaligen.caller import caller
from kaligen.errors import InputError
from kaligen.formats.limits import DEFAULT_COUNT
from kaligen.formats.problems import shown
from kaligen.formats.settings import parse_settings
from kaligen.generate.sources import Source, StoredSource
from kaligen.options import Options
from kaligen.players import Player
from kaligen.simulate.request import DEFAULT_GAMES, DEFAULT_PLAYERS, RunRequest, TableFormat
from kaligen.simulate.sizing import read_precision

_QUICK_SECONDS = 0.5
_LEAST_QUICK_GAMES, _MOST_QUICK_GAMES = 10, 1000
_MOST_QUICK_GAMES_A_LEVEL = 50


@dataclass(frozen=True)
class RunArguments:
    """Each field is named as its flag of `kaligen simulate`. None asks for the default."""

    sources: Sequence[str]
    players: str | None = None
    games: int | None = None
    count: int | None = None
    precision: str | None = None
    table: TableFormat = "csv"
    replays: str = "few"
    skill_curve: bool = False
    no_solve: bool = False

    def load_players(self, options: Options) -> list[Player]:
        return options.players(DEFAULT_PLAYERS if self.players is None else self.players)

    def request(self, options: Options) -> RunRequest:
        """With a precision, its sizes are provisional: `sizing.sized` plays a pilot for them."""
        if self.precision is not None and options.quick:
            raise InputError(
                "--quick and --precision both pick the sample. For the rest of --quick, give "
                "--no-plots and --no-solve"
            )
        players = self.load_players(options)
        if options.quick:
            sources, games = self._quick_sample(options, _quick_games(players))
        else:
            sources, games = options.sources(self.sources, self.count_or()), DEFAULT_GAMES
        return RunRequest(
            sources,
            players,
            games if self.games is None else self.games,
            options.seed,
            self.table,
            all_replays=self.replays == "all",
            solve=not (self.no_solve or options.quick),
            skill_curve=self.skill_curve,
            overrides=parse_settings(options.overrides),
            picks=options.picks,
            precision=None if self.precision is None else read_precision(self.precision),
        )

    def count_or(self, default: int = DEFAULT_COUNT) -> int:
        return default if self.count is None else self.count

    def _quick_sample(self, options: Options, total: int) -> tuple[list[Source], int]:
        """The sources, and the games on each level, for about `total` games on each source."""
        count = self.count_or(DEFAULT_COUNT if options.picks else min(total, DEFAULT_COUNT))
        sources = [_thinned(source, total) for source in options.sources(self.sources, count)]
        return sources, min(max(total // max(map(len, sources)), 1), _MOST_QUICK_GAMES_A_LEVEL)


def _quick_games(players: Sequence[Player]) -> int:
    """How many games each player gets on a source, over all its levels."""
    affordable = _QUICK_SECONDS / sum(1 / player.pace for player in players)
    return int(min(max(affordable, _LEAST_QUICK_GAMES), _MOST_QUICK_GAMES))


def _thinned(source: Source, most: int) -> Source:
    """If it stores more than `most` levels, an even spread of them."""
    if not isinstance(source, StoredSource) or len(source) <= most:
        return source
    caller().warn(f"--quick plays {most:,} of the {len(source):,} levels of {shown(source.name)}")
    return source.only(source.stored[n * len(source) // most] for n in range(most))
