"""The tables of a run's report."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from kaligen import wording
from kaligen.figures import CHAIN_LENGTHS, COLUMNS, SCORE_PARTS, Column
from kaligen.measure.histogram import Histogram
from kaligen.measure.intervals import binomial_rate
from kaligen.measure.losses import CAUSE_WORDS, CAUSES
from kaligen.measure.skill import luck_share
from kaligen.measure.spikes import LEAST_DROP
from kaligen.measure.tally import Tally
from kaligen.measure.warnings import MANY_TIMEOUTS
from kaligen.report.colours import player_colours
from kaligen.report.document import Cell, Table
from kaligen.report.feel import FEEL_COLUMNS, FEEL_NOTE, feel_cells
from kaligen.report.ranks import ranks_table, shares_text, thresholds_text
from kaligen.simulate.folder import LEVELS
from kaligen.simulate.replays import LONGEST_REPLAY
from kaligen.simulate.report.findings import SPAWN_MODES
from kaligen.simulate.report.level_findings import extremes, mention
from kaligen.simulate.results import Run, SourceRun
from kaligen.solve.solution import VERDICTS
from kaligen.store.result_kinds import SUMMARY
from kaligen.wording import MISSING, number, percent

PERCENTILES = (5, 25, 50, 75, 95)
MOST_EXTREMES = 5
MOST_ROWS = 100

TableRow = list[str | Cell]
_SPREAD = ["5%", "25%", "Median", "75%", "95%"]
_SCOPES = {
    "population": "A profile's intervals hold for all the levels it can make.",
    "these_levels": "The intervals of given levels hold for those levels only.",
}


def _per_player(
    run: Run,
    columns: Sequence[str],
    rows: Callable[[SourceRun, str, Tally], Sequence[TableRow]],
    title: str = "",
    note: str = "",
) -> Table:
    """Rows led by their source and player. A lone source is in the report's title instead."""
    colours, skipped = player_colours(run.players), int(len(run.sources) == 1)
    cells: list[TableRow] = [
        [source.name, Cell(player, colour=colours[player]), *row]
        for source in run.sources
        for player, tally in source.tallies.items()
        for row in rows(source, player, tally)
    ]
    header = ["Source", "Player", *columns]
    return Table(header[skipped:], [row[skipped:] for row in cells], title, note)


def capped(table: Table) -> Table:
    if len(table.rows) <= MOST_ROWS:
        return table
    note = f"These are the first {MOST_ROWS} of {len(table.rows):,} rows. {table.note}"
    return replace(table, rows=table.rows[:MOST_ROWS], note=note.strip())


def results(run: Run, *, brief: bool = False) -> Table:
    colours = player_colours(run.players)

    def rows(source: SourceRun, player: str, tally: Tally) -> list[TableRow]:
        wins, timeouts = source.win_rate(player), tally.value("timeout_rate")
        suspect = timeouts if tally.stall_rate is None else tally.stall_rate
        row: TableRow = [
            Cell(wording.rate(wins), colour=colours[player], bar=wins),
            number(tally.games / tally.wins) if tally.wins else MISSING,
            percent(tally.value("stuck_rate")),
            Cell(percent(timeouts), "warning" if suspect >= MANY_TIMEOUTS else "plain"),
            number(tally.estimate("mean_score", source.scope).value, 0),
            number(tally.estimate("mean_moves", source.scope).value, 1),
        ]
        return [row]

    if brief:
        columns = ["Win rate (95%)", "Tries/win", "Stuck", "Timeout", "Score", "Moves"]
        return _per_player(run, columns, rows)
    columns = ["Win rate", "Attempts per win", "Stuck", "Timeout", "Mean score", "Mean moves"]
    scopes = " ".join(dict.fromkeys(_SCOPES[source.scope] for source in run.sources))
    note = f"95% intervals are in brackets. {scopes} These are bots' figures, not people's."
    return _per_player(run, columns, rows, note=note)


def feel(run: Run, *, brief: bool = False) -> Table:
    def rows(source: SourceRun, _player: str, tally: Tally) -> list[TableRow]:
        return [[*feel_cells(tally.feel(source.scope))]]

    return _per_player(run, FEEL_COLUMNS, rows, note="" if brief else FEEL_NOTE)


