"""What a run found, in plain sentences."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby

from kaligen.generate.sources import shared_spawns
from kaligen.measure.histogram import Histogram
from kaligen.measure.intervals import Estimate
from kaligen.measure.losses import CAUSE_WORDS, LossCause
from kaligen.measure.skill import Shares, luck_share
from kaligen.measure.stalls import IDLE_MOVES
from kaligen.measure.warnings import MANY_TIMEOUTS
from kaligen.report.document import Finding
from kaligen.report.warnings import warning_findings
from kaligen.simulate.report.level_findings import level_findings, mentions_by_name
from kaligen.simulate.results import Run, SourceRun
from kaligen.wording import counted, listed, number, percent, rate

MOST_SOURCES_IN_FULL = 6
LEAST_TOLD_SHARE = 0.02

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
    games = [*_losses(run), *causes(run), *meant_limits(run), *_scores(run)]
    later = [*scores_below_zero(run), *splits(run), *precision(run), *run_warnings(run)]
    return [*_difficulty(run), *level_findings(run), *games, *later]


def _difficulty(run: Run) -> Iterator[Finding]:
    if len(run.sources) > MOST_SOURCES_IN_FULL:
        order = sorted(run.sources, key=lambda source: source.pooled_win_rates().mean())
        hardest, easiest = order[0], order[-1]
        rates = [source.pooled_win_rates().mean() for source in order]
        first, last = (
            "the" if rates.count(end) == 1 else f"one of the {rates.count(end):,} joint"
            for end in (rates[0], rates[-1])
        )
        among = f"{first} hardest of {len(order):,} sources"
        yield Finding(f"On {hardest.name}, {among}, {_wins(hardest)}.")
        yield Finding(f"On {easiest.name}, {last} easiest, {_wins(easiest)}.")
    else:
        yield from (Finding(f"On {source.name}, {_wins(source)}.") for source in run.sources)


def _wins(source: SourceRun) -> str:
    players = list(source.tallies)
    if len(players) > 4:
        players.sort(key=lambda player: source.tallies[player].wins)
        weakest, strongest = players[0], players[-1]
        least, most = (
            listed([it for it in players if source.tallies[it].wins == source.tallies[end].wins], 3)
            for end in (weakest, strongest)
        )
        if least == most:
            return f"every player wins {rate(source.win_rate(weakest))} of its games"
        return (
            f"win rates run from {rate(source.win_rate(weakest))} for {least} "
            f"to {rate(source.win_rate(strongest))} for {most}"
        )
    first = f"{players[0]} wins {rate(source.win_rate(players[0]))} of its games"
    return listed([first, *(f"{player} {rate(source.win_rate(player))}" for player in players[1:])])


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


def causes(run: Run) -> Iterator[Finding]:
    tallies = (tally for source in run.sources for tally in source.tallies.values())
    lost = sum((Counter(tally.loss_causes()) for tally in tallies), Counter[LossCause]())
    shares = [
        f"{CAUSE_WORDS[cause]} ({percent(games / lost.total())})"
        for cause, games in lost.most_common()
        if games >= LEAST_TOLD_SHARE * lost.total()
    ]
    if shares:
        yield Finding(f"Games were lost because {listed(shares, len(shares))}.")


def meant_limits(run: Run) -> Iterator[Finding]:
    """Games that run out of moves on the way to a win are part of a level's difficulty."""
    shares = [
        (
            tally.value("timeout_rate") - stalls,
            player + f" on {source.name}" * (len(run.sources) > 1),
        )
        for source in run.sources
        for player, tally in source.tallies.items()
        if (stalls := tally.stall_rate) is not None
    ]
    ranked = sorted(shares, reverse=True)
    if many := [f"{percent(share)} for {who}" for share, who in ranked if share >= MANY_TIMEOUTS]:
        yield Finding(
            "The move limit is part of the difficulty. These shares of games reached it with no "
            f"spell of {IDLE_MOVES} idle moves: {listed(many, 3)}."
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
        if not (curve := source.skill_curve) or not curve.shares:
            continue
        if not curve.player_shares:
            parts = [
                f"{percent(it.value)} to {CAUSES[cause]}" for cause, it in curve.shares.items()
            ]
            yield Finding(
                f"Among players from novice to greedy, winning on {source.name} is due "
                f"{listed(parts)}."
            )
        elif own := {player: shares for player, shares in curve.player_shares.items() if shares}:
            yield Finding(_luck_text(source, own))


def _luck_text(source: SourceRun, own: dict[str, Shares]) -> str:
    def each(share: Callable[[Shares], Estimate]) -> str:
        return listed([f"{percent(share(it).value)} for {player}" for player, it in own.items()])

    spawns = each(lambda shares: shares["spawn_luck"])
    if len(source.level_names) == 1:
        return (
            f"On {source.name}, the stream of spawns decides this share of a game: {spawns}. "
            "The rest is the player's own chance choices."
        )
    return (
        f"On {source.name}, luck's share in a game is {each(luck_share)}, and the level decides "
        f"the rest. The stream of spawns alone accounts for {spawns}."
    )


def precision(run: Run) -> Iterator[Finding]:
    if not (asked := run.options.get("precision")):
        return
    reach = max(it.win_rate(player).reach for it in run.sources for player in run.players)
    aim = f"{100 * asked:g} {'point' if asked == 0.01 else 'points'}"
    if reach <= asked:
        yield Finding(f"Every win rate's interval is within {aim} of it, as asked.", "good")
    else:
        yield Finding(
            f"An interval reaches {100 * reach:.3g} points from its win rate, past the {aim} asked "
            "for: the games varied more than the pilot's did. Ask for a little less.",
            "warning",
        )


def run_warnings(run: Run) -> list[Finding]:
    """Every reason to distrust the figures."""
    found = warning_findings(run.warnings, name_places=len(run.sources) > 1)
    return [
        replace(finding, mentions=mentions_by_name(run, alike))
        for finding, (_, alike) in zip(
            found, groupby(run.warnings, lambda it: it.kind), strict=True
        )
    ]
