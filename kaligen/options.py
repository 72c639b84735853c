"""The arguments that commands and functions share, checked, and the steps that follow from them.

Nothing heavy is imported before it is needed, so that `--help` and a refusal come quickly.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from numbers import Integral
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, overload

from kaligen.caller import argument, caller
from kaligen.engine.seeds import Seed, normal_seed
from kaligen.errors import InputError
from kaligen.formats.problems import refusal, shown
from kaligen.progress import Progress

if TYPE_CHECKING:
    from kaligen.generate.loading import Playable
    from kaligen.generate.sources import Source
    from kaligen.players import Player
    from kaligen.store.output import Output
    from kaligen.workers import Workers

AnyPath: TypeAlias = str | PathLike[str]
Picks: TypeAlias = int | str | Iterable[int | str]
Settings: TypeAlias = Mapping[str, Any] | Iterable[str]
Limits: TypeAlias = tuple[int, int | None]
"""The least and the most that a whole number may be."""

JOB_LIMITS: Limits = (1, 1024)

_SWITCHES = ("quick", "no_plots", "force")


@dataclass(frozen=True)
class Options:
    """Each field is named as its keyword. `settings` is `--set`."""

    seed: Seed = 0
    settings: Settings | None = None
    level: Picks | None = None
    jobs: int | None = None
    scheduler: str | None = None
    move_timeout: float | None = None
    quick: bool = False
    no_plots: bool = False
    force: bool = False

    def __post_init__(self) -> None:
        checked: dict[str, Any] = {
            "seed": checked_seed(self.seed),
            "jobs": checked_number("jobs", self.jobs, JOB_LIMITS),
            "level": checked_texts("level", self.level),
            **{name: checked_switch(name, getattr(self, name)) for name in _SWITCHES},
        }
        if not isinstance(self.settings, Mapping):
            checked["settings"] = checked_texts("settings", self.settings)
        if not isinstance(self.scheduler, str | None):
            raise bad_argument("scheduler", self.scheduler, "an address, as text")
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    @property
    def picks(self) -> tuple[str, ...]:
        return checked_texts("level", self.level)

    @property
    def overrides(self) -> Settings:
        return self.settings or ()

    @property
    def plots(self) -> bool:
        return not (self.quick or self.no_plots)

    @property
    def plot_jobs(self) -> int:
        """Plots are drawn in copies of the process, which another's program may not expect."""
        from kaligen.workers import usable_cores

        return min(self.jobs or usable_cores(), usable_cores()) if caller().owns_process else 1

    def sources(
        self, given: Iterable["Playable"], count: int, *, warn: bool = True
    ) -> list["Source"]:
        """`count` levels are taken from each profile."""
        from kaligen.generate.loading import load_sources

        sources = load_sources(
            given,
            count=count,
            seed=self.seed,
            settings=self.overrides,
            picks=self.picks,
            warn=caller().warn if warn else lambda _: None,
        )
        # Results tell levels apart by name. A file's were checked when it was read.
        for source in (each for each in sources if not (each.path or each.profile)):
            name, uses = Counter(source.names()).most_common(1)[0]
            if uses > 1:
                raise refusal(
                    f"{uses:,} of the levels have the name {shown(name)}. Give each its own, "
                    "as with dataclasses.replace(level, name=...)"
                )
        return sources

    def player(self, given: AnyPath) -> "Player":
        from kaligen.players import Player, load_player

        if not isinstance(given, str | PathLike | Player):
            raise bad_argument("player", given, "one player's name or file")
        with self.limiting_moves():
            return load_player(Path(given) if isinstance(given, PathLike) else given)

    def players(self, given: AnyPath | Iterable[AnyPath]) -> list["Player"]:
        """A list, or one text with commas."""
        from kaligen.players import load_players

        if isinstance(given, str):
            with self.limiting_moves():
                return load_players(given)
        if not isinstance(given, PathLike | Iterable):
            raise bad_argument("players", given, "players' names or files")
        return load_players(map(self.player, [given] if isinstance(given, PathLike) else given))

    def limiting_moves(self) -> AbstractContextManager[None]:
        """A user's own player that is loaded within the block gets `move_timeout`."""
        if self.move_timeout is None:
            return nullcontext()
        from kaligen.players.watchdog import limit_moves

        return limit_moves(self.move_timeout)

    @contextmanager
    def working(self) -> Iterator[tuple["Workers", Progress]]:
        from kaligen.workers import open_workers

        with (
            self.limiting_moves(),
            open_workers(self.jobs, self.scheduler) as workers,
            caller().progress() as progress,
        ):
            yield workers, progress

    def output(self) -> "Output":
        from kaligen.store.output import Output

        return Output(self.force, caller().warn)


def bad_argument(keyword: str, value: object, allowed: str) -> InputError:
    return refusal(f"{argument(keyword)}: found {shown(value)}; allowed: {allowed}")


@overload
def checked_number(keyword: str, value: int, limits: Limits) -> int: ...
@overload
def checked_number(keyword: str, value: int | None, limits: Limits) -> int | None: ...
def checked_number(keyword: str, value: object, limits: Limits) -> int | None:
    """A whole number as Python's own, even if NumPy made it. None asks for the default."""
    if value is None:
        return None
    low, high = limits
    if isinstance(value, Integral) and not isinstance(value, bool):
        number = int(value)
        if low <= number <= (high or number):
            return number
    within = f"from {low:,} to {high:,}" if high else f"of at least {low:,}"
    raise bad_argument(keyword, value, f"a whole number {within}")


def checked_switch(keyword: str, value: object) -> bool:
    """The text "no" is true to Python, and must not pass for `force=True`."""
    if isinstance(value, Iterable) or value not in (True, False, None):
        raise bad_argument(keyword, value, "True or False")
    return bool(value)


def checked_seed(seed: object) -> Seed:
    if (
        isinstance(seed, bool)
        or not isinstance(seed, Integral | float | str)
        or not str(seed).strip()
    ):
        raise bad_argument("seed", seed, "any number or text")
    return normal_seed(str(seed))


def as_list(given: object) -> list[object]:
    """The items of an argument that takes one value or several."""
    if isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping):
        return list(given)
    return [given]


def checked_texts(keyword: str, given: object) -> tuple[str, ...]:
    """For a flag that can be repeated: nothing, one value or several, each as its text."""
    if given is None:
        return ()
    values = as_list(given)
    for value in values:
        if isinstance(value, bool) or not isinstance(value, Integral | str):
            raise bad_argument(keyword, value, "a text or a whole number, or a list of them")
    return tuple(map(str, values))


@overload
def checked_path(keyword: str, path: AnyPath) -> Path: ...
@overload
def checked_path(keyword: str, path: AnyPath | None) -> Path | None: ...
def checked_path(keyword: str, path: object) -> Path | None:
    """Empty text would mean the current folder, which is seldom meant."""
    if path is None:
        return None
    if not isinstance(path, str | PathLike) or not fspath(path).strip() or "\0" in fspath(path):
        raise bad_argument(keyword, path, "a path; write . for the current folder")
    return Path(path)
