"""What a run found about single levels. On the page, each name opens its level."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from kaligen.drawing.marks import Tone
from kaligen.measure.ranks import idle_ranks, tells_ranks_apart
from kaligen.measure.warnings import FEW_GAMES, FigureWarning
from kaligen.report.document import Finding, Mention
from kaligen.report.ranks import rank_warnings
from kaligen.simulate.results import Run, SourceRun
from kaligen.wording import counted, listed, percent

MOST_NAMED = 3
# No sentence names this many levels, so each name that is printed gets its link.
_MOST_MENTIONS = 10


def level_findings(run: Run) -> list[Finding]:
    return [*_solvable(run), *_never_won(run), *_outliers(run), *_spikes(run), *_ranks(run)]


def level_label(run: Run, source: SourceRun, index: int) -> str:
    name = source.level_names[index]
    is_clear = len(run.sources) == 1 or name.startswith(f"{source.name}-") or name == source.name
    return name if is_clear else f"{name} of {source.name}"


def mention(run: Run, source: SourceRun, index: int) -> Mention:
    return Mention(level_label(run, source, index), run.sources.index(source), index)


def mentions_by_name(run: Run, warnings: Iterable[FigureWarning]) -> list[Mention]:
    """Links to the levels that the warnings name, the worst first."""
    sources = {source.name: number for number, source in enumerate(run.sources)}
    return [
        Mention(name, number, run.sources[number].level_names.index(name))
        for warning in sorted(warnings, key=lambda it: it.value, reverse=True)
        for number in [sources[warning.where]]
        for name in warning.levels[:MOST_NAMED]
    ]


def _names(levels: Sequence[Mention]) -> str:
    return listed([level.text for level in levels], MOST_NAMED)


def extremes(source: SourceRun, most: int) -> tuple[list[int], list[int]]:
    """The hardest levels and the easiest, with none in both. If all tie, both lists are empty."""
    rates, order = source.pooled_win_rates(), source.hardest_first()
    if rates.min() == rates.max():
        return [], []
    most = min(most, len(order) // 2)
    return (
        [index for index in order[:most] if rates[index] < rates.max()],
        [index for index in order[: -most - 1 : -1] if rates[index] > rates.min()],
    )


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
        found = [
            mention(run, source, index)
            for source in searched
            for index, each in enumerate(source.verdicts or ())
            if each.verdict == verdict
        ]
        if found:
            whose = "its" if len(found) == 1 else "their"
            yield Finding(sentence.format(whose, _names(found)), tone, found[:MOST_NAMED])


def _never_won(run: Run) -> Iterator[Finding]:
    if (games := run.games * len(run.players)) < FEW_GAMES:
        return
    found = [
        mention(run, source, index)
        for source in run.sources
        for index in (source.pooled_win_rates() == 0).nonzero()[0].tolist()
    ]
    if found:
        these = "1 level was" if len(found) == 1 else f"{len(found):,} levels were"
        text = f"{these} never won in {games:,} games: {_names(found)}."
        yield Finding(text, "warning", found[:MOST_NAMED])


def _outliers(run: Run) -> Iterator[Finding]:
    rates = [source.pooled_win_rates() for source in run.sources]
    low, high = min(each.min() for each in rates), max(each.max() for each in rates)
    if low == high:
        return
    hardest, easiest = _won_as_often(run, low), _won_as_often(run, high)[::-1]
    games = "games by all players" if len(run.players) > 1 else "games"
    first = "level is {}, won" if len(hardest) == 1 else "levels are {}, each won"
    last = "is {} ({})" if len(easiest) == 1 else "are {} ({} each)"
    yield Finding(
        f"The hardest {first.format(_names(hardest))} in {percent(low)} of {games}, "
        f"and the easiest {last.format(_names(easiest), percent(high))}.",
        mentions=[*hardest[:MOST_NAMED], *easiest[:MOST_NAMED]],
    )


def _won_as_often(run: Run, rate: float) -> list[Mention]:
    """The levels with this win rate. As in the page's table, more unfilled squares come first."""
    tied = [
        (-left[index], number, index)
        for number, source in enumerate(run.sources)
        for left in [source.pooled("squares_left")]
        for index in (source.pooled_win_rates() == rate).nonzero()[0].tolist()
    ]
    return [mention(run, run.sources[number], index) for _, number, index in sorted(tied)]


def _spikes(run: Run) -> Iterator[Finding]:
    found = [
        mention(run, source, index)
        for source in run.sources
        for index in dict.fromkeys(spike.index for spike in source.spikes)
    ]
    if found:
        spikes = counted(len(found), "difficulty spike")
        names = listed([f"{it.text} ({_spike_place(run, it)})" for it in found], MOST_NAMED)
        text = f"{spikes}, far harder than the levels around: {names}."
        yield Finding(text, "warning", found[:MOST_NAMED])
    planned = [
        level
        for source in run.sources
        for index in dict.fromkeys(spike.index for spike in source.planned_spikes)
        if (level := mention(run, source, index)) not in found
    ]
    if planned:
        text = f"Harder than the levels around, as the campaign's plan asked: {_names(planned)}."
        yield Finding(text, mentions=planned[:MOST_NAMED])


def _spike_place(run: Run, level: Mention) -> str:
    """A campaign follows its curve for one player, so there it matters who met the spike."""
    source, place = run.sources[level.source], f"number {level.index + 1:,}"
    if source.plan is None:
        return place
    return f"{place}, for {listed([it.player for it in source.spikes if it.index == level.index])}"


def _ranks(run: Run) -> Iterator[Finding]:
    for source in run.sources:
        levels = [mention(run, source, index) for index in range(len(source.ranks))]
        alike = (it for it in levels if not tells_ranks_apart(source.ranks[it.index]))
        backwards = (levels[each.index] for each in source.rank_reversals)
        named = [*[*alike][:_MOST_MENTIONS], *[*backwards][:_MOST_MENTIONS]]
        idle = idle_ranks(source.tallies.values(), source.ranks)
        named += [levels[index] for index in idle[:_MOST_MENTIONS]]
        names = [it.text for it in levels]
        for each in rank_warnings(names, source.ranks, source.rank_reversals, idle):
            yield replace(each, mentions=named)
