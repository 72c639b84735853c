"""What each knot, piece and target is worth."""

from collections.abc import Iterator, Sequence

from kaligen import wording
from kaligen.balance.analyze.method import Analysis
from kaligen.balance.analyze.squares import SquareMap, Thing
from kaligen.balance.search.edits import thing_name
from kaligen.drawing.marks import SquareMark
from kaligen.report.document import Block, Finding, Gallery, GalleryBoard, Section, Table

_MOST_SENTENCES = 5
_MOST_NAMED = 3


def findings(maps: Sequence[SquareMap], analysis: Analysis) -> Iterator[Finding]:
    if len(maps) < (levels := len(analysis.request.source)):
        yield Finding(
            f"Squares are mapped on {len(maps):,} of {levels:,} levels, those won least often. "
            "For others, use --only squares and --level."
        )
    if len(maps) > _MOST_SENTENCES:
        marked = sum(bool(each.clear) for each in maps)
        yield Finding(
            f"On {marked} of {len(maps)} levels, something is shown to change the win rate."
        )
    else:
        yield from (Finding(_sentence(each)) for each in maps)
    if any(each.level.spawns == "fixed" for each in maps):
        yield Finding(
            "With fixed spawns, taking a thing away also changes where every later piece lands. "
            "Its worth holds only for that seed; --set spawns=fresh gives it for any.",
            "warning",
        )


def _sentence(mapped: SquareMap) -> str:
    if not mapped.clear:
        return (
            f"On {mapped.level.name}, no knot, piece or target is shown to change the win rate, "
            f"in {wording.counted(mapped.games, 'game')} without each."
        )
    worths = [f"{_name(thing, mapped)} ({_points(worth.value)})" for thing, worth in mapped.clear]
    return (
        f"What changes the win rate on {mapped.level.name}, in points: "
        f"{wording.listed(worths, _MOST_NAMED)}."
    )


def section(maps: Sequence[SquareMap]) -> Section:
    blocks: list[Block] = [
        "A thing's worth is the win rate with it less that without it, on the same seeds. Green "
        "helps the player, and red hinders. What is unmarked is not shown to matter.",
        Gallery([_board(each) for each in maps], large=True),
    ]
    rows = [
        [each.level.name, _name(thing, each), wording.rate_change(worth)]
        for each in maps
        for thing, worth in each.clear
    ]
    if rows:
        blocks.append(Table(["level", "what", "worth"], rows))
    for each in maps:
        # A level cannot do without its only target, which needs no remark.
        untried = [_name(thing, each) for thing in each.things if not thing.worth]
        if untried and len(each.level.targets) > 1:
            blocks.append(
                f"Not tried on {each.level.name}: {wording.listed(untried)}. Without it, a group "
                "would be complete at the start."
            )
    return Section("What is each square worth?", blocks)


def _board(mapped: SquareMap) -> GalleryBoard:
    largest = max((abs(worth.value) for _, worth in mapped.clear), default=1)
    marks = [
        SquareMark(
            thing.squares,
            f"target {_points(worth.value)}" if thing.kind == "target" else _points(worth.value),
            "good" if worth.value > 0 else "bad",
            # A deep tint, or a target's under a piece's, would hide what stands on the square.
            0 if thing.kind == "target" else abs(worth.value) / largest / 2,
        )
        # Targets go first, so that the pieces on them are marked on top.
        for thing, worth in sorted(mapped.clear, key=lambda pair: pair[0].kind != "target")
    ]
    games = wording.counted(mapped.games, "game")
    caption = f"Won {wording.rate(mapped.win_rate)}; {games} without each thing."
    return GalleryBoard(mapped.level, mapped.level.name, caption, marks)


def _name(thing: Thing, mapped: SquareMap) -> str:
    if thing.kind == "target":
        return f"the target at {thing.squares[0]}"
    _, noun = thing_name(thing.letters, mapped.level.theme).split(" ", 1)
    return f"the {noun} at {thing.squares[0]}"


def _points(worth: float) -> str:
    return wording.signed(100 * worth, 0 if abs(worth) >= 0.01 else 1)
