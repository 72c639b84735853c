"""What a run found, in plain sentences."""

from collections import Counter
from collections.abc import Iterator

from kaligen.generate.sources import shared_spawns
from kaligen.measure.doubts import FEW_GAMES
from kaligen.measure.histogram import Histogram
from kaligen.report.document import Finding, Tone
from kaligen.report.doubts import doubt_findings
from kaligen.report.wording import counted, listed, number, percent, rate
from kaligen.simulate.results import Run, SourceRun

MOST_SOURCES_IN_FULL = 6

SPAWN_MODES = {
    "fresh": "each attempt is dealt a new stream of spawns",
    "fixed": "each attempt is dealt the level's own stream of spawns",
    "mixed": "some levels deal a new stream for each attempt, and others always their own",
}
CAUSES = {"board": "the board", "spawn_luck": "spawn luck", "player": "the player"}


def headline(run: Run) -> str:
    levels = sum(len(source.level_names) for source in run.sources)
    spawns = shared_spawns(source.spawns for source in run.sources)
    return (
        f"{counted(levels, 'level')}, {counted(run.games, 'game')} per level and player, "
        f"{spawns} spawns, seed {run.seed}"
    )


def findings(run: Run) -> list[Finding]:
    games = [*_losses(run), *_scores(run), *scores_below_zero(run)]
    return [*_difficulty(run), *level_findings(run), *games, *splits(run), *doubts(run)]


def level_findings(run: Run) -> list[Finding]:
    return [*_solvable(run), *_never_won(run), *_outliers(run), *_spikes(run)]


def level_label(run: Run, source: SourceRun, index: int) -> str:
    name = source.level_names[index]
    is_clear = len(run.sources) == 1 or name.startswith(f"{source.name}-") or name == source.name
    return name if is_clear else f"{name} of {source.name}"


