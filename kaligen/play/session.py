"""One person's sitting: the levels, and the game in hand on each."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from kaligen.engine.game import Game
from kaligen.engine.level import MAX_SEED
from kaligen.engine.seeds import Seed, seed_key
from kaligen.errors import InputError
from kaligen.formats.level_data import content_hash
from kaligen.formats.limits import MAX_NAME_LENGTH
from kaligen.formats.replay import Replay
from kaligen.formats.replay_model import Rating
from kaligen.formats.values import Words
from kaligen.play.attempt import Attempt
from kaligen.play.replay_folder import Listing, ReplayFolder, SavedGame
from kaligen.play.starts import Start
from kaligen.players import load_player
from kaligen.players.games import choose_action
from kaligen.store.places import check_writable

HINT_PLAYER = "expert"
"""As in an exported file. `planner` may put off a win that it sees until the moves run out."""


def open_replay_folder(parent: Path, player: str) -> ReplayFolder:
    """Refuse now a name or a folder under which no game could be saved."""
    try:
        replays = ReplayFolder(parent, Words(MAX_NAME_LENGTH).read(player))
    except ValueError as error:
        raise InputError(f"--name: {error}") from None
    check_writable(replays.folder, folder=True)
    return replays


class Session:
    """Levels are known by their index in `starts`."""

    def __init__(
        self, starts: Sequence[Start], replays: ReplayFolder, seed: Seed = 0, *, helps: bool = True
    ) -> None:
        self.helps = helps
        self.starts = starts
        self.replays = replays
        self.index = 0
        self.save_problem: str | None = None
        self._run_seed = seed
        self._attempts: dict[int, Attempt] = {}
        self._restarted: set[int] = set()
        self._unsaved: list[Attempt] = []
        self._begin()

    @property
    def start(self) -> Start:
        return self.starts[self.index]

    @property
    def attempt(self) -> Attempt:
        return self._attempts[self.index]

    @property
    def game(self) -> Game:
        return self.attempt.game

    def restart(self) -> None:
        if (saved := self.attempt.saved) and not self.attempt.is_over:
            # If the mark cannot be written, the game counts as given up in this sitting only.
            with suppress(OSError):
                saved.mark.touch()
        self._restarted.add(self.index)
        self._begin()

    def next_level(self) -> None:
        if self.index + 1 == len(self.starts):
            raise InputError("this is the last level")
        self.open_level(self.index + 1, resume=False)

    def open_level(self, index: int, *, resume: bool = True) -> None:
        """Go to a level. With `resume`, take up a game that an earlier sitting left unfinished."""
        if not 0 <= index < len(self.starts):
            raise InputError(f"there is no level {index + 1}; there are {len(self.starts)}")
        if resume and (found := self._resumed(index, self.replays.listing())):
            self._attempts[index] = found
        self.index = index
        if index not in self._attempts or self.attempt.is_over:
            self._begin()

    def rejoin(self, index: int, number: int) -> None:
        """Take up the game that a page shows from an earlier sitting, even if it has ended."""
        self.open_level(index)
        for saved in self.saved_games(index, self.replays.listing()):
            if saved.number == number and not self.attempt.is_begun and not saved.mark.exists():
                self._attempts[index] = Attempt.resumed(self.start.level, saved)

    def play(self, action: str, time: float | None = None) -> None:
        self.attempt.play(action, time)
        self._save()

    def rate(self, rating: Rating | None, note: str | None) -> None:
        attempt = self.attempt
        if not (attempt.is_begun or attempt.is_over):
            raise InputError("the game has not begun, so it cannot be rated")
        attempt.rating, attempt.note = rating, note
        self._save()

    def undo(self) -> None:
        self._check_help()
        attempt = self.attempt
        if attempt.previous is None:
            raise InputError("there is nothing to undo")
        if attempt.is_over and attempt.is_begun:
            # `calibrate` counts finished games, so this one keeps its file and a copy plays on.
            self._attempts[self.index] = attempt.branch(self._next_number())
        self.attempt.undo()
        self._save()

    def ask_for_hint(self) -> None:
        self._check_help()
        attempt = self.attempt
        if attempt.is_over:
            raise InputError("the game is over, so there is no hint")
        seed = seed_key(self._run_seed, "hint", len(self.game.history))
        attempt.hint = choose_action(load_player(HINT_PLAYER), self.game, seed)
        attempt.used_hint = True
        self._save()

    def level_to_resume(self) -> int | None:
        """Where an earlier sitting left off, until this one begins: after a win, the next level."""
        if self._restarted or len(self._attempts) > 1 or self.attempt.is_begun:
            return None
        listing = self.replays.listing()
        times = [listing.last_played(start.level) for start in self.starts]
        latest = times.index(max(times))
        if self._resumed(latest, listing):
            return latest
        games = self.saved_games(latest, listing)
        if games and games[-1].status == "won":
            return min(latest + 1, len(self.starts) - 1) or None
        return latest or None

    def moves_in_hand(self, index: int, listing: Listing) -> int | None:
        """How far the level's unfinished game has come, if it has one."""
        attempt = self._resumed(index, listing) or self._attempts.get(index)
        return attempt.game.moves if attempt and attempt.is_begun and not attempt.is_over else None

    def saved_games(self, index: int, listing: Listing) -> list[SavedGame]:
        """This person's saved games on the level that began as a new game on it would."""
        start = self.starts[index]
        return [
            saved
            for saved in listing.games(start.level)
            if saved.replay.player == self.replays.player
            and content_hash(saved.replay.level) == content_hash(start.level)
            and start.begins(saved.replay)
        ]

    def _check_help(self) -> None:
        if not self.helps:
            raise InputError("this playtest has no undo and no hints")

    def _resumed(self, index: int, listing: Listing) -> Attempt | None:
        """The level's last saved game if it is unfinished, and this sitting has no other."""
        own = self._attempts.get(index)
        if index in self._restarted or (own and own.is_begun):
            return None
        games = self.saved_games(index, listing)
        if not games or games[-1].status != "playing" or games[-1].mark.exists():
            return None
        try:
            attempt = Attempt.resumed(self.starts[index].level, games[-1])
        except InputError:
            return None
        return None if attempt.is_over else attempt

    def _begin(self) -> None:
        start, number = self.start, self._next_number()
        level, seed, taken_over = start.level, start.seed, start.taken_over
        if seed is None:
            purpose = ("play", self.replays.player, level.name, level.seed, number)
            seed = seed_key(self._run_seed, *purpose) & MAX_SEED
        from_move = None if taken_over is None else len(taken_over)
        self._attempts[self.index] = Attempt(level, seed, number, taken_over or (), from_move)
        self._inherit_hints()

    def _next_number(self) -> int:
        # Counting on from the saved games keeps a later sitting from meeting the same spawns.
        level, last = self.start.level, self._attempts.get(self.index)
        saved = self.replays.listing().last_number(level)
        return self.replays.free_number(level, after=max(saved, last.number if last else 0))

    def _inherit_hints(self) -> None:
        """Mark the game as hinted if an earlier one with the same board and spawns had a hint."""
        attempt = self.attempt
        level = attempt.level
        earlier: list[Replay | Attempt] = [*self._unsaved]
        earlier += [each.replay for each in self.replays.listing().games(level)]
        attempt.used_hint = attempt.used_hint or any(
            (each.seed, each.level.board, each.level.targets)
            == (attempt.seed, level.board, level.targets)
            for each in earlier
            if each.used_hint
        )

    def _save(self) -> None:
        """Save the game. If that fails, as on a full disk, the next action tries again."""
        self._inherit_hints()
        owed, self._unsaved, self.save_problem = [*self._unsaved, self.attempt], [], None
        for attempt in dict.fromkeys(owed):
            try:
                attempt.save(self.replays)
            except (OSError, InputError) as error:
                self._unsaved.append(attempt)
                self.save_problem = f"The game could not be saved: {error}"
