"""How two sources or runs differ in feel."""

from collections.abc import Iterator, Sequence

from kaligen import wording
from kaligen.balance.compare.method import Comparison, FeelDifference
from kaligen.figures import FIGURES
from kaligen.report.document import Block, Cell, Table
from kaligen.report.feel import FEEL_NOTE, not_counted


def feel_blocks(comparisons: Sequence[Comparison], *, brief: bool = False) -> Iterator[Block]:
    for each in comparisons:
        if each.feel:
            columns = ["Player", "Figure", "A", "B", "Change", "Beyond noise"]
            title = f"Feel of A: {each.first.label}, and B: {each.second.label}"
            yield Table(columns, [*map(_row, each.feel)], title, "" if brief else FEEL_NOTE)
        for side in (each.first, each.second):
            if not all(side.tallies[player].counts_feel for player in each.players):
                yield not_counted(side.label)


def _row(each: FeelDifference) -> list[str | Cell]:
    name, change = each.figure, each.change
    return [
        each.player,
        FIGURES[name].label.lower(),
        *(wording.figure(name, side) for side in (each.first, each.second)),
        wording.figure_change(name, change),
        Cell("yes", "warning") if change and change.is_significant else "no",
    ]
