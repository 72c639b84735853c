"""Who earns which rank, and what is wrong with a level's ranks, for any report."""

from collections.abc import Iterator, Mapping, Sequence

from kaligen import wording
from kaligen.measure.ranks import RankCounts, RankReversal, tells_ranks_apart
from kaligen.report.colours import player_colours
from kaligen.report.document import Cell, Finding, Table

WHAT_RANKS_ARE = (
    "Ranks are the stars that a win earns: the highest whose threshold its score reaches."
)


def thresholds_text(thresholds: Sequence[float]) -> str:
    return " / ".join(f"{score:,}" for score in thresholds) or wording.MISSING


def shares_text(counts: RankCounts, index: int, ranks: int) -> str:
    """80% / 41% / 9%: how often each of a level's ranks is earned."""
    return " / ".join(map(wording.percent, counts.shares(index)[:ranks])) or wording.MISSING


def ranks_table(
    counts: Mapping[str, RankCounts], thresholds: Sequence[Sequence[int]], title: str = ""
) -> Table:
    """A row for each player. Each rank's share is over the levels that have that rank."""
    colours, ranks = player_colours(counts), range(max(map(len, thresholds)))
    levels = [sum(len(own) > rank for own in thresholds) for rank in ranks]
    rows: list[list[str | Cell]] = [
        [
            Cell(player, colour=colours[player]),
            *(wording.percent(own.earned[:, n].sum() / (own.games * levels[n])) for n in ranks),
        ]
        for player, own in counts.items()
    ]
    note = f"{WHAT_RANKS_ARE} Each share is of all games, and counts the higher ranks too."
    return Table(["Player", *(f"Rank {rank + 1}" for rank in ranks)], rows, title, note)


def rank_warnings(
    names: Sequence[str],
    thresholds: Sequence[Sequence[int]],
    reversals: Sequence[RankReversal],
    idle: Sequence[int] = (),
) -> Iterator[Finding]:
    """`names` and `thresholds` are by the levels' index. `idle` is what `idle_ranks` gives."""
    pairs = zip(names, thresholds, strict=True)
    if alike := [name for name, own in pairs if not tells_ranks_apart(own)]:
        yield Finding(
            f"{wording.counted(len(alike), 'level')} cannot tell all ranks apart, because the wins "
            f"score too much alike: {wording.listed(alike)}. Some thresholds there are equal.",
            "warning",
        )
    if idle:
        yield Finding(
            f"On {wording.counted(len(idle), 'level')} every win earned the same rank, so the "
            f"thresholds do not suit the scores: {wording.listed([names[at] for at in idle])}.",
            "warning",
        )
    if reversals:
        cases = [
            f"{names[it.index]} (rank {it.rank}: {it.stronger} "
            f"{wording.percent(it.stronger_share)}, {it.weaker} {wording.percent(it.weaker_share)})"
            for it in reversals
        ]
        levels = wording.counted(len(cases), "level")
        yield Finding(f"Better play earns less on {levels}: {wording.listed(cases, 3)}.", "warning")
