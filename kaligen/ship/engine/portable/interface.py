"""The functions, records and error codes of the compiled engine. Released games rely on them."""

from typing import NamedTuple

import numpy as np

from kaligen.engine.level import MAX_SIDE
from kaligen.engine.playback import SCORED, STEP_RECORD
from kaligen.engine.stepping import GAME_RECORD
from kaligen.solve.hopeless import POSITIONS

ERRORS = {
    "bad-argument": "A pointer is null, a seed is out of range, or text is not a square.",
    "bad-game": "The game was never started, has been overwritten, or is from another release.",
    "bad-level": "The level is malformed or unsound.",
    "newer-format": "The level needs a newer engine.",
    "invalid-action": "The text is not an action in any game.",
    "illegal-action": "The rules forbid the action here, or the game is over.",
}
"""Their codes count down from -1, so a new one goes last."""

OK = 0
BAD_ARGUMENT, BAD_GAME, BAD_LEVEL, NEWER_FORMAT, INVALID_ACTION, ILLEGAL_ACTION = (
    -number for number in range(1, len(ERRORS) + 1)
)

OWN_SEED = -1
"""In place of a seed: the level's own when starting, and the game's own stream when copying."""

RECALLED_ACTIONS = 200
NAME_SIZE = 8
MESSAGE_SIZE = 256
SCRATCH_BYTES = 400 * POSITIONS
"""For the search of `hopeless`. A position takes 384 bytes, and the rest is room to align them."""

_GRID = (MAX_SIDE, MAX_SIDE)

SEALED_GAME = np.dtype(
    [
        ("game", GAME_RECORD),
        ("recalled", "i8"),
        ("history", "i4", RECALLED_ACTIONS),  # the codes of the last actions, for hints
        ("seal", "i8"),  # a checksum of all that comes before it
    ],
    align=True,
)

_SQUARES = ("path_length", "path", "cleared", "spawned", "spawn_cleared", "finished")
TOLD_STEP = np.dtype(
    [
        ("link", "i8"),
        ("scored", [(name, "i8") for name in SCORED]),
        *((name, STEP_RECORD[name]) for name in _SQUARES),
    ],
    align=True,
)
"""The start of the engine's own record of a step, which goes on with the position."""
assert (STEP_RECORD.names or ())[: 1 + len(SCORED + _SQUARES)] == ("link", *SCORED, *_SQUARES)

RESULT_RECORD = np.dtype(
    [
        *((name, "i8") for name in ("status", "score", "moves", "targets_left", "specials")),
        *((name, "i8") for name in ("legal_actions", "chain", "width", "height")),
        ("board", "i1", (MAX_SIDE, MAX_SIDE + 1)),
        ("asks", "u1", _GRID),
        ("locked", "u1", _GRID),
    ],
    align=True,
)

STRUCTS = {
    "KaliGame": SEALED_GAME,
    "KaliStep": TOLD_STEP,
    "KaliResult": RESULT_RECORD,
    "KaliName": np.dtype([("text", "i1", NAME_SIZE)]),
    "KaliError": np.dtype([("message", "i1", MESSAGE_SIZE)]),
}


class Parameter(NamedTuple):
    type: str
    """As C spells it: `int32_t`, `int64_t`, or a pointer to text or to one of `STRUCTS`."""
    name: str
    optional: bool = False
    """Whether the pointer may be null. What the function would write there is then dropped."""

    @property
    def is_pointer(self) -> bool:
        return self.type.endswith("*")


TEXT = "const char *"
NETWORK = Parameter("const int16_t *", "network")
"""The expert's weights. JavaScript passes them in, while an object for C holds them."""

_GAME, _READ_GAME = Parameter("KaliGame *", "game"), Parameter("const KaliGame *", "game")
_SEED, _CAPACITY = Parameter("int64_t", "seed"), Parameter("int32_t", "capacity")
_ERROR = Parameter("KaliError *", "error", optional=True)

FUNCTIONS = {
    "engine_version": (),
    "start": (_GAME, Parameter(TEXT, "level"), _SEED, _ERROR),
    "play": (_GAME, Parameter(TEXT, "action"), Parameter("KaliStep *", "step", True), _ERROR),
    "legal_actions": (_READ_GAME, Parameter("KaliName *", "actions"), _CAPACITY),
    "destinations": (
        _READ_GAME,
        Parameter(TEXT, "square"),
        Parameter("KaliName *", "squares"),
        _CAPACITY,
    ),
    "copy": (_READ_GAME, Parameter("KaliGame *", "twin"), _SEED),
    "hint": (_READ_GAME, Parameter("KaliName *", "action"), NETWORK),
    "result": (_READ_GAME, Parameter("KaliResult *", "result")),
}
"""Each is the kernel of that name in `calls.py`, and is exported with `kali_` before its name."""

WEB_FUNCTIONS = FUNCTIONS | {"hopeless": (_READ_GAME, Parameter("void *", "scratch"))}
"""Only JavaScript has the search, which needs more memory than a stack may have."""