def verdicts(run: Run) -> Table:
    rows = []
    for source in run.sources:
        if source.verdicts is not None:
            counts, levels = source.verdict_counts(), len(source.verdicts)
            shares = [f"{counts[each]:,} ({percent(counts[each] / levels)})" for each in VERDICTS]
            rows.append([source.name, number(levels), *shares])
    note = (
        "The solver sees the spawns to come, on each level's own seed. The players above do not, "
        "so a solved level can still be hard. Unknown does not mean impossible."
    )
    columns = ["Source", "Levels", *map(str.capitalize, VERDICTS)]
    return Table(columns, rows, "Can the levels be won at all?", note)


def reasons(run: Run) -> Table:
    rows: list[TableRow] = []
    for source in run.sources:
        causes = Counter[tuple[str, str]]()
        examples: dict[tuple[str, str], str] = {}
        for name, each in zip(source.level_names, source.verdicts or (), strict=False):
            if each.verdict != "solved":
                causes[key := (each.verdict, each.cause or each.reason)] += 1
                examples.setdefault(key, f"{name}: {each.reason}")
        for (verdict, cause), count in sorted(causes.items()):
            cell = Cell(verdict, "bad" if verdict == "impossible" else "warning")
            rows.append([source.name, cell, number(count), cause, examples[verdict, cause]])
    return Table(["Source", "Verdict", "Levels", "Reason", "For example"], rows, "Why not solved")


def hardest_and_easiest(run: Run, source: SourceRun) -> Table:
    colours = player_colours(run.players)
    ends = extremes(source, MOST_EXTREMES if len(run.sources) == 1 else 2)

    def wins(player: str, index: int) -> Cell:
        found = binomial_rate(int(source.tallies[player].levels["won"][index]), run.games)
        return Cell(wording.rate(found), colour=colours[player], bar=found)

    rows: list[TableRow] = [
        [end, _level(run, source, index), *(wins(player, index) for player in run.players)]
        for end, indexes in zip(("hardest", "easiest"), (ends[0], ends[1][::-1]), strict=True)
        for index in indexes
    ]
    return Table(
        ["Among the", "Level", *run.players],
        rows,
        titled(run, source, "Hardest and easiest levels"),
        "By win rate over all players; of levels won equally often, the one whose losses left more "
        "squares unfilled comes first. Levels picked as extremes were also the luckiest and "
        "unluckiest, so expect them to be a little less extreme in another run.",
    )


def _level(run: Run, source: SourceRun, index: int, *, numbered: bool = False) -> Cell:
    text = f"{index + 1:,}: " * numbered + source.level_names[index]
    return Cell(text, mention=mention(run, source, index))


def ranks(run: Run, source: SourceRun) -> Table | None:
    if not source.ranks:
        return None
    return ranks_table(source.rank_counts, source.ranks, titled(run, source, "Ranks earned"))


def level_ranks(run: Run, source: SourceRun) -> Table:
    """The levels on which better play earns less come first, so that none is cut off."""
    counts, backwards = source.rank_counts, {each.index for each in source.rank_reversals}
    ranked = [index for index, own in enumerate(source.ranks) if own]
    if len(ranked) > MOST_ROWS:
        ranked.sort(key=lambda index: index not in backwards)
    rows: list[TableRow] = [
        [
            _level(run, source, index),
            thresholds_text(source.ranks[index]),
            *(shares_text(own, index, len(source.ranks[index])) for own in counts.values()),
            *[Cell("better play earns less" * (index in backwards), "warning")] * bool(backwards),
        ]
        for index in ranked
    ]
    columns = ["Level", "Thresholds", *counts, *["Warning"] * bool(backwards)]
    note = "The share of each player's games that earned each rank or a higher one, lowest first."
    return Table(columns, rows, titled(run, source, "Ranks by level"), note)


