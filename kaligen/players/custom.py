"""A user's own player: a Python function of a game and a `random.Random`."""

import importlib
import random
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from kaligen.errors import InputError, PlayerError
from kaligen.formats.problems import shown, suggestion
from kaligen.players.watchdog import move_timeout
from kaligen.version import source_hash

if TYPE_CHECKING:
    from kaligen.engine.game import Game


@dataclass(frozen=True)
class CustomFunction:
    """Where to find a user's function. Each process that needs the function imports it anew."""

    module: str
    name: str
    folder: str
    source_hash: str
    move_timeout: float = field(default_factory=move_timeout, compare=False)
    """The seconds that one call may take, or 0 for no limit. It is kept here to reach workers."""

    def load(self) -> Callable[..., Any]:
        module = _import(self.module, self.folder)
        if _module_hash(module) != self.source_hash:
            raise PlayerError(f"the module {self.module} differs from the one this run began with")
        function: Callable[..., Any] = getattr(module, self.name)
        return function


def find_function(spec: str, folder: Path) -> CustomFunction:
    module_name, _, name = (part.strip() for part in spec.partition(":"))
    if module_name.endswith(".py") or not all(
        part.isidentifier() for part in (*module_name.split("."), name)
    ):
        raise InputError(
            f"player {shown(spec)}: write a function as package.module:name, "
            "such as mine:choose for the function choose in mine.py"
        )
    place = str(folder.resolve())
    module = _import(module_name, place)
    if not callable(getattr(module, name, None)):
        known = [key for key, value in vars(module).items() if callable(value)]
        raise InputError(
            f"player {spec}: the module {module_name} has no function {name}"
            f"{suggestion(name, known)}"
        )
    return CustomFunction(module_name, name, place, _module_hash(module))


def ask(function: Callable[..., Any], game: "Game", rng: random.Random) -> Any:
    """The function's answer. It is shown a copy of the game, with spawns seeded from `rng`."""
    from kaligen.engine.game import blind_copy

    try:
        return function(blind_copy(game, rng.getrandbits(32)), rng)
    except (Exception, SystemExit) as error:
        raise PlayerError(f"it raised {_describe(error)}") from error


def _import(name: str, folder: str) -> ModuleType:
    if folder not in sys.path:
        # The folder goes last, so that a file in it cannot stand in for a library.
        sys.path.append(folder)
    try:
        if name not in sys.modules:
            importlib.invalidate_caches()
        return importlib.import_module(name)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
            raise InputError(
                f"the player's module {name} was not found in {folder} or among installed packages"
            ) from None
        raise InputError(
            f"importing the player's module {name} raised {_describe(error)}"
        ) from error


def _module_hash(module: ModuleType) -> str:
    # The hash is kept on the module, so it describes the imported code even if the file changes.
    if not hasattr(module, "__kaligen_hash__"):
        file = getattr(module, "__file__", None)
        files = [Path(file)] if file and Path(file).is_file() else []
        vars(module)["__kaligen_hash__"] = source_hash(files)[:12]
    return str(module.__kaligen_hash__)


def _describe(error: BaseException) -> str:
    """The error in words, with the innermost line of code that is not kaligen's or Python's."""
    ours = str(Path(__file__).resolve().parents[1]), str(Path(importlib.__file__).parents[1]), "<"
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith(ours)]
    place = f" ({theirs[-1].filename}, line {theirs[-1].lineno})" if theirs else ""
    return f"{type(error).__name__}: {error}{place}"
