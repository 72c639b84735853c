"""Building the engine for a target, and keeping the result in the compile cache."""

import hashlib
import os
import subprocess
import sys
import zlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache

import llvmlite
import numba
import numpy as np
from filelock import FileLock

from kaligen.caller import caller
from kaligen.engine.jit.cache import cache_folders
from kaligen.errors import KaligenError
from kaligen.players import load_player
from kaligen.ship.engine import portable
from kaligen.ship.engine.portable.level_keys import KEYS
from kaligen.version import ENGINE_VERSION, PACKAGE, package_hash

# numba reads these as it starts, which is why a build has its own process. Code for this CPU could
# hold instructions that others lack, and an index check would call into Python.
_SETTINGS = {
    "NUMBA_CPU_NAME": "generic",
    "NUMBA_CPU_FEATURES": "",
    "NUMBA_BOUNDSCHECK": "0",
    "PYTHONHASHSEED": "0",
}
_SOURCES = ("engine", "players", "solve", "ship/engine/portable")


@cache
def build(triple: str) -> bytes:
    """The object file for a full triple. All targets share the slower stage, which is numba's."""
    return _cached(triple, lambda: _stage(triple, given=_cached("portable", _stage)))


def _stage(*arguments: str, given: bytes = b"") -> bytes:
    environment = {key: it for key, it in os.environ.items() if not key.startswith("NUMBA_")}
    environment |= _SETTINGS | {
        "PYTHONPATH": os.pathsep.join([*filter(None, sys.path), str(PACKAGE.parent)])
    }
    caller().start_compiling("the engine for your game")
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", portable.__name__, *arguments],
            input=given,
            capture_output=True,
            env=environment,
        )
    finally:
        caller().end_compiling()
    if done.returncode:
        raise KaligenError(_failure(arguments, done))
    return done.stdout


def _failure(arguments: tuple[str, ...], done: "subprocess.CompletedProcess[bytes]") -> str:
    lines = done.stderr.decode(errors="replace").strip().splitlines()
    causes = [
        line for line in lines if "error" in line.partition(":")[0].lower() and line[0] != " "
    ]
    cause = (causes or [f"its process ended with status {done.returncode}"])[-1]
    versions = f"numba {numba.__version__} and llvmlite {llvmlite.__version__}"
    if arguments:
        return f"the engine cannot be built for {arguments[0]} with {versions}: {cause}"
    return (
        f"the engine cannot be built for a game with {versions}. The build uses numba's private "
        "parts, which may have changed; try another release of numba. Generating and measuring "
        f"do not depend on it. The cause: {cause}"
    )


def _cached(name: str, make: Callable[[], bytes]) -> bytes:
    """A second process waits for the first. zlib's checksum reveals a file that is damaged."""
    paths = [folder / f"shipped-{name}-{_identity()}.z" for folder in cache_folders()]
    with ExitStack() as stack:
        for path in paths:
            with suppress(OSError, zlib.error):
                return zlib.decompress(path.read_bytes())
        for path in paths:
            with suppress(OSError, NotImplementedError):
                stack.enter_context(FileLock(path.with_suffix(".lock")))
                with suppress(OSError, zlib.error):
                    return zlib.decompress(path.read_bytes())
                break
        content = make()
        with suppress(OSError):
            path.write_bytes(zlib.compress(content, 1))
        return content


@cache
def _identity() -> str:
    facts = (
        [package_hash(PACKAGE / folder) for folder in _SOURCES],
        (ENGINE_VERSION, _SETTINGS, KEYS, load_player("expert").describe()),
        (sys.version, numba.__version__, llvmlite.__version__, np.__version__),
    )
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:32]