def spikes(run: Run, source: SourceRun) -> Table:
    found, colours = source.spikes, player_colours(run.players)
    rows: list[TableRow] = [
        [
            _level(run, source, spike.index, numbered=True),
            Cell(spike.player, colour=colours[spike.player]),
            percent(spike.win_rate),
            percent(spike.around),
        ]
        for spike in found
    ]
    note = (
        f"A spike is at least {100 * LEAST_DROP:.0f} points harder than the levels on both sides "
        "of it, and harder than chance could explain."
    )
    columns = ["Level", "Player", "Win rate", "Around it, at least"]
    return Table(columns, rows, titled(run, source, "Spikes"), note)


def skill(run: Run, source: SourceRun) -> Table:
    points = source.skill_curve.points if source.skill_curve else ()
    rows: list[TableRow] = [
        [point.player, number(point.games), Cell(wording.rate(point.win_rate), bar=point.win_rate)]
        for point in points
    ]
    return Table(["Player", "Games", "Win rate"], rows, titled(run, source, "The ladder"))


def luck(run: Run, source: SourceRun) -> Table:
    own = source.skill_curve.player_shares if source.skill_curve else {}
    rows: list[TableRow] = [
        [
            player,
            wording.rate(shares["board"]) if "board" in shares else MISSING,
            *map(wording.rate, (luck_share(shares), shares["spawn_luck"], shares["player"])),
        ]
        for player, shares in own.items()
        if shares
    ]
    columns = ["Player", "The level", "Luck", "Luck of the spawns", "Luck of its choices"]
    note = (
        "Shares of the variance in winning. The last two columns make up luck's. A spawn lands "
        "where there is room, so once two attempts differ in a move they meet different boards, "
        "and that counts under choices."
    )
    return Table(columns, rows, titled(run, source, "Luck's share"), note)


def loss_causes(run: Run) -> Table:
    tallies = [tally for source in run.sources for tally in source.tallies.values()]
    seen = [cause for cause in CAUSES if any(it.loss_causes().get(cause) for it in tallies)]

    def rows(_source: SourceRun, _player: str, tally: Tally) -> list[TableRow]:
        games = tally.loss_causes()
        lost = sum(games.values())
        return [[percent(games[cause] / lost) for cause in seen]] if lost else []

    columns = [CAUSE_WORDS[cause].capitalize() for cause in seen]
    note = "Shares of the lost games. `kaligen analyze` offers a typical loss of each to watch."
    return _per_player(run, columns, rows, "Why games were lost", note)


def losses(run: Run) -> Table:
    def rows(_source: SourceRun, _player: str, tally: Tally) -> list[TableRow]:
        moves, left = tally.stuck_moves + tally.timeout_moves, tally.squares_left
        if not left.total:
            return []
        counts = [left.total, tally.count("stuck"), tally.count("timeout")]
        return [[*map(number, counts), _middle(moves), _middle(left)]]

    columns = ["Games lost", "Stuck", "Timeout", "Lost at move", "Target squares left"]
    note = (
        "Stuck means that no move was legal, and timeout that the move limit was reached. The "
        "last two columns give the median, with the middle 90% of lost games in brackets."
    )
    return _per_player(run, columns, rows, note=note)


def scores(run: Run) -> Table:
    def rows(_source: SourceRun, _player: str, tally: Tally) -> list[TableRow]:
        outcomes = {"won": tally.win_scores, "lost": tally.loss_scores}
        return [[name, *_spread(found)] for name, found in outcomes.items() if found.total]

    tallies = [tally for source in run.sources for tally in source.tallies.values()]
    exact = all(tally.win_scores.exact and tally.loss_scores.exact for tally in tallies)
    note = "" if exact else "There were so many different scores that these are rounded."
    return _per_player(run, ["Outcome", "Games", "Mean", *_SPREAD], rows, "Score percentiles", note)


def score_parts(run: Run) -> Table:
    shown = parts_in_use(run)

    def rows(source: SourceRun, _player: str, tally: Tally) -> list[TableRow]:
        parts = [wording.signed(part_mean(tally, part), 0) for part in shown]
        return [[*parts, wording.mean(tally.estimate("mean_score", source.scope))]]

    columns = [*(part.title for part in shown), "Mean score"]
    return _per_player(run, columns, rows, "Points per game")


