"""Replays as `kaligen replay` shows them: in a terminal, or on a page with the viewer."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from kaligen.engine.game import Game
from kaligen.formats.problems import printable
from kaligen.formats.replay import Replay
from kaligen.report import wording
from kaligen.report.board.browser import replay_frames, viewer_css, viewer_js
from kaligen.report.board.text import board_text, key_text
from kaligen.report.document import Report, Section, Widget

MAX_REPLAYS_A_PAGE = 2000

_ROW = "{:>4}  {:<8} {:>7} {:>5} {:>7} {:>9}"


def replay_page(replays: Sequence[Replay]) -> str:
    from kaligen.report.document import asset
    from kaligen.report.page import fill, page

    games = [
        {"title": printable(_title(replay)), "frames": replay_frames(replay)} for replay in replays
    ]
    viewer = Widget(
        fill("replays.html", games=games),
        styles=[viewer_css(), asset("replays.css")],
        scripts=[viewer_js(), asset("replays.js")],
    )
    sections = [Section("", [viewer])]
    if len(replays) > 1:
        return page(Report(wording.counted(len(replays), "replay"), sections=sections))
    return page(Report(replays[0].level.name, _facts(replays[0]), sections=sections))


def replay_texts(replays: Sequence[Replay]) -> Iterator[Text]:
    """Each game's first board, its actions and its last board."""
    for replay in replays:
        game = Game(replay.level, replay.seed)
        yield Text(printable(_title(replay)), "bold")
        yield board_text(game) + "\n"
        if replay.moves:
            yield Text(_ROW.format("", "action", "cleared", "chain", "spawned", "score"), "dim")
            rows = [_row(game, number, action) for number, action in enumerate(replay.moves, 1)]
            yield Text("\n".join(rows) + "\n")
            yield board_text(game) + "\n"
        yield Text(_outcome(game) + "\n", "bold")
    yield from map(key_text, dict.fromkeys(replay.level.theme for replay in replays))


def _row(game: Game, number: int, action: str) -> str:
    step = game.play(action)
    cleared = len(step.cleared) + len(step.removed) + len(step.spawn_cleared)
    counts = (count or "" for count in (cleared, step.link, len(step.spawned)))
    return _ROW.format(number, step.action, *counts, wording.number(game.score))


def _outcome(game: Game) -> str:
    moves, left = wording.counted(game.moves, "move"), wording.counted(game.targets_left, "target")
    return f"{game.status}: score {wording.number(game.score)}, {moves}, {left} left"


def _title(replay: Replay) -> str:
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
