"""Why games are lost."""

from collections.abc import Iterator

import numpy as np

from kaligen import wording
from kaligen.balance.analyze.losses import CauseOfLosses, Losses
from kaligen.balance.analyze.method import Analysis
from kaligen.drawing.text import turning_text
from kaligen.formats.replay import replay_lines
from kaligen.measure.losses import CAUSE_WORDS, CAUSES
from kaligen.report.document import (
    Block,
    Bullets,
    Finding,
    Link,
    Replays,
    Section,
    ShownReplay,
    Table,
)
from kaligen.store.result_kinds import LOSSES_FILE

TITLE = "Why are games lost?"

_MOST_LEVELS = 15
# A rarer cause is in the table, but not in the sentence.
_LEAST_SHARE = 0.02


def findings(losses: Losses, player: str) -> Iterator[Finding]:
    if not losses.total:
        yield Finding(f"{player} lost no game.")
        return
    shares = [
        f"in {wording.percent(each.share)} {CAUSE_WORDS[each.cause]}"
        for each in losses.causes
        if each.share >= _LEAST_SHARE
    ]
    lost = wording.counted(losses.total, "loss", "losses")
    yield Finding(f"Of {player}'s {lost}, {wording.listed(shares, len(CAUSES))}.")
    if losses.played_on_by != player and any(each.turn for each in losses.causes):
        yield Finding(
            f"The chances at turning points are {losses.played_on_by}'s, because {player} is too "
            "slow to play on so many games."
        )


def section(losses: Losses, analysis: Analysis) -> Section:
    if not losses.total:
        return Section(TITLE, [])
    rows = [
        [CAUSE_WORDS[each.cause], wording.percent(each.share), wording.rate(each.rate)]
        for each in losses.causes
    ]
    blocks: list[Block] = [Table(["cause", "of losses", "of all games"], rows)]
    if len(losses.by_level) > 1 and not analysis.request.source.profile:
        blocks.append(_by_level(losses, analysis))
    blocks += [
        "Each cause has a loss of middling length to watch. Its turning point is the action after "
        f"which the chance of winning fell most, with {losses.played_on_by} playing on.",
        Bullets([_typical(each) for each in losses.causes]),
        Replays([ShownReplay(each.typical, _title(each)) for each in losses.causes]),
        Link("The typical losses, for kaligen replay", LOSSES_FILE),
    ]
    return Section(TITLE, blocks)


def extras(losses: Losses) -> dict[str, str]:
    lines = "".join(replay_lines(each.typical for each in losses.causes))
    return {LOSSES_FILE: lines} if lines else {}


def _by_level(losses: Losses, analysis: Analysis) -> Table:
    names, lost = analysis.request.source.names(), losses.by_level.sum(axis=1)
    shown = np.argsort(-lost, kind="stable")[: min(_MOST_LEVELS, np.count_nonzero(lost))]
    places = [CAUSES.index(each.cause) for each in losses.causes]
    rows = [
        [
            names[index],
            wording.percent(lost[index] / analysis.request.games),
            *(wording.percent(games / lost[index]) for games in losses.by_level[index, places]),
        ]
        for index in shown.tolist()
    ]
    columns = ["level", "lost", *(each.cause.replace("_", " ") for each in losses.causes)]
    note = "Causes are shares of the level's losses. levels.csv has every level."
    return Table(columns, rows, "The levels lost most often", note)


def _title(each: CauseOfLosses) -> str:
    return f"{CAUSE_WORDS[each.cause].capitalize()} ({each.typical.level.name})"


def _typical(each: CauseOfLosses) -> str:
    if point := each.typical.turning_point:
        return f"{_title(each)}. {turning_text(each.typical, point)}"
    if not each.was_searched:
        return f"{_title(each)}: games are too long to look for a turning point."
    return f"{_title(each)}: no single action is shown to have lowered the chance of winning."
