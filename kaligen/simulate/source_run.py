"""What a run adds to a source's tallies: verdicts, boards, replays and the skill curve."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from kaligen.formats.replay import Replay, play_replay
from kaligen.formats.syntax.reading import LINES_SUFFIXES
from kaligen.generate.sources import Source
from kaligen.measure.skill import skill_curve
from kaligen.measure.spikes import planned_curve
from kaligen.measure.tally import Tally
from kaligen.players import Player
from kaligen.progress import Progress
from kaligen.simulate.replays import Rerun, featured_levels, rerun_all, telling_games
from kaligen.simulate.request import RunRequest
from kaligen.simulate.results import KeptGame, LevelVerdict, SourceRun, Why
from kaligen.simulate.spool import Spool
from kaligen.simulate.verdicts import UNSEARCHED, search_source, total_budget
from kaligen.solve.solution import WIN_FOUND
from kaligen.workers import Workers

# These two limits are for the whole run, and are shared among its sources.
MOST_BOARDS = 500
MOST_REPLAYED_LEVELS = 200
# A source keeps replays of one level for every 50 games played, and of at least 5 levels. So
# playing them again stays a small part of the run.
LEAST_REPLAYED_LEVELS = 5
GAMES_PER_REPLAYED_LEVEL = 50
_RERUNS_AT_ONCE = 8


def measured_source(
    request: RunRequest,
    source: Source,
    tallies: dict[str, Tally],
    workers: Workers,
    progress: Progress,
) -> SourceRun:
    """All that the plots show. `finish_source` adds the boards, verdicts and replays."""
    result = SourceRun(
        name=source.name,
        scope=source.scope,
        fixed_spawns=_fixed_spawns(source),
        ordered=_is_ordered(source),
        description=request.settings["sources"][source.name],
        level_names=source.names(),
        tallies=tallies,
        ranks=request.ranks[source.name],
        plan=planned_curve(source) if _is_ordered(source) else None,
    )
    if request.skill_curve:
        result.skill_curve = skill_curve(source, request.seed, workers, progress, request.players)
    return result


def finish_source(
    request: RunRequest,
    source: Source,
    result: SourceRun,
    replays: Spool,
    workers: Workers,
    progress: Progress,
) -> None:
    featured = featured_levels(
        result, max(MOST_BOARDS // len(request.sources), LEAST_REPLAYED_LEVELS)
    )
    result.boards = {index: source.levels(index, index + 1)[0] for index in sorted(featured)}
    if request.solve:
        result.verdicts = _verdicts(request, source, result, replays, workers, progress)
        impossible = (n for n, each in enumerate(result.verdicts) if each.verdict == "impossible")
        for index in islice(impossible, len(featured) // 5):
            result.boards[index] = source.levels(index, index + 1)[0]
    _keep_telling_games(request, source, result, featured, replays, workers, progress)


def _fixed_spawns(source: Source) -> NDArray[np.bool_]:
    if source.profile:
        return np.full(len(source), source.profile.spawns == "fixed")
    return np.array([level.spawns == "fixed" for level in source])


def _is_ordered(source: Source) -> bool:
    """A pack has an order of its own. A folder has only that of its files' names."""
    return (
        len(source) > 2 and source.path is not None and source.path.suffix.lower() in LINES_SUFFIXES
    )


def _verdicts(
    request: RunRequest,
    source: Source,
    result: SourceRun,
    replays: Spool,
    workers: Workers,
    progress: Progress,
) -> list[LevelVerdict]:
    verdicts = [UNSEARCHED] * len(source)
    for found in search_source(source, total_budget(len(source)), workers, progress):
        verdicts[found.index] = found.verdict
        replays.write(found.replay_line)
        if found.win and found.index in result.boards:
            result.kept[found.index] = [found.win]
    _credit_players_wins(request, source, result, verdicts, replays, workers)
    return verdicts


def _credit_players_wins(
    request: RunRequest,
    source: Source,
    result: SourceRun,
    verdicts: list[LevelVerdict],
    replays: Spool,
    workers: Workers,
) -> None:
    """With fixed spawns, a player's win is on the level's own seed, and so solves it."""
    wanted = {}
    for index in np.flatnonzero(result.fixed_spawns).tolist():
        if verdicts[index].verdict != "unknown":
            continue
        for player in request.players:
            if (counts := result.tallies[player.name].levels[index])["won"]:
                game = int(counts["best_win"])
                wanted[index] = _reruns_of(request, source, index)(player, game, "solution")
                break
    found = _rerun(list(wanted.values()), workers)
    for (index, rerun), kept in zip(wanted.items(), found, strict=True):
        if kept:
            win, line = kept
            # A user's player with a randomness of its own may not win the game a second time.
            if play_replay(Replay(rerun.level, win.seed, win.moves)).status != "won":
                continue
            if not request.all_replays:
                replays.write(line)
            if index in result.boards:
                result.kept[index] = [win]
        reason = f"{rerun.player.name} won game {rerun.game}"
        verdicts[index] = LevelVerdict("solved", reason, WIN_FOUND)


def _keep_telling_games(
    request: RunRequest,
    source: Source,
    result: SourceRun,
    featured: list[int],
    replays: Spool,
    workers: Workers,
    progress: Progress,
) -> None:
    affordable = len(result.level_names) * request.games // GAMES_PER_REPLAYED_LEVEL
    watched = max(
        min(MOST_REPLAYED_LEVELS // len(request.sources), affordable), LEAST_REPLAYED_LEVELS
    )
    reruns = {index: _reruns_of(request, source, index) for index in sorted(featured[:watched])}
    wanted = [
        (index, rerun(player, game, why))
        for index, rerun in reruns.items()
        for player in request.players
        for why, game in telling_games(result, index, player.name)
        if not any((k.player, k.game) == (player.name, game) for k in result.kept.get(index, ()))
    ]
    progress.start("Keeping replays", len(wanted))
    games = _rerun([rerun for _, rerun in wanted], workers)
    for (index, _), kept in zip(wanted, games, strict=True):
        if kept:
            game, line = kept
            result.kept.setdefault(index, []).append(game)
            if not request.all_replays:
                replays.write(line)
        progress.advance()


def _reruns_of(
    request: RunRequest, source: Source, index: int
) -> Callable[[Player, int, Why], Rerun]:
    (level,), (record,) = source.levels(index, index + 1), source.records(index, index + 1)
    return lambda player, game, why: Rerun(
        source.name, level, record, player, request.seed, game, why
    )


def _rerun(reruns: list[Rerun], workers: Workers) -> Iterator[tuple[KeptGame, bytes] | None]:
    left = iter(reruns)
    for games in workers.map(rerun_all, iter(lambda: list(islice(left, _RERUNS_AT_ONCE)), [])):
        yield from games
