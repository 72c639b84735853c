"""Level generation and balancing for the crafting puzzle Kali.

The names in `__all__` are the public API, as docs/api.md describes them. All else is internal.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from kaligen.engine import display as _display
from kaligen.errors import (
    IllegalActionError,
    InputError,
    InvalidActionError,
    KaligenError,
    PlayerError,
)
from kaligen.version import __version__

if TYPE_CHECKING:
    from kaligen.balance.analyze import analyze
    from kaligen.balance.calibrate import calibrate
    from kaligen.balance.campaign import campaign
    from kaligen.balance.compare import compare
    from kaligen.balance.funnel import funnel
    from kaligen.balance.gate import check
    from kaligen.balance.sweep import sweep
    from kaligen.balance.tune import tune
    from kaligen.engine.game import Game, Step
    from kaligen.engine.level import Level, Rules, Target
    from kaligen.formats.level_reading import load_levels
    from kaligen.formats.profile import load_profile
    from kaligen.generate import generate_levels
    from kaligen.simulate.frame import simulate_games
    from kaligen.solve.solution import Solution
    from kaligen.solve.solver import solve_level
    from kaligen.store.levels import write_levels

__all__ = [
    "Game",
    "IllegalActionError",
    "InputError",
    "InvalidActionError",
    "KaligenError",
    "Level",
    "PlayerError",
    "Rules",
    "Solution",
    "Step",
    "Target",
    "__version__",
    "analyze",
    "calibrate",
    "campaign",
    "check",
    "compare",
    "funnel",
    "generate_levels",
    "load_levels",
    "load_profile",
    "simulate_games",
    "solve_level",
    "sweep",
    "tune",
    "write_levels",
]

# Imported on first use, so that `kaligen --help` does not wait for numba or pandas.
_HOMES = {
    "balance.analyze": ("analyze",),
    "balance.calibrate": ("calibrate",),
    "balance.campaign": ("campaign",),
    "balance.compare": ("compare",),
    "balance.funnel": ("funnel",),
    "balance.gate": ("check",),
    "balance.sweep": ("sweep",),
    "balance.tune": ("tune",),
    "engine.game": ("Game", "Step"),
    "engine.level": ("Level", "Rules", "Target"),
    "formats.level_reading": ("load_levels",),
    "formats.profile": ("load_profile",),
    "generate": ("generate_levels",),
    "simulate.frame": ("simulate_games",),
    "solve.solution": ("Solution",),
    "solve.solver": ("solve_level",),
    "store.levels": ("write_levels",),
}

# For `gymnasium.make("kaligen:Kali-v0")`. Importing Gymnasium here would slow every command.
if sys.modules.get("gymnasium"):
    import_module(f"{__name__}.play.registration").register_environment()


def _draw(subject: Any) -> Any:
    """Imported on first use, since only a notebook asks."""
    return import_module(f"{__name__}.drawing.notebook").notebook_svg(subject)


_display.draw = _draw


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