def parts_in_use(run: Run) -> list[Column]:
    """The parts of the score, gains first. An unused move cost or win bonus is left out."""
    tallies = [tally for source in run.sources for tally in source.tallies.values()]
    used = [
        part
        for part in SCORE_PARTS
        if part.name not in ("move_cost", "win_bonus")
        or any(it.totals[part.name] for it in tallies)
    ]
    return sorted(used, key=lambda part: -part.sign)


def part_mean(tally: Tally, part: Column) -> float:
    """What the part adds to a game's score."""
    return part.sign * tally.value(f"mean_{part.name}")


def other_means(run: Run) -> Table:
    listed = [each for each in COLUMNS if each.averaged and each.listed and not each.sign]

    def rows(_source: SourceRun, _player: str, tally: Tally) -> list[TableRow]:
        means = (tally.value(f"mean_{c.name}") if tally.has(c.name) else None for c in listed)
        return [[*map(number, means)]] if listed else []

    return _per_player(run, [each.title for each in listed], rows, "Means per game")


def moves_to_win(run: Run) -> Table:
    def rows(_source: SourceRun, _player: str, tally: Tally) -> list[TableRow]:
        return [[*_spread(tally.win_moves)]] if tally.wins else []

    return _per_player(run, ["Wins", "Mean", *_SPREAD], rows, "Moves to win")


def chains(run: Run) -> Table:
    def rows(_source: SourceRun, _player: str, tally: Tally) -> list[TableRow]:
        specials = [tally.value("mean_specials_earned"), tally.value("mean_specials_used")]
        counts = [*(count / tally.games for count in tally.chains), *specials]
        with_none = int(tally.specials_used.counts[tally.specials_used.values == 0].sum())
        return [[*map(_per_hundred, counts), percent(1 - with_none / tally.games)]]

    lengths = ["Chains of 1", *map(str, range(2, CHAIN_LENGTHS)), f"{CHAIN_LENGTHS}+"]
    columns = [*lengths, "Specials earned", "Specials used", "Games that used one"]
    return _per_player(run, columns, rows, "Chains and special moves, per 100 games")


def settings(run: Run) -> Table:
    """The profiles side by side."""
    profiles = {
        s.name: s.description["settings"] for s in run.sources if "settings" in s.description
    }
    keys = dict.fromkeys(key for found in profiles.values() for key in found)
    rows = [[key, *(wording.setting(each.get(key)) for each in profiles.values())] for key in keys]
    return Table(["Setting", *profiles], rows, "Settings")


def about(run: Run) -> Iterator[str]:
    for spawns, meaning in SPAWN_MODES.items():
        if names := [source.name for source in run.sources if source.spawns == spawns]:
            yield f"Spawns are {spawns} in {wording.listed(names)}: {meaning}."
    tallies = (tally for source in run.sources for tally in source.tallies.values())
    lengths = (it.win_moves + it.stuck_moves + it.timeout_moves for it in tallies)
    if run.options.get("replays") == "few" and any(
        it.values[-1] > LONGEST_REPLAY for it in lengths
    ):
        yield f"No game of over {LONGEST_REPLAY:,} actions is kept as a replay."
    yield f"Versions: {', '.join(f'{name} {version}' for name, version in run.versions.items())}."
    yield (
        f"{LEVELS} has every level's figures, and {SUMMARY.data_file} all that reproduces the run."
    )


def titled(run: Run, source: SourceRun, title: str) -> str:
    return title if len(run.sources) == 1 else f"{title}: {source.name}"


def _spread(numbers: Histogram) -> list[str]:
    percentiles = (number(numbers.percentile(share)) for share in PERCENTILES)
    return [number(numbers.total), number(numbers.mean()), *percentiles]


def _middle(numbers: Histogram) -> str:
    median, low, high = (number(numbers.percentile(share)) for share in (50, 5, 95))
    return f"{median} ({low} to {high})"


def _per_hundred(per_game: float) -> str:
    return "0" if not per_game else "<0.01" if per_game < 0.00005 else number(100 * per_game)