def extremes(source: SourceRun, most: int) -> tuple[list[int], list[int]]:
    """The hardest levels and the easiest, with none in both. None if all were won as often."""
    rates, order = source.pooled_win_rates(), source.hardest_first()
    if rates.min() == rates.max():
        return [], []
    most = min(most, len(order) // 2)
    return (
        [index for index in order[:most] if rates[index] < rates.max()],
        [index for index in order[: -most - 1 : -1] if rates[index] > rates.min()],
    )


def _difficulty(run: Run) -> Iterator[Finding]:
    if len(run.sources) > MOST_SOURCES_IN_FULL:
        order = sorted(run.sources, key=lambda source: source.pooled_win_rates().mean())
        hardest, easiest = order[0], order[-1]
        yield Finding(
            f"On {hardest.name}, the hardest of {len(order):,} sources, {_wins(hardest)}."
        )
        yield Finding(f"On {easiest.name}, the easiest, {_wins(easiest)}.")
    else:
        yield from (Finding(f"On {source.name}, {_wins(source)}.") for source in run.sources)


def _wins(source: SourceRun) -> str:
    players = list(source.tallies)
    if len(players) > 4:
        players.sort(key=lambda player: source.tallies[player].wins)
        weakest, strongest = players[0], players[-1]
        return (
            f"win rates run from {rate(source.win_rate(weakest))} for {weakest} "
            f"to {rate(source.win_rate(strongest))} for {strongest}"
        )
    first = f"{players[0]} wins {rate(source.win_rate(players[0]))} of its games"
    return listed([first, *(f"{player} {rate(source.win_rate(player))}" for player in players[1:])])


def _solvable(run: Run) -> Iterator[Finding]:
    searched = [source for source in run.sources if source.verdicts is not None]
    if not searched:
        return
    counts = sum((Counter(source.verdict_counts()) for source in searched), Counter[str]())
    levels, solved = counts.total(), counts["solved"]
    if solved == levels:
        every = "The level" if levels == 1 else f"Each of the {levels:,} levels"
        yield Finding(f"{every} is solvable: a win was found on its own seed.", "good")
        return
    share = f"{solved:,} of {counted(levels, 'level')} ({percent(solved / levels)})"
    yield Finding(f"{share} {'is' if solved == 1 else 'are'} known to be solvable.")
    sentences: dict[str, tuple[str, Tone]] = {
        "impossible": ("Proved impossible on {} own seed: {}.", "bad"),
        "unknown": ("Neither solved nor proved impossible on {} own seed: {}.", "warning"),
    }
    for verdict, (sentence, tone) in sentences.items():
        names = [
            level_label(run, source, index)
            for source in searched
            for index, each in enumerate(source.verdicts or ())
            if each.verdict == verdict
        ]
        if names:
            whose = "its" if len(names) == 1 else "their"
            yield Finding(sentence.format(whose, listed(names, 3)), tone)


def _never_won(run: Run) -> Iterator[Finding]:
    games = run.games * len(run.players)
    names = [
        level_label(run, source, index)
        for source in run.sources
        for index in (source.pooled_win_rates() == 0).nonzero()[0].tolist()
    ]
    if names and games >= FEW_GAMES:
        these = "1 level was" if len(names) == 1 else f"{len(names):,} levels were"
        yield Finding(f"{these} never won in {games:,} games: {listed(names, 3)}.", "warning")


def _outliers(run: Run) -> Iterator[Finding]:
    ends = [
        (float(source.pooled_win_rates()[index]), level_label(run, source, index))
        for source in run.sources
        for order in [source.hardest_first()]
        for index in (order[0], order[-1])
    ]
    (low, hardest), (high, easiest) = (pick(ends, key=lambda end: end[0]) for pick in (min, max))
    if low < high:
        games = "games by all players" if len(run.players) > 1 else "games"
        yield Finding(
            f"The hardest level is {hardest}, won in {percent(low)} of {games}, "
            f"and the easiest is {easiest} ({percent(high)})."
        )


def _spikes(run: Run) -> Iterator[Finding]:
    names = [
        f"{level_label(run, source, index)} (number {index + 1:,})"
        for source in run.sources
        for index in dict.fromkeys(spike.index for spike in source.spikes)
    ]
    if names:
        spikes = counted(len(names), "difficulty spike")
        yield Finding(
            f"{spikes}, far harder than the levels around: {listed(names, 3)}.", "warning"
        )


def _losses(run: Run) -> Iterator[Finding]:
    tallies = [tally for source in run.sources for tally in source.tallies.values()]
    lost = sum(tally.games - tally.wins for tally in tallies)
    if not lost:
        return
    stuck = sum(tally.count("stuck") for tally in tallies)
    close = sum(
        int(tally.squares_left.counts[tally.squares_left.values <= 2].sum()) for tally in tallies
    )
    ending = "with no legal move" if 2 * stuck >= lost else "at the move limit"
    yield Finding(
        f"Of {counted(lost, 'lost game')}, {percent(max(stuck, lost - stuck) / lost)} ended "
        f"{ending}, and {percent(close / lost)} came within two target squares of a win."
    )


def _win_scores(source: SourceRun) -> Histogram:
    return sum((tally.win_scores for tally in source.tallies.values()), Histogram())


def _scores(run: Run) -> Iterator[Finding]:
    medians = [
        number(wins.percentile(50)) + (f" on {source.name}" if len(run.sources) > 1 else "")
        for source in run.sources
        if (wins := _win_scores(source)).total
    ]
    if medians and len(run.sources) <= MOST_SOURCES_IN_FULL:
        players = "Over all players, the" if len(run.players) > 1 else "The"
        yield Finding(f"{players} median win scores {listed(medians, MOST_SOURCES_IN_FULL)}.")


def scores_below_zero(run: Run) -> Iterator[Finding]:
    """A negative score beside a high win rate looks like a fault until it is explained."""
    names = [
        source.name
        for source in run.sources
        for wins in [_win_scores(source)]
        if 2 * wins.counts[wins.values < 0].sum() > wins.total
    ]
    if names:
        yield Finding(
            f"Most wins on {listed(names, 3)} score below zero: "
            "their moves cost more (score.move) than they earn."
        )


def splits(run: Run) -> Iterator[Finding]:
    for source in run.sources[:MOST_SOURCES_IN_FULL]:
        if source.skill_curve and source.skill_curve.shares:
            shares = source.skill_curve.shares.items()
            parts = [f"{percent(share.value)} to {CAUSES[cause]}" for cause, share in shares]
            yield Finding(
                f"Among players from novice to greedy, winning on {source.name} is due "
                f"{listed(parts)}."
            )


def doubts(run: Run) -> list[Finding]:
    """Every reason to distrust the figures."""
    return doubt_findings(run.caveats, name_places=len(run.sources) > 1)
