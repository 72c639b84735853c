"""Kali as a Gymnasium environment: `gymnasium.make("kaligen:Kali-v0")`."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kaligen.drawing.layout import single
from kaligen.drawing.position import position_of
from kaligen.drawing.text import board_text
from kaligen.engine.game import Game
from kaligen.engine.level import MAX_SEED, Level
from kaligen.engine.notation import SPECIAL_TEXT, parse_action, square_name
from kaligen.engine.seeds import seed_key
from kaligen.errors import IllegalActionError, InputError, InvalidActionError
from kaligen.formats.problems import shown, suggestion
from kaligen.formats.profile import Profile
from kaligen.generate import generate_levels
from kaligen.generate.loading import Playable, load_sources
from kaligen.generate.picks import pick_levels
from kaligen.generate.sources import Source
from kaligen.play.observation import COUNTER_LIMITS, PLANES, Observation, observe
from kaligen.play.registration import register_environment

try:
    import gymnasium
except ModuleNotFoundError as error:
    error.add_note('The environment needs the extra `gym`: pip install ".[gym]" in a clone.')
    raise

REWARDS = ("win", "score")
_RENDER_SCALE = 0.5
_PURPOSE = "gym"
_UNKNOWN_SEED = -1  # what Gymnasium gives as the seed once `np_random` has been assigned
_LEVEL_NUMBERS = 9999


@dataclass(frozen=True)
class Episodes:
    """Each episode takes one of the parts at random: a level, or a new level of a profile."""

    parts: Sequence[Profile | Level]
    sources: Sequence[Source] = ()

    @property
    def shape(self) -> tuple[int, int]:
        """The most rows and columns that a level can have."""
        heights, widths = zip(*map(_largest, self.parts), strict=True)
        return max(heights), max(widths)

    def level(self, seed: int, episode: int) -> Level:
        part = self.parts[seed_key(seed, _PURPOSE, "part", episode) % len(self.parts)]
        if isinstance(part, Level):
            return part
        return generate_levels(part, 1, seed, start=episode, purpose=_PURPOSE)[0]

    def picked(self, pick: object) -> Level:
        """The level with that name, or that number from 1, as `--level` would pick it."""
        names = [name for source in self.sources for name in source.names()]
        # `--level` also takes ranges and lists, but an episode needs one level.
        if isinstance(pick, str | int | np.integer) and (
            pick in names or not re.search("[:,]", str(pick))
        ):
            with suppress(InputError):
                if len(found := pick_levels(self.sources, [str(pick)])) == 1:
                    return found[0].levels()[0]
        allowed = f"the name of one level, such as {shown(names[0])}, or its number from 1"
        hint = suggestion(pick, names) if isinstance(pick, str) else ""
        raise InputError(f"options: level: found {pick!r}; allowed: {allowed}{hint}")


def _largest(part: Profile | Level) -> tuple[int, int]:
    if isinstance(part, Level):
        return part.height, part.width
    return part.board.height.high, part.board.width.high


def open_episodes(source: Playable, settings: Mapping[str, Any]) -> Episodes:
    parts: list[Profile | Level] = []
    sources = load_sources([source], count=1, settings=settings)
    for each in sources:
        parts += [each.profile] if each.profile else list(each)
    return Episodes(parts, sources)


class KaliEnv(gymnasium.Env[Observation, np.int64]):
    """One game an episode. Boards smaller than the source's largest lie in its top left corner."""

    metadata = {"render_modes": ["ansi", "rgb_array"], "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        source: Playable = "normal",
        settings: Mapping[str, Any] | None = None,
        reward: str = "win",
        render_mode: str | None = None,
    ) -> None:
        if reward not in REWARDS:
            raise InputError(f"reward: found {reward!r}; allowed: {', '.join(REWARDS)}")
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(f"render_mode: found {render_mode!r}; allowed: ansi, rgb_array")
        self.render_mode = render_mode
        self._reward = reward
        self._episodes = open_episodes(source, settings or {})
        self._height, self._width = self._episodes.shape
        self._squares = self._height * self._width
        self.action_space = gymnasium.spaces.Discrete(self._squares**2 + 1)
        self.observation_space: Any = gymnasium.spaces.Dict(
            board=gymnasium.spaces.Box(0, 1, (len(PLANES), *self._episodes.shape), np.int8),
            counters=gymnasium.spaces.Box(0, COUNTER_LIMITS, dtype=np.float32),
        )
        self._game: Game | None = None
        self._episode = 0
        self._illegal_actions = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """The one option is `level`: a name, or a number from 1."""
        if unknown := [key for key in options or {} if key != "level"]:
            raise InputError(f"options: found the key {unknown[0]!r}; allowed: level")
        pick = (options or {}).get("level")
        picked = None if pick is None else self._episodes.picked(pick)
        super().reset(seed=seed)
        self._episode = 0 if seed is not None or self._game is None else self._episode + 1
        # NumPy's generator may change between releases, so only its seed is used, if it has one.
        seed, episode = self.np_random_seed, self._episode
        if seed == _UNKNOWN_SEED:
            seed = int(self.np_random.bit_generator.random_raw())
            episode = seed % _LEVEL_NUMBERS
        level = picked or self._episodes.level(seed, episode)
        fresh_seed = seed_key(seed, "gym spawns", episode) & MAX_SEED
        self._game = Game(level, None if level.spawns == "fixed" else fresh_seed)
        self._illegal_actions = 0
        return self._observe()

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """An illegal action changes nothing. As many of them as `max_moves` end the episode."""
        game = self._current()
        score, illegal = game.score, False
        try:
            game.play(self.action_text(int(action)))
        except IllegalActionError:
            illegal = True
            self._illegal_actions += 1
        won = game.status == "won" and not illegal
        reward = game.score - score if self._reward == "score" else won
        terminated = game.status != "playing"
        truncated = not terminated and self._illegal_actions >= game.level.rules.max_moves
        observation, info = self._observe()
        return observation, float(reward), terminated, truncated, info | {"illegal": illegal}

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal, under the name that MaskablePPO calls."""
        mask = np.zeros(self._squares**2 + 1, np.bool_)
        mask[[self.action_number(action) for action in self._current().legal_actions()]] = True
        return mask

    def action_number(self, action: str) -> int:
        """The number of `c3-e5` or `special`."""
        move = parse_action(action)
        if move is None:
            return self._squares**2
        if any(row >= self._height or column >= self._width for row, column in move):
            raise InvalidActionError(f"{action} is off the board")
        source, destination = (row * self._width + column for row, column in move)
        return source * self._squares + destination

    def action_text(self, number: int) -> str:
        if not 0 <= number <= self._squares**2:
            raise InvalidActionError(f"action {number} is not from 0 to {self._squares**2}")
        if number == self._squares**2:
            return SPECIAL_TEXT
        squares = divmod(number, self._squares)
        return "-".join(square_name(*divmod(square, self._width)) for square in squares)

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        if self.render_mode == "ansi":
            return board_text(self._current()).plain + "\n"
        from kaligen.drawing.raster import sheet_pixels

        sheet = single(position_of(self._current()), room=self._episodes.shape)
        return sheet_pixels(sheet, _RENDER_SCALE, background="#ffffff")[..., :3].copy()

    def _current(self) -> Game:
        if self._game is None:
            raise gymnasium.error.ResetNeeded("call reset() first")
        return self._game

    def _observe(self) -> tuple[Observation, dict[str, Any]]:
        game = self._current()
        info = {
            "action_mask": self.action_masks().astype(np.int8),
            "level": game.level.name,
            "status": game.status,
            "score": game.score,
            "moves": game.moves,
        }
        return observe(game, self._episodes.shape), info


register_environment()
