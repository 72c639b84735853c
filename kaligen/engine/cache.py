"""Compiled kernels on disk, filed under a hash of their sources.

It replaces numba's own cache, which misses an edit to a called function in another file, raises
when no folder is writable, and keeps an index that two processes can write at once.
"""

import hashlib
import os
import pickle
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from kaligen.version import PACKAGE, package_hash

_ENGINE = PACKAGE / "engine"
_DIGEST_BYTES = hashlib.sha256().digest_size


class KernelCache:
    """What a numba dispatcher asks of its cache. One file holds one build of one kernel."""

    cache_path = None

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = function.__qualname__
        own_package = Path(function.__code__.co_filename).resolve().parent
        self._identity = (function.__module__, package_hash(_ENGINE), package_hash(own_package))

    def load_overload(self, signature: Any, context: Any) -> Any:
        # All that loading needs of `context.refresh()`, which would add half a second to each run.
        rtsys.initialize(context)
        name = self._file_name(signature, context.codegen())
        for folder in cache_folders():
            with suppress(OSError):
                stored = (folder / name).read_bytes()
                digest, payload = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
                if hashlib.sha256(payload).digest() == digest:
                    return CompileResult._rebuild(context, *pickle.loads(payload))
        _announce_compiling()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:
            return
        name = self._file_name(signature, result.codegen)
        payload = dumps(result._reduce())
        for folder in cache_folders():
            with suppress(OSError):
                _write_whole(folder / name, hashlib.sha256(payload).digest() + payload)
                return

    def flush(self) -> None:
        """Nothing on disk can go stale."""

    def _file_name(self, signature: Any, codegen: Any) -> str:
        build = (
            self._identity,
            [str(argument) for argument in signature],
            codegen.magic_tuple(),
            (sys.version, numba.__version__, llvmlite.__version__, np.__version__),
            (numba.config.BOUNDSCHECK, int(numba.config.OPT)),
        )
        return f"{self._name}-{hashlib.sha256(repr(build).encode()).hexdigest()[:32]}.kernel"


def cache_folders() -> Iterator[Path]:
    """In order of preference. When none is writable, each run compiles anew."""
    for variable in ("KALIGEN_CACHE_DIR", "NUMBA_CACHE_DIR"):
        if chosen := os.environ.get(variable):
            yield Path(chosen)
            return
    yield PACKAGE / "__pycache__" / "kernels"
    import platformdirs

    with suppress(RuntimeError, KeyError):  # no home folder
        yield platformdirs.user_cache_path("kaligen")


def _write_whole(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch) / path.name
        draft.write_bytes(content)
        draft.replace(path)


@cache
def _announce_compiling() -> None:
    print(
        "Compiling the engine for this machine. It takes up to half a minute, and is then cached.",
        file=sys.stderr,
        flush=True,
    )
