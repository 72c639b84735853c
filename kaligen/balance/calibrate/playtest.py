"""What the testers made of each level: their wins, minutes, near misses, ratings and notes."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, get_args

from kaligen.balance.calibrate.method import Calibration
from kaligen.balance.calibrate.replays import PlayedGame
from kaligen.figures import NEAR_MISS_SQUARES
from kaligen.formats.level_data import content_hash
from kaligen.formats.replay_model import Rating
from kaligen.measure.intervals import Estimate, binomial_rate, estimate_data

LONGEST_PAUSE = 120
"""The most seconds that count for one action, since a tester may walk away from an open page."""
CLOSE_GAP = 0.25
"""People are close to the bot if their win rate's whole interval is this near to the bot's."""
RATINGS: tuple[Rating, ...] = get_args(Rating)

Agreement = Literal["harder", "easier", "close", "too few to tell"]


@dataclass(frozen=True)
class PlaytestLevel:
    """One version of a level. Ratings and notes are of all its games, the rest of those counted."""

    games: Sequence[PlayedGame]
    bot_win_rate: float | None
    """None if no game counts."""
    surprise: float
    """The level's offset if the fit finds it surprising, or else 0."""

    @property
    def name(self) -> str:
        return self.games[0].replay.level.name

    @property
    def content(self) -> str:
        return self.games[0].content

    @property
    def counted(self) -> list[PlayedGame]:
        return [game for game in self.games if not game.left_out]

    @property
    def testers(self) -> int:
        return len({game.player for game in self.games})

    @property
    def shared_names(self) -> set[str]:
        """Names used on two devices or in two playtests, each of which numbers games from 1."""
        games = (game for game in self.games if game.replay.id and game.replay.game)
        numbers = Counter((game.player, game.replay.game) for game in games)
        return {player for (player, _), times in numbers.items() if times > 1}

    @property
    def losses(self) -> list[PlayedGame]:
        return [game for game in self.counted if game.status != "won"]

    @property
    def wins(self) -> int:
        return len(self.counted) - len(self.losses)

    @property
    def win_rate(self) -> Estimate | None:
        return binomial_rate(self.wins, len(self.counted)) if self.counted else None

    @property
    def near_misses(self) -> int:
        return sum(game.squares_left <= NEAR_MISS_SQUARES for game in self.losses)

    @property
    def minutes(self) -> float | None:
        """The mean for a tester, over all their attempts."""
        timed = _timed(self.games)
        return _seconds(timed) / 60 / len({game.player for game in timed}) if timed else None

    @property
    def ratings(self) -> Counter[Rating]:
        """Each tester's last, so that one who retries often has no more say than another."""
        last = {game.player: game.replay.rating for game in self.games if game.replay.rating}
        return Counter(last.values())

    @property
    def noted(self) -> list[PlayedGame]:
        return [game for game in self.games if (game.replay.note or "").strip()]

    @property
    def agreement(self) -> Agreement:
        if self.surprise:
            return "easier" if self.surprise > 0 else "harder"
        rate, bot = self.win_rate, self.bot_win_rate
        if rate is None or bot is None:
            return "too few to tell"
        widest = max(bot - (rate.low or 0), (rate.high or 0) - bot)
        return "close" if widest <= CLOSE_GAP else "too few to tell"

    def figures(self) -> dict[str, Any]:
        return {
            "level": self.name,
            "content": self.content,
            "testers": self.testers,
            "attempts": len(self.counted),
            "left_out": len(self.games) - len(self.counted),
            "wins": self.wins,
            **estimate_data("win_rate", self.win_rate),
            "bot_win_rate": self.bot_win_rate,
            "agreement": self.agreement,
            "minutes": self.minutes,
            "near_misses": self.near_misses,
            **{rating.replace(" ", "_"): self.ratings[rating] for rating in RATINGS},
        }

    def to_data(self) -> dict[str, Any]:
        notes = [{"tester": game.player, "note": game.replay.note} for game in self.noted]
        return self.figures() | {"notes": notes}


def playtest_levels(calibration: Calibration) -> list[PlaytestLevel]:
    """There are none if the games are bots', or come from tables."""
    evidence, gaps = calibration.evidence, calibration.levels.gaps
    by_level = defaultdict(list)
    for game in evidence.games:
        if game.is_by_a_person:
            by_level[game.content].append(game)
    if not by_level:
        return []
    surprises = (gaps.offsets[0] * gaps.surprising).tolist()
    found = zip(calibration.everyone.level_rates.tolist(), surprises, strict=True)
    fitted = dict(zip(map(content_hash, evidence.levels), found, strict=True))
    return [
        PlaytestLevel(
            sorted(games, key=lambda game: (game.player, game.replay.game or 0)),
            *fitted.get(content, (None, 0)),
        )
        for content, games in by_level.items()
    ]


def seconds_per_move(games: Iterable[PlayedGame]) -> float | None:
    """The mean over the timed games that count. It includes the time spent on special moves."""
    timed = _timed(games)
    moves = sum(game.moves for game in timed)
    return (round(_seconds(timed) / moves, 2) or None) if moves else None


def game_row(game: PlayedGame) -> dict[str, Any]:
    replay = game.replay
    return {
        "level": replay.level.name,
        "content": game.content,
        "tester": game.player,
        "game": replay.game,
        "status": game.status,
        "moves": game.moves,
        "squares_left": game.squares_left,
        "seconds": _seconds([game]) if replay.times else None,
        "left_out": game.left_out,
        "rating": replay.rating,
        "note": replay.note,
        "file": replay.written.file,
        "line": replay.written.line,
    }


def _timed(games: Iterable[PlayedGame]) -> list[PlayedGame]:
    return [game for game in games if game.replay.times and not game.left_out]


def _seconds(games: Iterable[PlayedGame]) -> float:
    return math.fsum(
        min(later - earlier, LONGEST_PAUSE)
        for game in games
        for earlier, later in pairwise((0, *(game.replay.times or ())))
    )
