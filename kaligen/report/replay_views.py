"""Replays as `kaligen replay` shows them: in a terminal, or on a page with the viewer."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.text import Text

from kaligen import wording
from kaligen.drawing.text import board_text, key_texts, turning_text
from kaligen.engine.game import Game, Step
from kaligen.formats.problems import printable
from kaligen.formats.replay import Replay, play_replay
from kaligen.report.document import Replays, Report, Section, ShownReplay

MAX_REPLAYS_A_PAGE = 2000

_ROW = "{:>4}  {:<8} {:>7} {:>5} {:>7} {:>9}"
_BONUSES = {"win": "the win", "spare_moves": "spare moves"}


def replay_page(replays: Sequence[Replay]) -> str:
    from kaligen.report.page import page

    sections = [Section("", [Replays([ShownReplay(each, replay_title(each)) for each in replays])])]
    if len(replays) > 1:
        return page(Report(wording.counted(len(replays), "replay"), sections=sections))
    return page(Report(replays[0].level.name, _facts(replays[0]), sections=sections))


def replay_texts(replays: Sequence[Replay]) -> Iterator[Text]:
    """Each game's first board, its actions and its last board."""
    for replay in replays:
        game = Game(replay.level, replay.seed)
        yield Text(printable(replay_title(replay)), "bold")
        yield board_text(game) + "\n"
        totals: Counter[str] = Counter()
        rows = []
        for number, action in enumerate(replay.moves, 1):
            step = game.play(action)
            totals.update(step.scored)
            rows.append(_row(number, step, game.score))
        if point := replay.turning_point:
            rows[point.action - 1] += "  <- turning point"
        if rows:
            yield Text(_ROW.format("", "action", "cleared", "chain", "spawned", "score"), "dim")
            yield Text("\n".join(rows) + "\n")
            yield board_text(game) + "\n"
        if point:
            yield Text(turning_text(replay, point))
            yield board_text(play_replay(replay, point.action - 1)) + "\n"
        # A win's bonus is in the last row's score, but has no column of its own.
        if bonuses := [
            f"{totals[key]:,} for {why}" for key, why in _BONUSES.items() if totals[key]
        ]:
            yield Text(f"The last action's points include {wording.listed(bonuses)}.")
        yield Text(_outcome(game) + "\n", "bold")
    yield from key_texts([replay.level for replay in replays])


def _row(number: int, step: Step, score: int) -> str:
    cleared = len(step.cleared) + len(step.removed) + len(step.spawn_cleared)
    counts = (count or "" for count in (cleared, step.link, len(step.spawned)))
    return _ROW.format(number, step.action, *counts, wording.number(score))


def _outcome(game: Game) -> str:
    moves, left = wording.counted(game.moves, "move"), wording.counted(game.targets_left, "target")
    return f"{game.status}: score {wording.number(game.score)}, {moves}, {left} left"


def replay_title(replay: Replay) -> str:
    return f"{replay.level.name}: {_facts(replay)}"


def _facts(replay: Replay) -> str:
    facts = [
        replay.player,
        replay.game is not None and f"game {replay.game}",
        f"seed {replay.seed}",
        replay.from_move is not None and f"taken over after action {replay.from_move}",
        replay.used_undo and "undo used",
        replay.used_hint and "hint used",
    ]
    return ", ".join(fact for fact in facts if fact)
