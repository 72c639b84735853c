"""One person's sitting: the levels, the game in hand, and its saved replay."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kaligen.engine.game import Game
from kaligen.engine.level import MAX_SEED, Level
from kaligen.engine.seeds import Seed, seed_key
from kaligen.errors import InputError
from kaligen.formats.json_text import json_page
from kaligen.formats.limits import MAX_NAME_LENGTH
from kaligen.formats.quoting import safe_file_name
from kaligen.formats.replay import Replay, make_replay, replay_to_data
from kaligen.formats.values import Words
from kaligen.play.starts import Start
from kaligen.players import load_player
from kaligen.players.games import choose_action
from kaligen.store.output import Output
from kaligen.store.places import check_writable


@dataclass(frozen=True, slots=True)
class ReplayFolder:
    parent: Path
    player: str

    @property
    def folder(self) -> Path:
        return self.parent / safe_file_name(self.player)

    def free_number(self, level: Level, after: int) -> int:
        number = after + 1
        while self._path(level, number).exists():
            number += 1
        return number

    def save(self, replay: Replay, *, is_new: bool) -> Path | None:
        """None for a new game whose number another sitting has taken meanwhile."""
        path = self._path(replay.level, replay.game or 0)
        with Output(force=True) as output:
            file = output.file(path)
            if is_new and path.exists():
                return None
            file.write(json_page(replay_to_data(replay)))
        return path

    def _path(self, level: Level, number: int) -> Path:
        return self.folder / f"{safe_file_name(level.name)}-game-{number:03}.json"


def open_replay_folder(parent: Path, player: str) -> ReplayFolder:
    """Refuse now a name or a folder under which no game could be saved."""
    try:
        replays = ReplayFolder(parent, Words(MAX_NAME_LENGTH).read(player))
    except ValueError as error:
        raise InputError(f"--name: {error}") from None
    check_writable(replays.folder, folder=True)
    return replays


HINT_PLAYER = "planner"


class Session:
    previous: Game | None
    """The game before its last action."""
    hint: str | None

    def __init__(self, starts: Sequence[Start], replays: ReplayFolder, seed: Seed = 0) -> None:
        self.starts = starts
        self.replays = replays
        self.index = 0
        self._run_seed = seed
        self._attempt = 0
        self.restart()

    @property
    def start(self) -> Start:
        return self.starts[self.index]

    def restart(self) -> None:
        level = self.start.level
        # Counting on from the saved games keeps a later sitting from meeting the same spawns.
        self._attempt = self.replays.free_number(level, after=self._attempt)
        self.seed = self._game_seed()
        taken_over = self.start.taken_over
        self._set_up(taken_over or ())
        self.used_undo = self.used_hint = False
        self.from_move = None if taken_over is None else len(taken_over)
        self.path: Path | None = None
        self.save_problem: str | None = None

    def next_level(self) -> None:
        if self.index + 1 == len(self.starts):
            raise InputError("this is the last level")
        self.index += 1
        self._attempt = 0
        self.restart()

    def play(self, action: str) -> None:
        self._advance(action)
        self._save()

    def undo(self) -> None:
        if self.previous is None:
            raise InputError("there is nothing to undo")
        self._set_up(self.game.history[:-1])
        self.used_undo = True
        if self.from_move:
            self.from_move = min(self.from_move, len(self.game.history))
        self._save()

    def ask_for_hint(self) -> None:
        if self.game.status != "playing":
            raise InputError("the game is over, so there is no hint")
        seed = seed_key(self._run_seed, "hint", len(self.game.history))
        self.hint = choose_action(load_player(HINT_PLAYER), self.game, seed)
        self.used_hint = True
        if self.path:
            self._save()

    def _game_seed(self) -> int:
        if self.start.seed is not None:
            return self.start.seed
        level = self.start.level
        purpose = ("play", self.replays.player, level.name, level.seed, self._attempt)
        return seed_key(self._run_seed, *purpose) & MAX_SEED

    def _set_up(self, actions: Sequence[str]) -> None:
        self.game = Game(self.start.level, self.seed)
        self.previous = self.hint = None
        for action in actions[:-1]:
            self.game.play(action)
        if actions:
            self._advance(actions[-1])

    def _advance(self, action: str) -> None:
        before = self.game.copy()
        self.game.play(action)
        self.previous = before
        self.hint = None

    def _save(self) -> None:
        """A full disk must not end the game: the next action saves all of it again."""
        level = self.game.level
        try:
            replay = make_replay(
                level,
                self.seed,
                self.game.history,
                player=self.replays.player,
                game=self._attempt,
                used_undo=self.used_undo,
                used_hint=self.used_hint,
                from_move=self.from_move,
            )
            while not (path := self.replays.save(replay, is_new=self.path is None)):
                self._attempt += 1
                replay = replace(replay, game=self._attempt)
            self.path = path
            self.save_problem = None
        except (OSError, InputError) as error:
            self.save_problem = f"The game could not be saved: {error}"
